"""The columns of an export, each with a getter for a record's value."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Literal

from ghirbal_core.domain.codebook import Question, format_probability_column, list_answer_columns
from ghirbal_core.domain.rows import ExportRecord, Prediction
from ghirbal_core.formats.values.dates import format_iso_timestamp
from ghirbal_core.masking.masker import TextMasker
from ghirbal_models.task import HATE, Task
from ghirbal_models.templates.catalogue import is_author_profiling_task
from ghirbal_models.text.forms import TextForm
from ghirbal_models.utils.scores import SIGNALS
from ghirbal_resources.messages import GhirbalError


@dataclass(frozen=True)
class WriteOptions:
    format: str | None = None  # one of FORMATS; None infers it from the suffix
    include_labels: bool = True
    include_predictions: bool = False
    include_suspicion: bool = False
    include_escalation: bool = False  # status, reference and the post's link
    mask_identifiers: bool = False  # apply each column's `MaskingRule`
    include_personal_data: bool = False  # authors, links to their posts, and reviewers' names
    overwrite: bool = False  # replace a file that is not an earlier output
    questions: tuple[Question, ...] = ()  # all of the codebook's but the first
    masker: TextMasker = field(default_factory=TextMasker, compare=False)

    def __post_init__(self) -> None:
        if self.mask_identifiers and self.include_personal_data:
            raise GhirbalError("A masked export names no one. Give --mask or --people, not both.")


class MaskingRule(Enum):
    """What a masked export does with a column's values."""

    KEEP = auto()
    MASK = auto()  # prose, in which identifiers are replaced
    CLEAR = auto()  # an identifier, or the team's private text


@dataclass(frozen=True)
class ExportColumn:
    name: str
    get_value: Callable[[ExportRecord], Any]
    dtype: Literal["string", "int64", "float64"] = "string"
    masking_rule: MaskingRule = MaskingRule.KEEP


def build_export_columns(task: Task, options: WriteOptions) -> list[ExportColumn]:
    columns = list(_iter_columns(task, options))
    if options.mask_identifiers:
        return [_apply_masking_rule(column, options.masker) for column in columns]
    return columns


def _apply_masking_rule(column: ExportColumn, masker: TextMasker) -> ExportColumn:
    def get_masked_value(record: ExportRecord) -> str | None:
        text: str | None = column.get_value(record)
        return text and masker.mask_text(text)

    match column.masking_rule:
        case MaskingRule.KEEP:
            return column
        case MaskingRule.MASK:
            return replace(column, get_value=get_masked_value)
        case MaskingRule.CLEAR:
            return replace(column, get_value=lambda _: None)


def _iter_columns(task: Task, options: WriteOptions) -> Iterator[ExportColumn]:
    yield ExportColumn("id", lambda record: record.source_id, masking_rule=MaskingRule.CLEAR)
    yield _build_prose_column("text", lambda record: record.text)
    if task.form is TextForm.PAIR:
        yield _build_prose_column("claim", lambda record: record.details.claim)
    predicted_column = _build_prediction_column("predicted", lambda result: result.predicted)
    if options.include_labels:
        yield ExportColumn("label", lambda record: record.label)
    if options.include_suspicion:
        yield predicted_column
        yield ExportColumn("suspicion", lambda record: record.suspicion, "float64")
    if options.include_labels:
        yield ExportColumn("label_source", lambda record: record.label_source)
    if options.include_predictions:
        if not options.include_suspicion:
            yield predicted_column
        yield from _iter_score_columns(task)
        yield from (
            _build_option_column(format_probability_column(question.id, option.id))
            for question in options.questions
            for option in question.unmerged_options
            if not question.is_retired
        )
    yield ExportColumn("time", _format_record_time)
    yield _build_prose_column("context", lambda record: record.details.context)
    if options.include_labels:
        yield from _iter_annotation_columns(options.questions)
        yield from _iter_metadata_columns()
    yield ExportColumn("platform", lambda record: record.details.platform)
    yield ExportColumn(
        "time_estimated", lambda record: "true" if record.details.is_time_estimated else None
    )
    if options.include_personal_data:
        yield from _iter_personal_columns()
    elif options.include_escalation:
        yield from _iter_escalation_columns()


def _iter_score_columns(task: Task) -> Iterator[ExportColumn]:
    for label_index, label in enumerate(task.labels):
        yield _build_probability_column(label_index, label)
    yield _build_prediction_column("spread", lambda prediction: prediction.spread, "float64")
    yield _build_prediction_column("queue", lambda prediction: prediction.queue)
    if task.has_same_preprocessing(HATE):
        yield from map(_build_signal_column, SIGNALS)
    if is_author_profiling_task(task):
        yield _build_prediction_column(
            "non_native_share", lambda prediction: prediction.non_native_share, "float64"
        )


def _iter_annotation_columns(questions: Sequence[Question]) -> Iterator[ExportColumn]:
    yield from map(_build_answer_column, list_answer_columns(questions))
    yield ExportColumn("note", lambda record: record.note, masking_rule=MaskingRule.CLEAR)
    yield _build_prose_column("corrected_text", lambda record: record.corrected_text)


def _iter_metadata_columns() -> Iterator[ExportColumn]:
    yield ExportColumn("language", lambda record: record.details.language)
    yield ExportColumn("likes", lambda record: record.details.likes, "int64")
    yield ExportColumn("retweets", lambda record: record.details.retweets, "int64")


def _iter_escalation_columns() -> Iterator[ExportColumn]:
    yield ExportColumn("link", lambda record: record.details.link)
    yield ExportColumn("escalation", lambda record: record.escalation_status)
    yield ExportColumn("reference", lambda record: record.escalation_reference)


def _iter_personal_columns() -> Iterator[ExportColumn]:
    yield ExportColumn("author", lambda record: record.details.author)
    yield ExportColumn("followers", lambda record: record.details.followers, "int64")
    yield ExportColumn("link", lambda record: record.details.link)
    yield ExportColumn("reviewers", lambda record: "; ".join(record.reviewers) or None)


def _build_prose_column(name: str, get_text: Callable[[ExportRecord], str | None]) -> ExportColumn:
    return ExportColumn(name, get_text, masking_rule=MaskingRule.MASK)


def _format_record_time(record: ExportRecord) -> str | None:
    return None if record.time is None else format_iso_timestamp(record.time)


def _build_prediction_column(
    name: str, value: Callable[[Prediction], object], dtype: Literal["string", "float64"] = "string"
) -> ExportColumn:
    return ExportColumn(name, lambda record: record.prediction and value(record.prediction), dtype)


def _build_answer_column(question_id: str) -> ExportColumn:
    # An import can add options in any words, so they are masked like prose.
    return _build_prose_column(
        question_id, lambda record: "; ".join(record.answers.get(question_id, ())) or None
    )


def _build_option_column(name: str) -> ExportColumn:
    def get_probability(prediction: Prediction) -> float | None:
        probability = prediction.answers.get(name, math.nan)
        return None if math.isnan(probability) else probability

    return _build_prediction_column(name, get_probability, "float64")


def _build_signal_column(signal: str) -> ExportColumn:
    signal_index = SIGNALS.index(signal)
    return _build_prediction_column(
        f"signal_{signal}",
        lambda prediction: prediction.signals and prediction.signals[signal_index],
        "float64",
    )


def _build_probability_column(label_index: int, label: str) -> ExportColumn:
    def get_probability(record: ExportRecord) -> float | None:
        probabilities = record.prediction and record.prediction.probabilities
        return probabilities[label_index] if probabilities else None

    return ExportColumn(f"p_{label}", get_probability, "float64")
