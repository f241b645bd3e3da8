"""Record schemas of Label Studio, Argilla, doccano and Prodigy."""

from collections import defaultdict
from typing import Any

from ghirbal_core.formats.platforms.post import get_first_object
from ghirbal_core.formats.platforms.tweets import (
    JsonObject,
    extract_tweet_fields,
    get_json_objects,
    get_nested_value,
)

ANNOTATION_PREFIX = "annotation."  # precedes the name of a Label Studio question
RESPONSES_SUFFIX = ".responses"  # follows the name of an Argilla question
STATUS_SUFFIX = ".status"  # follows the name of a column of responses

_PRODIGY_KEYS = frozenset({"_input_hash", "_task_hash", "_view_id", "_annotator_id"})
_LABEL_STUDIO_TASK_KEYS = frozenset({"annotations", "completions", "predictions"})


def get_question_id(column_name: str) -> str | None:
    """Return the question that `column_name` holds an annotation tool's answers to, if any."""
    if column_name.startswith(ANNOTATION_PREFIX):
        return column_name.removeprefix(ANNOTATION_PREFIX)
    return (
        column_name.removesuffix(RESPONSES_SUFFIX)
        if column_name.endswith(RESPONSES_SUFFIX)
        else None
    )


def extract_label_studio_fields(value: JsonObject) -> JsonObject | None:
    """Return a task's data with a field per answered question; None if `value` is not a task."""
    if "result" in value and isinstance(get_nested_value(value, "task", "data"), dict):
        # Target storage writes one annotation a file, with the task inside. It may be a prediction.
        value = {
            "data": value["task"]["data"],
            "annotations": [] if "model_version" in value else [value],
        }
    data = value.get("data")
    if not isinstance(data, dict) or _LABEL_STUDIO_TASK_KEYS.isdisjoint(value):
        return None
    annotations = [
        annotation
        for annotation in get_json_objects(value.get("annotations") or value.get("completions"))
        if not annotation.get("was_cancelled") and not annotation.get("skipped")
    ]
    answers: dict[str, list[object]] = defaultdict(list)
    for annotation in [
        candidate for candidate in annotations if candidate.get("ground_truth")
    ] or annotations:
        for result in get_json_objects(annotation.get("result")):
            if choices := _get_choices(result.get("value")):
                answers[f"{ANNOTATION_PREFIX}{result.get('from_name')}"] += choices
    return (extract_tweet_fields(data) or data) | answers


def _get_choices(value: Any) -> list[object]:
    """Return the choices in a Label Studio result, or the leaves of its taxonomy paths."""
    choices = get_nested_value(value, "choices") or get_nested_value(value, "taxonomy")
    if not isinstance(choices, list):
        return []
    return [
        choice[-1] if isinstance(choice, list) else choice for choice in choices if choice != []
    ]


def extract_argilla_fields(value: JsonObject) -> JsonObject | None:
    """Return a nested record with Argilla's flattened keys; None if `value` is not one.

    Suggestions, which are a model's, are left out.
    """
    if not isinstance(value.get("fields"), dict) or not (
        "responses" in value or "suggestions" in value
    ):
        return None
    responses = value.get("responses")
    if isinstance(responses, dict):
        answers = [
            (question_id, response.get("value"), response.get("status"))
            for question_id, question_responses in responses.items()
            for response in get_json_objects(question_responses)
        ]
    else:  # the server's schema, with one response for each person
        answers = [
            (question_id, get_nested_value(answer, "value"), response.get("status"))
            for response in get_json_objects(responses)
            for values in get_json_objects(response.get("values"))
            for question_id, answer in values.items()
        ]
    columns: dict[str, list[object]] = defaultdict(list)
    for question_id, answer, status in answers:
        columns[question_id + RESPONSES_SUFFIX].append(answer)
        # Where a response has no status, only a completed record shows that it was submitted.
        columns[question_id + RESPONSES_SUFFIX + STATUS_SUFFIX].append(
            status or ("submitted" if value.get("status") in (None, "completed") else "draft")
        )
    record_id = value.get("external_id") or value.get("id")
    return {"id": record_id, **value["fields"], "metadata": value.get("metadata"), **columns}


def filter_tool_fields(fields: JsonObject) -> JsonObject:
    """Remove a tool's internal id and any unconfirmed label from a flat record."""
    if _is_prodigy_example(fields):
        return _extract_prodigy_fields(fields)
    if "annotation_id" in fields:  # Label Studio's JSON-MIN
        return {key: _get_choices(value) or value for key, value in fields.items()}
    record_id = fields.get("id")
    is_doccano = "Comments" in fields or isinstance(fields.get("label"), list)
    if is_doccano and isinstance(record_id, int) and record_id < 10**9:
        return {key: value for key, value in fields.items() if key != "id"}
    return fields


def _is_prodigy_example(fields: JsonObject) -> bool:
    return (
        not _PRODIGY_KEYS.isdisjoint(fields)
        or isinstance(fields.get("accept"), list)
        or ("options" in fields and "id" in get_first_object(fields["options"]))
        or ("_timestamp" in fields and "answer" in fields)
    )


def _extract_prodigy_fields(example: JsonObject) -> JsonObject:
    """Return the fields of `example`.

    An unanswered label is a model's suggestion and is dropped.
    """
    # `_timestamp` is when the answer was given, not when the text was posted.
    fields = {key: value for key, value in example.items() if not key.startswith("_")}
    answer, selected_options = fields.get("answer"), fields.pop("accept", None)
    if isinstance(selected_options, list) and (selected_options or "options" in fields):
        option_texts = {
            str(option.get("id")): option.get("text")
            for option in get_json_objects(fields.get("options"))
        }
        # An option with an integer id is identified by its text.
        label = [
            option_texts.get(str(option_id), option_id) if isinstance(option_id, int) else option_id
            for option_id in selected_options
        ]
        return fields | {"label": label if answer == "accept" else None}
    return fields if answer in ("accept", "reject") else fields | {"label": None}
