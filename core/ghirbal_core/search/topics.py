"""Topics: named searches, stored as records so that they reach reviewers' copies and merge back."""

import unicodedata
from operator import attrgetter

from ghirbal_core.domain.item_filter import SavedSearch
from ghirbal_core.domain.records import ConflictRule, RecordType
from ghirbal_core.project.project import Project
from ghirbal_core.search.query_parser import parse_query
from ghirbal_core.store import records
from ghirbal_resources.messages import GhirbalError

TOPIC = RecordType("topic", ConflictRule.LATEST)
MAX_TOPIC_NAME_LENGTH = 80


def _clean_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _get_subject(name: str) -> str:
    """Return the record subject of the topic `name`. Names that differ only in case are equal."""
    return _clean_name(name).casefold()


def list_topics(project: Project) -> list[SavedSearch]:
    """Return the topics of `project`, sorted by name."""
    topic_records = sorted(project.read(records.read_records, TOPIC), key=attrgetter("subject"))
    return [SavedSearch.from_json(record.value) for record in topic_records]


def find_topic(project: Project, name: str) -> SavedSearch | None:
    subject = _get_subject(name)
    return next(
        (topic for topic in list_topics(project) if _get_subject(topic.name) == subject), None
    )


def get_topic(project: Project, name: str) -> SavedSearch:
    """Return the topic called `name`, or raise an error that lists the existing topics."""
    if topic := find_topic(project, name):
        return topic
    if names := ", ".join(topic.name for topic in list_topics(project)):
        raise GhirbalError(
            "There is no topic “{name}”. The topics are: {names}.", name=name, names=names
        )
    raise GhirbalError("There is no topic “{name}”. This project has no topics.", name=name)


def _validate_topic(topic: SavedSearch) -> None:
    if not 0 < len(topic.name) <= MAX_TOPIC_NAME_LENGTH or any(
        unicodedata.category(character) in ("Cc", "Cs") for character in topic.name
    ):
        raise GhirbalError(
            "A topic’s name must have 1 to {limit} printable characters.",
            limit=MAX_TOPIC_NAME_LENGTH,
        )
    if parse_query(topic.query).expression is None:
        raise GhirbalError("A topic’s search must contain a word.")


def save_topic(
    project: Project, topic: SavedSearch, author: str = "", previous_name: str | None = None
) -> SavedSearch:
    """Store `topic` in place of the topic `previous_name`, if any. Return it as stored.

    Raise an error if another topic has its name.
    """
    topic = SavedSearch(_clean_name(topic.name), topic.query.strip(), topic.excluded_forms)
    _validate_topic(topic)
    subject = _get_subject(topic.name)
    is_new_subject = previous_name is None or _get_subject(previous_name) != subject
    with project.lock:
        if is_new_subject and find_topic(project, topic.name):
            raise GhirbalError("There is already a topic “{name}”.", name=topic.name)
        with project.transaction() as transaction:
            if previous_name is not None and is_new_subject:
                records.write_record(transaction, TOPIC, _get_subject(previous_name), None, author)
            records.write_record(transaction, TOPIC, subject, topic.to_json(), author)
    return topic


def delete_topic(project: Project, name: str, author: str = "") -> None:
    subject = _get_subject(get_topic(project, name).name)
    with project.transaction() as transaction:
        records.write_record(transaction, TOPIC, subject, None, author)
