"""`ghirbal topic`"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ghirbal.cli import options as o
from ghirbal.cli import selection as s
from ghirbal.cli.search import print_search_summary
from ghirbal.cli.terminal import print_result, print_text
from ghirbal_resources.messages import GhirbalError

if TYPE_CHECKING:
    from ghirbal_core.domain.item_filter import SavedSearch
    from ghirbal_core.project.project import Project


def run_command(
    project: o.ProjectArgument,
    name: Annotated[str | None, Argument(help="Leave it out to list the topics.")] = None,
    search: Annotated[str | None, Option("--search", help="Save this search as the topic.")] = None,
    without: s.WithoutOption = None,
    rename: Annotated[str | None, Option("--rename", metavar="NAME", help="A new name.")] = None,
    delete: Annotated[bool, Option("--delete", help="Delete it. Its posts stay.")] = False,
    reviewer: Annotated[str, Option(help="Recorded as the author of the change.")] = "",
    as_json: o.JsonOption = False,
) -> None:
    """List, show, save, rename or delete topics: saved searches that --topic filters by."""
    from ghirbal_core.domain.item_filter import ItemFilter
    from ghirbal_core.project.project import Project
    from ghirbal_core.search.topics import delete_topic, get_topic

    is_edit = (search, without, rename) != (None, None, None)
    if name is None and (is_edit or delete):
        raise GhirbalError("Give the topic's NAME after PROJECT.")
    if is_edit and delete:
        raise GhirbalError("--delete cannot be combined with --search, --without or --rename.")
    with Project(project, writable=is_edit or delete) as opened_project:
        if name is None:
            _print_topics(opened_project, as_json)
        elif delete:
            delete_topic(opened_project, name, reviewer)
            print_result({"deleted": name}, as_json)
        else:
            topic = (
                _edit_topic(opened_project, name, search, without, rename, reviewer)
                if is_edit
                else get_topic(opened_project, name)
            )
            item_filter = ItemFilter(topic.query, topic.excluded_forms)
            print_search_summary(opened_project, item_filter, topic.to_json(), as_json)


def _edit_topic(
    project: Project,
    name: str,
    search: str | None,
    without: str | None,
    new_name: str | None,
    author: str,
) -> SavedSearch:
    """Create or change the topic `name`. An argument that is None keeps the stored value."""
    from ghirbal_core.domain.item_filter import SavedSearch
    from ghirbal_core.search.topics import find_topic, get_topic, save_topic

    stored_topic = (
        get_topic(project, name) if search is None or new_name else find_topic(project, name)
    )
    previous_topic = stored_topic or SavedSearch(name, "")
    topic = SavedSearch(
        previous_topic.name if new_name is None else new_name,
        previous_topic.query if search is None else search,
        previous_topic.excluded_forms if without is None else s.parse_forms(without),
    )
    return save_topic(project, topic, author, stored_topic.name if stored_topic else None)


def _print_topics(project: Project, as_json: bool) -> None:
    from ghirbal_core.domain.item_filter import ItemFilter
    from ghirbal_core.search.topics import list_topics

    topics = list_topics(project)
    counts = [len(s.select_item_ids(project, ItemFilter(topic=topic.name))) for topic in topics]
    records = [
        {**topic.to_json(), "items": count} for topic, count in zip(topics, counts, strict=True)
    ]
    if as_json:
        print_result({"topics": records}, as_json)
        return
    print_text(f"topics: {len(topics)}")
    for topic, count in zip(topics, counts, strict=True):
        print_text(f"{count:>9,}  {topic.name}: {' '.join(topic.query.split())}")
