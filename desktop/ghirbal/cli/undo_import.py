"""`ghirbal undo-import`"""

from typing import Annotated

from typer import Argument

from ghirbal.cli import options as o
from ghirbal.cli.terminal import print_result


def run_command(
    project: o.ProjectArgument,
    number: Annotated[int, Argument(help="As `import` and `status --json` give it.")],
    as_json: o.JsonOption = False,
) -> None:
    """Take back an import's posts and labels. Posts that someone has decided are kept."""
    from ghirbal_core.importing.importer import undo_import
    from ghirbal_core.project.project import Project

    with Project(project) as opened_project:
        initial_item_count = opened_project.count_items()
        retained_count = undo_import(opened_project, number)
        print_result(
            {"removed": initial_item_count - opened_project.count_items(), "kept": retained_count},
            as_json,
        )
