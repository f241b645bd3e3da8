"""The rules for a codebook that a user wrote, and for a change to a project's codebook."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import regex

from ghirbal_core.domain.codebook import Codebook, Option, Question
from ghirbal_models.task import AVAILABLE_SHORTCUT_KEYS
from ghirbal_models.utils.scores import SIGNALS
from ghirbal_resources.messages import GhirbalError

MAX_QUESTION_COUNT = 30
MAX_OPTION_COUNT = 500  # in all questions together
MAX_KEYWORD_COUNT = 20_000
# The keys of optional questions, which are active at the same time as those of the labels.
OPTIONAL_QUESTION_KEYS = "QWERTYU"
ANSWER_SEPARATOR = ";"
# The other columns of files, which a question's column must not shadow.
_RESERVED_QUESTION_IDS = frozenset(
    """id text claim label label_source predicted suspicion spread queue non_native_share time
    context note corrected_text language likes retweets author followers link reviewers
    platform time_estimated escalation reference""".split()  # noqa: SIM905
)
_QUESTION_ID_PATTERN = regex.compile(r"(?!p_|signal_)\w[\w-]{0,63}")
_OPTION_ID_PATTERN = regex.compile(r"[^\s\p{Cc}](?:[^\p{Cc}]*[^\s\p{Cc}])?")


def _find_duplicate(names: Iterable[str]) -> str | None:
    counts = Counter(name.casefold() for name in names)
    return next((name for name, count in counts.items() if count > 1), None)


def validate_codebook(codebook: Codebook) -> None:
    """Raise `GhirbalError` for the first rule that `codebook` breaks."""
    _validate_size(codebook)
    if duplicate := _find_duplicate(question.id for question in codebook.questions):
        raise GhirbalError("Two questions have the id “{id}”.", id=duplicate)
    for question in codebook.questions:
        is_reserved = question.id.casefold() in _RESERVED_QUESTION_IDS
        if not _QUESTION_ID_PATTERN.fullmatch(question.id):
            raise GhirbalError(
                "The question id “{id}” must be one word of up to 64 letters, digits, _ or -, "
                "and must not start with p_ or signal_.",
                id=question.id,
            )
        if is_reserved and question is not codebook.label_question:
            raise GhirbalError(
                "The question id “{id}” is the name of another column. Choose another.",
                id=question.id,
            )
        _validate_options(question)
    validate_resolvable(codebook)
    columns = (
        codebook.get_probability_column(question, option)
        for question in codebook.questions
        for option in question.options
    )
    if duplicate := _find_duplicate(columns):
        raise GhirbalError("Two options would share the column “{name}”.", name=duplicate)


def _validate_size(codebook: Codebook) -> None:
    options = [option for question in codebook.questions for option in question.options]
    if (
        len(codebook.questions) > MAX_QUESTION_COUNT
        or len(options) > MAX_OPTION_COUNT
        or sum(len(option.keywords) for option in options) > MAX_KEYWORD_COUNT
    ):
        raise GhirbalError(
            "A codebook takes up to {questions} questions, {options} options and "
            "{keywords:,} keywords.",
            questions=MAX_QUESTION_COUNT,
            options=MAX_OPTION_COUNT,
            keywords=MAX_KEYWORD_COUNT,
        )


def get_available_keys(question: Question) -> str:
    return OPTIONAL_QUESTION_KEYS if question.is_optional else AVAILABLE_SHORTCUT_KEYS


def _validate_options(question: Question) -> None:
    if duplicate := _find_duplicate(option.id for option in question.options):
        raise GhirbalError(
            "“{question}” has two options with the id “{id}”.", question=question.id, id=duplicate
        )
    for option in question.options:
        if not _OPTION_ID_PATTERN.fullmatch(option.id) or ANSWER_SEPARATOR in option.id:
            raise GhirbalError(
                "An option of “{question}” has the id “{id}”. An id must not be empty, hold a "
                "semicolon, or start or end with a space.",
                question=question.id,
                id=option.id,
            )
        if option.signal not in (None, *SIGNALS):
            raise GhirbalError(
                "The signal of “{id}” must be one of {signals}; got “{signal}”.",
                id=option.id,
                signals=", ".join(SIGNALS),
                signal=option.signal,
            )


def validate_resolvable(codebook: Codebook) -> None:
    """Check the rules that two valid concurrent changes can break when they are merged."""
    for question in codebook.questions:
        _validate_keys(question)
        for option_id, target_id in question.aliases.items():
            if (target := question.find_option(target_id)) is None or target.merged_into:
                raise GhirbalError(
                    "“{id}” must be merged into another option of “{question}”; got “{target}”.",
                    id=option_id,
                    question=question.id,
                    target=target_id,
                )
        min_count = 1 if question.is_multiple else 2
        if len(question.active_options) < min_count and not question.is_retired:
            raise GhirbalError(
                "“{question}” has too few options in use: it needs at least {count}.",
                question=question.id,
                count=min_count,
            )
    first = codebook.label_question
    if first.is_multiple or first.requires_flagged or first.is_optional or first.is_retired:
        raise GhirbalError(
            "The first question gives every post one label, so it cannot be multiple, "
            "conditional, optional or retired."
        )
    if {option.is_flagged for option in first.active_options} != {True, False}:
        raise GhirbalError("Some of a task's labels must be flagged, but not all of them.")


def _validate_keys(question: Question) -> None:
    available_keys = get_available_keys(question)
    keys = [option.key for option in question.active_options if option.key]
    if len(set(keys) & set(available_keys)) < len(keys):
        raise GhirbalError(
            "Each option of “{question}” needs a key of its own, out of these: {keys}.",
            question=question.id,
            keys=" ".join(available_keys),
        )


def complete_revision(current: Codebook, revised: Codebook) -> Codebook:
    """Return `revised`, with the entries of `current` that it omits retired.

    Raise `GhirbalError` if the result is invalid, or if stored decisions would not fit it.
    """
    if revised.label_question.id != current.label_question.id:
        raise GhirbalError(
            "The first question must stay “{id}”; got “{other}”.",
            id=current.label_question.id,
            other=revised.label_question.id,
        )
    omitted_questions = {question.id: question for question in current.questions}
    questions = []
    for question in revised.questions:
        previous = omitted_questions.pop(question.id, question)
        if previous.is_multiple != question.is_multiple:
            raise GhirbalError(
                "Whether “{question}” is multiple cannot change. Retire it and add another.",
                question=question.id,
            )
        omitted_options: list[Option] = [
            replace(option, is_retired=option.is_retired or not option.merged_into)
            for option in previous.options
            if not question.find_option(option.id)
        ]
        questions.append(replace(question, options=(*question.options, *omitted_options)))
    questions += [replace(question, is_retired=True) for question in omitted_questions.values()]
    validate_codebook(codebook := Codebook(tuple(questions)))
    return codebook
