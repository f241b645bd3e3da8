"""`ghirbal search`"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from ghirbal.cli import options as o
from ghirbal.cli import selection as s
from ghirbal.cli.terminal import print_result, print_text

if TYPE_CHECKING:
    from collections.abc import Mapping

    from ghirbal_core.domain.item_filter import ItemFilter
    from ghirbal_core.project.project import Project


def run_command(
    project: o.ProjectArgument,
    query: Annotated[str, Argument(help='Words and "phrases", with OR, NOT and brackets.')],
    without: s.WithoutOption = None,
    exact: s.ExactOption = False,
    topic: s.TopicOption = None,
    platform: s.PlatformOption = None,
    since: s.SinceOption = None,
    before: s.BeforeOption = None,
    as_json: o.JsonOption = False,
) -> None:
    """Count the posts that a search finds, with the word forms that matched and related words."""
    from ghirbal_core.project.project import Project

    item_filter = s.build_filter(
        search=query,
        without=without,
        exact=exact,
        topic=topic,
        platform=platform,
        since=since,
        before=before,
    )
    with Project(project, writable=False) as opened_project:
        print_search_summary(opened_project, item_filter, {}, as_json)


def print_search_summary(
    project: Project, item_filter: ItemFilter, leading_fields: Mapping[str, object], as_json: bool
) -> None:
    from ghirbal_core.search.matched_forms import list_matched_forms
    from ghirbal_core.search.suggestions import suggest_words

    item_count = len(s.select_item_ids(project, item_filter))
    forms = list_matched_forms(project, item_filter)
    suggestions = suggest_words(project, item_filter.query)
    result = {
        **leading_fields,
        "items": item_count,
        "forms": [
            {"form": form.spelling, "items": form.item_count, "excluded": form.is_excluded}
            for form in forms
        ],
        "related": [
            {"word": word.spelling, "kind": word.kind.value, "items": word.item_count}
            for word in suggestions
        ],
    }
    print_result(result, as_json)
    if not as_json:
        print_text(f"forms: {len(forms)}")
        for form in forms:
            print_text(f"{form.item_count:>9,}  {'excluded  ' * form.is_excluded}{form.spelling}")
        print_text(f"related: {len(suggestions)}")
        for word in suggestions:
            print_text(f"{word.item_count:>9,}  {word.kind.value:<14}{word.spelling}")
