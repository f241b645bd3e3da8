"""A codebook: a project's questions and their options. The first question is the task."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

from ghirbal_core.domain.decisions import LABEL_QUESTION, TARGETS_QUESTION
from ghirbal_models.task import AVAILABLE_SHORTCUT_KEYS, BUILT_IN_TASKS, HATE, LabelHint, Task
from ghirbal_models.utils.scores import SIGNALS
from ghirbal_resources.messages import Message
from ghirbal_resources.terms import TERMS

SIGNAL_COLUMNS = tuple(f"signal_{signal}" for signal in SIGNALS)
THREAT_COLUMN = SIGNAL_COLUMNS[SIGNALS.index("threat")]


class Severity(IntEnum):
    """The lower-case names and the values are those of codebook files."""

    NONE = 0
    LOW = 1
    MEDIUM = 2
    HIGH = 3

    @property
    def title(self) -> Message:
        return (
            Message("No severity"),
            Message("Low severity"),
            Message("Medium severity"),
            Message("High severity"),
        )[self]


_SEVERITY_BY_SIGNAL = {"insult": Severity.LOW, "hate": Severity.MEDIUM, "threat": Severity.HIGH}


@dataclass(frozen=True)
class CodebookEntry:
    """The fields that questions and options share. `id` never changes."""

    id: str
    title: str = ""
    title_ar: str = ""
    definition: str = ""
    definition_ar: str = ""
    examples: tuple[str, ...] = ()
    key: str = ""  # empty: assigned by position
    is_retired: bool = False

    def get_title(self, language: str) -> str:
        """Return the title in `language`, else the other title, a built-in name or the id."""
        default = TERMS[self.id].render_text(language) if self.id in TERMS else self.id
        return _select_text(self.title, self.title_ar, language) or default

    def get_definition(self, language: str) -> str:
        return _select_text(self.definition, self.definition_ar, language)


def _select_text(english: str, arabic: str, language: str) -> str:
    return arabic or english if language == "ar" else english or arabic


@dataclass(frozen=True)
class Option(CodebookEntry):
    is_flagged: bool = False
    signal: str | None = None
    keywords: tuple[str, ...] = ()
    stated_severity: Severity | None = None
    merged_into: str | None = None  # the option that its decisions count as

    @property
    def severity(self) -> Severity:
        if self.stated_severity is not None:
            return self.stated_severity
        if not self.is_flagged:
            return Severity.NONE
        return _SEVERITY_BY_SIGNAL.get(self.signal or "", Severity.MEDIUM)

    @property
    def is_active(self) -> bool:
        return not (self.is_retired or self.merged_into)


@dataclass(frozen=True)
class Question(CodebookEntry):
    options: tuple[Option, ...] = ()
    is_multiple: bool = False
    requires_flagged: bool = False  # asked only after a flagged label
    is_optional: bool = False  # Review offers it before the label, and does not stop to ask

    @property
    def active_options(self) -> tuple[Option, ...]:
        return tuple(option for option in self.options if option.is_active)

    @property
    def unmerged_options(self) -> tuple[Option, ...]:
        """The options that a consensus can name: the active and the retired ones."""
        return tuple(option for option in self.options if not option.merged_into)

    def find_option(self, option_id: str) -> Option | None:
        return next((option for option in self.options if option.id == option_id), None)

    def is_asked_after(self, label: Option | None) -> bool:
        return not self.requires_flagged or (label is not None and label.is_flagged)

    @cached_property
    def aliases(self) -> Mapping[str, str]:
        """The final target of each merged option. One in a cycle maps to a merged option."""
        targets = {option.id: option.merged_into for option in self.options if option.merged_into}
        aliases = dict(targets)
        for _ in targets:
            aliases = {source: targets.get(target, target) for source, target in aliases.items()}
        return aliases

    def get_hint(self, option: Option) -> LabelHint:
        """Return the hint of `option`, joined with those of the options that were merged
        into it.
        """
        sources = [
            other for other in self.options if self.aliases.get(other.id, other.id) == option.id
        ]
        signals = (source.signal for source in sources if source.signal)
        keywords = (keyword for source in sources for keyword in source.keywords)
        return LabelHint(tuple(dict.fromkeys(signals)), tuple(dict.fromkeys(keywords)))

    def assign_keys(self, available_keys: str = AVAILABLE_SHORTCUT_KEYS) -> dict[str, str]:
        """Return the key of each active option: its own, or that of its position if it is free.

        Retired and merged options keep their positions, so the keys of the others never shift.
        """
        keys = {option.id: option.key for option in self.active_options}
        for option, key in zip(self.options, available_keys, strict=False):
            if keys.get(option.id) == "" and key not in keys.values():
                keys[option.id] = key
        free_keys = (key for key in available_keys if key not in keys.values())
        for option_id in keys:
            keys[option_id] = keys[option_id] or next(free_keys, "")
        return keys


@dataclass(frozen=True)
class Codebook:
    """`codebook_validation` checks one that a user wrote."""

    questions: tuple[Question, ...]

    @property
    def label_question(self) -> Question:
        return self.questions[0]

    @property
    def further_questions(self) -> tuple[Question, ...]:
        return tuple(question for question in self.questions[1:] if not question.is_retired)

    @property
    def answer_columns(self) -> tuple[str, ...]:
        return list_answer_columns(self.questions[1:])

    def find_question(self, question_id: str) -> Question | None:
        """Return the question whose decisions are stored under `question_id`."""
        if question_id == LABEL_QUESTION:
            return self.label_question
        return next((entry for entry in self.questions[1:] if entry.id == question_id), None)

    def get_stored_id(self, question: Question) -> str:
        return LABEL_QUESTION if question.id == self.label_question.id else question.id

    def get_severity(self, label: str) -> Severity:
        option = self.label_question.find_option(label)
        return option.severity if option else Severity.NONE

    def get_asked_questions(self, label: str | None) -> list[Question]:
        option = self.label_question.find_option(label or "")
        return [question for question in self.further_questions if question.is_asked_after(option)]

    def get_probability_column(self, question: Question, option: Option) -> str:
        is_label = question.id == self.label_question.id
        return format_probability_column(None if is_label else question.id, option.id)

    @property
    def options_by_column(self) -> dict[str, tuple[Question, Option]]:
        """The options in use, by the name of their probability."""
        return {
            self.get_probability_column(question, option): (question, option)
            for question in (self.label_question, *self.further_questions)
            for option in question.active_options
        }

    @property
    def aliases(self) -> dict[str, dict[str, str]]:
        """`Question.aliases` by stored question id, omitting those with no merged option."""
        return {
            self.get_stored_id(question): dict(question.aliases)
            for question in self.questions
            if question.aliases
        }

    def build_task(self, base_task: Task) -> Task:
        """Return the task of the first question, with the name and language of `base_task`."""
        question = self.label_question
        options, keys = question.unmerged_options, question.assign_keys()
        labels = tuple(option.id for option in options)
        has_default_keys = not any(option.key for option in question.active_options) and (
            question.options == options or len(question.options) > len(AVAILABLE_SHORTCUT_KEYS)
        )
        task = replace(
            base_task,
            labels=labels,
            flagged=_order_like(
                (option.id for option in options if option.is_flagged), base_task.flagged
            ),
            keys=() if has_default_keys else tuple(keys.get(label, "") for label in labels),
            hints=(),
            retired=tuple(option.id for option in options if option.is_retired),
            severities=tuple(option.severity for option in options),
        )
        hints = tuple(map(question.get_hint, options))
        if base_task.name == HATE.name:
            # This task's hate includes insults and threats, unless another label takes them.
            named_signals = {signal for hint in hints for signal in hint.signals}
            free_signals = tuple(signal for signal in SIGNALS if signal not in named_signals)
            hints = tuple(
                replace(hint, signals=hint.signals + free_signals)
                if label in HATE.flagged
                else hint
                for label, hint in zip(labels, hints, strict=True)
            )
        # The pack has its own heads for the built-in tasks, which need no signals.
        is_built_in = task in BUILT_IN_TASKS.values()
        if any(hint.keywords or (hint.signals and not is_built_in) for hint in hints):
            return replace(task, hints=hints)
        return task


def _order_like(names: Iterable[str], reference: tuple[str, ...]) -> tuple[str, ...]:
    name_tuple = tuple(names)
    return reference if set(name_tuple) == set(reference) else name_tuple


def list_answer_columns(further_questions: Iterable[Question]) -> tuple[str, ...]:
    """Return the file columns that hold answers. Every project reads and writes `targets`."""
    question_ids = (question.id for question in further_questions)
    return tuple(dict.fromkeys([TARGETS_QUESTION, *question_ids]))


def format_probability_column(question_id: str | None, option_id: str) -> str:
    """Return the name of an option's probability. `question_id` is None for the first question."""
    return f"p_{option_id}" if question_id is None else f"p_{question_id}_{option_id}"
