"""`ghirbal pack`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from ghirbal.cli import options as o
from ghirbal.cli.pack_build import run_pack_build
from ghirbal.cli.pack_description import print_pack_description
from ghirbal.cli.terminal import print_result, print_warning

run_command = Typer(help="Build, inspect and change model packs.", rich_markup_mode=None)
run_command.command("build")(run_pack_build)

_PackArgument = Annotated[
    str | None,
    Argument(metavar="[PACK]", help="A file, or an id from `pack list`. Default: the starter."),
]


def _resolve_pack_path(pack: str | None) -> Path | None:
    """Return the path of `pack` (an id or a path), or None for the default pack, as in
    a project.
    """
    from ghirbal_core.inference.packs import (
        find_installed_pack,
        get_default_pack_path,
        load_manifest,
    )

    if pack is None or pack == load_manifest(get_default_pack_path()).id:
        return None
    return find_installed_pack(pack) or Path(pack)


@run_command.command("show")
def show_pack(pack: _PackArgument = None, as_json: o.JsonOption = False) -> None:
    """Check a pack, and show what it holds and how it was built."""
    from ghirbal_core.inference.packs import get_default_pack_path
    from ghirbal_core.pack_building.description import describe_pack

    print_pack_description(
        describe_pack(_resolve_pack_path(pack) or get_default_pack_path()), as_json
    )


@run_command.command("list")
def list_packs(as_json: o.JsonOption = False) -> None:
    """List the packs on this machine, the default one first."""
    from ghirbal_core.inference.packs import (
        get_default_pack_path,
        list_installed_packs,
        load_manifest,
    )

    manifests = map(load_manifest, [get_default_pack_path(), *list_installed_packs()])
    print_result({manifest.id: manifest.name for manifest in manifests}, as_json)


@run_command.command("use")
def use_pack(
    project: o.ProjectArgument, pack: _PackArgument = None, as_json: o.JsonOption = False
) -> None:
    """Change a project's pack. Decisions stay, and each pack keeps its own versions."""
    from ghirbal_core.project.project import Project

    with Project(project) as opened_project:
        previous_pack_id = (opened_project.config.pack or opened_project.get_model().manifest).id
        opened_project.set_pack(_resolve_pack_path(pack))
        o.migrate_pack(opened_project)
        model = opened_project.get_model()
    if not model.scorer.is_trained:
        print_warning("This pack has not learnt the project's labels. Retrain to get scores.")
    result = {"pack": model.pack.name, "id": model.pack.id, "version": model.version}
    print_result(result | {"previous": previous_pack_id}, as_json)


@run_command.command("groups")
def print_group_names(as_json: o.JsonOption = False) -> None:
    """Print the group names that --augment swap uses. Edit a copy, and give it as --groups."""
    from ghirbal_models.training.pipeline.config import GROUP_NAMES_PATH

    group_names_json = GROUP_NAMES_PATH.read_text(encoding="utf-8")
    if as_json:
        print_result(json.loads(group_names_json), as_json)
    else:
        print(group_names_json, end="")
