"""The records that Label Studio, doccano and Prodigy import."""

from typing import Any

from ghirbal_models.task import Task

type ExportFields = dict[str, Any]


def _get_metadata(fields: ExportFields) -> ExportFields:
    """Return `fields` without the text and label. `id` is renamed: the tools assign their own."""
    return {"tweet_id": fields["id"]} | {
        key: value for key, value in fields.items() if key not in ("id", "text", "label")
    }


def _get_stated_metadata(fields: ExportFields) -> ExportFields:
    return {
        key: value
        for key, value in _get_metadata(fields).items()
        if value is not None or key == "tweet_id"
    }


def _build_choice_result(label: str) -> list[ExportFields]:
    value = {"choices": [label]}
    return [{"from_name": "label", "to_name": "text", "type": "choices", "value": value}]


def build_label_studio_task(fields: ExportFields) -> ExportFields:
    metadata, label = _get_stated_metadata(fields), fields.get("label")
    predictions = []
    if predicted_label := metadata.pop("predicted", None):
        predictions = [
            {
                "model_version": "ghirbal",
                "score": metadata.get(f"p_{predicted_label}"),
                "result": _build_choice_result(predicted_label),
            }
        ]
    return {
        "data": {"text": fields["text"], **metadata},
        "annotations": [{"result": _build_choice_result(label)}] if label else [],
        "predictions": predictions,
    }


def build_doccano_example(fields: ExportFields) -> ExportFields:
    """Return an example with every key and no null.

    doccano reads a file through pandas, which turns a missing value into a NaN that it cannot
    store.
    """
    metadata = {key: "" if value is None else value for key, value in _get_metadata(fields).items()}
    label = fields.get("label")
    return {"text": fields["text"], "label": [label] if label else [], **metadata}


def build_prodigy_example(fields: ExportFields, task: Task) -> ExportFields:
    options = [{"id": name, "text": name} for name in task.labels]
    answer = {"accept": [label], "answer": "accept"} if (label := fields.get("label")) else {}
    metadata = _get_stated_metadata(fields)
    return {"text": fields["text"], "meta": metadata, "options": options, **answer}
