"""Entry point of `ghirbal`: runs the named command, or opens the window if there is none."""

import multiprocessing


def main() -> None:
    multiprocessing.freeze_support()
    from ghirbal.cli.app import run_cli  # deferred: worker processes import this module

    run_cli()


if __name__ == "__main__":
    main()
