"""Options that filter a project's items, equivalent to the filters of the Browse screen."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ghirbal.cli.terminal import show_progress
from ghirbal_resources.messages import GhirbalError

if TYPE_CHECKING:
    from ghirbal_core.domain.item_filter import ItemFilter
    from ghirbal_core.project.project import Project
    from ghirbal_models.utils.scores import IntArray

QUEUE_NAMES = (
    "urgent",
    "flagged",
    "uncertain",
    "cleared",
    "unscored",
    "repeats",
    "assigned",
    "skipped",
    "disputed",
)
UNKNOWN_PLATFORM_NAME = "unknown"
_DATE_FORMATS = ["%Y-%m-%d"]

SearchOption = Annotated[
    str | None, Option("--search", help="Only posts with these words; takes OR, NOT and brackets.")
]
WithoutOption = Annotated[
    str | None,
    Option("--without", metavar="A,B", help="Word forms that the search must not match."),
]
ExactOption = Annotated[
    bool, Option("--exact", help="Search for the words as typed: no other forms, no operators.")
]
QueuesOption = Annotated[
    str | None,
    Option(
        "--queue",
        metavar="A,B",
        help=f"Only those in: {', '.join(QUEUE_NAMES)}. For export, also check alone.",
    ),
]
LabelOption = Annotated[str | None, Option("--label", help="Only those with this label.")]
TopicOption = Annotated[str | None, Option("--topic", help="Only those in this saved topic.")]
PlatformOption = Annotated[
    str | None, Option("--platform", help="Only those from this platform, such as x or telegram.")
]
SinceOption = Annotated[
    datetime | None,
    Option(
        "--since", formats=_DATE_FORMATS, help="Only from this day, in the project's time zone."
    ),
]
BeforeOption = Annotated[
    datetime | None, Option("--before", formats=_DATE_FORMATS, help="Only before this one.")
]


def _parse_platform(option_value: str) -> str:
    from ghirbal_core.domain.item_filter import NO_PLATFORM

    platform = option_value.strip().lower()
    return NO_PLATFORM if platform == UNKNOWN_PLATFORM_NAME else platform


def validate_platform(project: Project, item_filter: ItemFilter) -> None:
    """Refuse a platform that no item has, since a misspelt one would select nothing in silence."""
    from ghirbal_core.search.scope import list_platforms

    if item_filter.platform is not None and item_filter.platform not in (
        platforms := list_platforms(project)
    ):
        raise GhirbalError(
            "No item has the --platform {platform}. The platforms are: {names}.",
            platform=item_filter.platform or UNKNOWN_PLATFORM_NAME,
            names=", ".join(name or UNKNOWN_PLATFORM_NAME for name in platforms),
        )


def parse_forms(comma_list: str) -> frozenset[str]:
    from ghirbal_core.domain.custom_task import split_comma_list

    return frozenset(split_comma_list(comma_list))


def build_filter(
    *,
    search: str | None = None,
    without: str | None = None,
    exact: bool = False,
    label: str | None = None,
    topic: str | None = None,
    platform: str | None = None,
    since: datetime | None = None,
    before: datetime | None = None,
) -> ItemFilter:
    """Return the filter that the options of the same names define."""
    from ghirbal_core.domain.item_filter import ItemFilter

    if not (search or "").strip() and (search is not None or without is not None or exact):
        raise GhirbalError("--search needs a word.")
    return ItemFilter(
        query=search or "",
        excluded_forms=parse_forms(without or ""),
        is_exact=exact,
        label=label,
        topic=topic,
        platform=None if platform is None else _parse_platform(platform),
        since=since.date() if since else None,
        before=before.date() if before else None,
    )


def select_item_ids(
    project: Project, item_filter: ItemFilter, queues: str | None = None
) -> IntArray:
    """Return the ids of the items that match `item_filter` and are in `queues`, in import order."""
    from dataclasses import replace

    import numpy as np

    from ghirbal_core.domain.custom_task import split_comma_list
    from ghirbal_core.project.queues import ReviewQueue
    from ghirbal_core.project.scoring import finish_scoring
    from ghirbal_core.search.filtering import filter_items

    validate_platform(project, item_filter)
    with show_progress("Indexing words") as progress_callback:
        item_ids = filter_items(project, item_filter, progress=progress_callback)
    if queues is None:
        return item_ids
    queue_names = split_comma_list(queues.lower())
    if not queue_names or not set(queue_names) <= set(QUEUE_NAMES):
        raise GhirbalError("--queue takes one or more of: {names}.", names=", ".join(QUEUE_NAMES))
    with show_progress("Scoring") as progress_callback:
        finish_scoring(project, progress_callback)
    ids_by_queue = [
        filter_items(project, replace(item_filter, queue=ReviewQueue[name.upper()]))
        for name in queue_names
    ]
    return np.unique(np.concatenate(ids_by_queue))


def sort_by_score(project: Project, item_ids: IntArray, column: str) -> IntArray:
    """Return `item_ids` in descending order of the option or signal `column`."""
    import numpy as np

    from ghirbal_core.project.scoring import finish_scoring
    from ghirbal_core.search.filtering import get_ranking_scores

    get_ranking_scores(project, column, reveal_check_sample=True)  # validates before the slow step
    with show_progress("Scoring") as progress_callback:
        finish_scoring(project, progress_callback)
    scores = get_ranking_scores(project, column, reveal_check_sample=True)
    return item_ids[np.argsort(-scores[item_ids], kind="stable")]
