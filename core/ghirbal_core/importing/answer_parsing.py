"""Reading a file's labels and answers in the terms of a project's codebook."""

from dataclasses import replace

from ghirbal_core.domain.codebook import Codebook, Question
from ghirbal_core.domain.rows import InputRow, ReadOptions
from ghirbal_core.formats.values.errors import truncate_cell
from ghirbal_resources.messages import GhirbalError

_LANGUAGES = ("en", "ar")


def _map_spellings(question: Question) -> dict[str, str]:
    """Return the option that each id and title stands for, in lower case. An id takes priority."""
    option_ids = {
        option.get_title(language).casefold(): option.id
        for option in question.options
        for language in _LANGUAGES
    } | {option.id.casefold(): option.id for option in question.options}
    return {
        spelling: question.aliases.get(option_id, option_id)
        for spelling, option_id in option_ids.items()
    }


def adapt_read_options(options: ReadOptions, codebook: Codebook) -> ReadOptions:
    """Return `options` with the codebook's columns, its label titles and its merged labels."""
    question = codebook.label_question
    reserved_spellings = {
        *(option.id.casefold() for option in question.unmerged_options),
        *(spelling.casefold() for spelling in options.label_map),
    }
    label_map = {
        spelling: question.aliases.get(option.id, option.id)
        for option in question.options
        for spelling in (option.title, option.title_ar, option.id)
        if spelling and spelling.casefold() not in reserved_spellings
    } | {
        spelling: question.aliases.get(label, label)
        for spelling, label in options.label_map.items()
    }
    return replace(options, question_ids=codebook.answer_columns, label_map=label_map)


class AnswerParser:
    def __init__(self, codebook: Codebook) -> None:
        self._codebook = codebook
        self._spellings = {
            question.id: _map_spellings(question) for question in codebook.questions[1:]
        }

    def parse_answers(self, row: InputRow) -> tuple[tuple[str, str | tuple[str, ...]], ...]:
        """Return (question id, answer) for each question that `row` answers."""
        return tuple(
            (question_id, self._parse_answer(question_id, row))
            for question_id, names in row.answers.items()
            if names
        )

    def _parse_answer(self, question_id: str, row: InputRow) -> str | tuple[str, ...]:
        """An unknown name is kept as it is, unless the question is one that Review asks."""
        spellings, names = self._spellings.get(question_id, {}), row.answers[question_id]
        option_ids = tuple(dict.fromkeys(spellings.get(name.casefold(), name) for name in names))
        question = self._codebook.find_question(question_id)
        if question is None or (question.is_optional and question.is_multiple):
            return option_ids
        if unknown_names := [name for name in names if name.casefold() not in spellings]:
            raise GhirbalError(
                "{file}, line {line}: “{name}” is not an option of “{question}” ({options}). "
                "Correct it, or add it to the codebook.",
                file=row.file,
                line=row.line,
                name=truncate_cell(unknown_names[0]),
                question=question_id,
                options=", ".join(option.id for option in question.unmerged_options),
            )
        if len(option_ids) > 1 and not question.is_multiple:
            raise GhirbalError(
                "{file}, line {line}: “{question}” takes one answer, and this row has several.",
                file=row.file,
                line=row.line,
                question=question_id,
            )
        return option_ids if question.is_multiple else option_ids[0]
