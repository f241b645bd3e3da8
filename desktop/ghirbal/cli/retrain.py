"""`ghirbal retrain`"""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from ghirbal.cli import options as o
from ghirbal.cli.terminal import print_result, show_progress

if TYPE_CHECKING:
    from ghirbal_core.project.project import Project


def run_command(
    project: o.ProjectArgument,
    strategy: Annotated[
        str | None, Option(help="From now on, pick what to ask with this. See simulate.")
    ] = None,
    confirm_as: Annotated[
        str | None, Option(metavar="NAME", help="First confirm, as this expert, all held labels.")
    ] = None,
    go_back_to: Annotated[
        int | None, Option(metavar="VERSION", help="Learn nothing, and use this version.")
    ] = None,
    as_json: o.JsonOption = False,
) -> None:
    """Learn from the project's labels, and use the new version if it passes the gate."""
    from ghirbal_core.retraining import orchestration, version_history
    from ghirbal_core.review import label_issues

    with o.open_project(project, writable=True) as opened_project:
        if strategy is not None:
            orchestration.set_strategy(opened_project, strategy)
        if confirm_as is not None:
            label_issues.confirm_labels(
                opened_project, confirm_as, label_issues.get_quarantined_ids(opened_project)
            )
        if go_back_to is None:
            result = _retrain_project(opened_project)
        else:
            version_history.activate_version(opened_project, go_back_to)
            result = {"promoted": False}
        result = {
            "version": opened_project.get_model().version,
            **result,
            "held": len(label_issues.get_quarantined_ids(opened_project)),
        }
    print_result(result, as_json)


def _retrain_project(project: Project) -> dict[str, object]:
    from ghirbal_core.retraining import orchestration
    from ghirbal_core.retraining.retraining_job import NoTrainingDataError

    try:
        with show_progress("Learning") as progress_callback:
            version_summary = orchestration.retrain_model(project, progress_callback)
    except NoTrainingDataError as error:
        return {"promoted": False, "reason": str(error)}
    return {
        "promoted": version_summary.promoted,
        "reason": str(version_summary.reason),
        "labels": version_summary.label_count,
        "pseudo_labels": version_summary.pseudo_label_count,
    }
