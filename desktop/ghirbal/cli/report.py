"""`ghirbal report`"""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from ghirbal.cli import options as o
from ghirbal.cli import selection as s
from ghirbal.cli.terminal import print_result, print_warning, show_progress
from ghirbal.cli.trends import PeriodUnitOption, format_answer_request
from ghirbal_resources.messages import GhirbalError

if TYPE_CHECKING:
    from ghirbal_core.report.document import ReportDocument


def run_command(
    project: o.ProjectArgument,
    output: o.OutputOption,
    language: Annotated[
        Literal["en", "ar"], Option(case_sensitive=False, help="English or Arabic.")
    ] = "en",
    by: PeriodUnitOption = None,
    topics: Annotated[
        list[str] | None, Option("--topic", help="Only posts in this saved topic; repeat for more.")
    ] = None,
    platform: s.PlatformOption = None,
    since: s.SinceOption = None,
    before: s.BeforeOption = None,
    quoted_source_ids: Annotated[
        list[str] | None,
        Option("--quote", metavar="A,B", help="Quote these confirmed posts, by their own ids."),
    ] = None,
    shows_obscene_words: Annotated[
        bool, Option("--show-obscene", help="Do not hide obscene words.")
    ] = False,
    overwrite: o.OverwriteOption = False,
    as_json: o.JsonOption = False,
) -> None:
    """Write a report that names no account, as .html or .pdf, and its numbers as a workbook."""
    from ghirbal_core.annotation.escalation import find_confirmed_ids
    from ghirbal_core.domain.erasure_request import parse_source_ids
    from ghirbal_core.report.pipeline import write_report
    from ghirbal_core.report.request import ReportRequest, get_workbook_path

    item_filter = s.build_filter(platform=platform, since=since, before=before)
    with o.open_project(project) as opened_project:
        s.validate_platform(opened_project, item_filter)
        quoted_ids = []
        if quoted_source_ids:
            source_ids = parse_source_ids(",".join(quoted_source_ids))
            quoted_ids = find_confirmed_ids(opened_project, source_ids).tolist()
        request = ReportRequest(
            language, item_filter, tuple(topics or ()), by, tuple(quoted_ids), shows_obscene_words
        )
        with show_progress("Writing the report") as progress:
            trends = write_report(
                opened_project,
                request,
                output,
                _render_pdf_headless,
                progress,
                overwrite_report=overwrite,
                overwrite_workbook=overwrite,
            )
    overall = trends.prevalence.overall
    if overall.whole.total is None and overall.change_request:
        print_warning(format_answer_request(trends, overall, overall.change_request))
    print_result(
        {
            "file": str(output),
            "workbook": str(get_workbook_path(output)),
            "items": trends.item_count,
            "alerts": len(trends.alerts),
        },
        as_json,
    )


def _render_pdf_headless(document: ReportDocument) -> bytes:
    try:
        from ghirbal.window.screens.trends.pdf_renderer import initialise_headless_qt, render_pdf
    except ImportError as error:
        raise GhirbalError(
            "A PDF needs Qt's libraries, which ghirbal doctor lists. An .html report does not."
        ) from error
    initialise_headless_qt()
    return render_pdf(document)
