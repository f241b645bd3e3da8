"""Formats a codebook's questions, options and scores for display."""

from collections.abc import Iterable

from ghirbal.window.toolkit.localisation import get_language, isolate_text, tr, translate_message
from ghirbal_core.domain.codebook import SIGNAL_COLUMNS, Codebook, CodebookEntry, Option, Question
from ghirbal_models.task import HATE, Task
from ghirbal_models.utils.scores import SIGNALS
from ghirbal_resources.terms import TERMS


def get_title(entry: CodebookEntry) -> str:
    return entry.get_title(get_language())


def format_option_titles(question: Question | None, option_ids: Iterable[str]) -> str:
    """Join the titles of `option_ids`. One that `question` lacks is shown as its id."""
    options = ((question and question.find_option(name)) or Option(name) for name in option_ids)
    return " · ".join(isolate_text(get_title(option)) for option in options)


def format_title_with_severity(option: Option) -> str:
    if not option.severity:
        return get_title(option)
    return tr("{title} ({severity})", title=get_title(option), severity=option.severity.title)


def format_definition(option: Option, *, with_examples: bool = False) -> str:
    """Return the title, severity and definition of `option`; empty if it has nothing to explain."""
    examples = option.examples if with_examples else ()
    if not ((definition := option.get_definition(get_language())) or examples):
        return ""
    return "\n".join(
        [
            tr(
                "{title}: {definition}",
                title=format_title_with_severity(option),
                definition=definition,
            ),
            *(tr("For example: {text}", text=example) for example in examples),
        ]
    )


def format_definitions(question: Question, *, with_examples: bool = False) -> list[str]:
    """Return the definition of `question`, then those of its options, omitting empty ones."""
    definitions = (
        format_definition(option, with_examples=with_examples) for option in question.active_options
    )
    return list(filter(None, [question.get_definition(get_language()), *definitions]))


def format_option_path(codebook: Codebook, question: Question, option: Option) -> str:
    """Return the title of `option`, with that of `question` if it is a further one."""
    if question.id == codebook.label_question.id:
        return get_title(option)
    return tr("{option} – {question}", option=get_title(option), question=get_title(question))


def get_score_titles(codebook: Codebook, task: Task) -> dict[str, str]:
    """Return a title for each option and signal that can order items, by column name."""
    titles = {
        column: format_option_path(codebook, *entries)
        for column, entries in codebook.options_by_column.items()
    }
    if task.has_same_preprocessing(HATE):
        for column, signal in zip(SIGNAL_COLUMNS, SIGNALS, strict=True):
            titles[column] = tr("Signal: {name}", name=translate_message(TERMS[signal]))
    return titles
