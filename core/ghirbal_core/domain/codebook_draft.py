"""A codebook while it is being edited, when new entries may still lack an id."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import regex

from ghirbal_core.domain.codebook import Codebook, CodebookEntry, Option, Question
from ghirbal_core.domain.codebook_validation import complete_revision, validate_codebook
from ghirbal_resources.messages import GhirbalError

# (question index, option index); the option index is None for the question itself
type EntryPath = tuple[int, int | None]
_MAX_ID_LENGTH = 40


def _assign_ids[T: CodebookEntry](entries: Sequence[T]) -> list[T]:
    """Give each entry without an id one from its title that no other entry has."""
    used_ids, named_entries = {entry.id.casefold() for entry in entries}, []
    for entry in entries:
        words = regex.findall(r"\w+", (entry.title or entry.title_ar).casefold())
        if not (entry.id or words):
            raise GhirbalError("Each question and option needs a title.")
        stem = "_".join(words)[:_MAX_ID_LENGTH]
        candidates = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        entry_id = entry.id or next(name for name in candidates if name not in used_ids)
        used_ids.add(entry_id.casefold())
        named_entries.append(replace(entry, id=entry_id))
    return named_entries


class CodebookDraft:
    """`saved` is the project's codebook, whose entries cannot be removed; None for a new one."""

    def __init__(self, codebook: Codebook, saved: Codebook | None) -> None:
        self.questions = list(codebook.questions)
        self._saved = saved
        # Entries are marked as saved by position, since a new one may be given any id.
        self._saved_flags = [
            [
                earlier is not None,
                *(bool(earlier and earlier.find_option(option.id)) for option in question.options),
            ]
            for question in self.questions
            for earlier in [saved and saved.find_question(codebook.get_stored_id(question))]
        ]

    def get_entries(self, path: EntryPath) -> tuple[Question, Option | None]:
        question = self.questions[path[0]]
        return question, None if path[1] is None else question.options[path[1]]

    def is_saved(self, path: EntryPath) -> bool:
        return self._saved_flags[path[0]][0 if path[1] is None else path[1] + 1]

    def can_remove(self, path: EntryPath) -> bool:
        return path != (0, None) and not self.is_saved(path)

    def _set_options(self, question_index: int, options: Sequence[Option]) -> None:
        self.questions[question_index] = replace(
            self.questions[question_index], options=tuple(options)
        )

    def replace_entry(self, path: EntryPath, entry: Question | Option) -> None:
        options = list(self.questions[path[0]].options)
        if isinstance(entry, Question):
            self.questions[path[0]] = entry
        elif path[1] is not None:
            options[path[1]] = entry
        self._set_options(path[0], options)

    def add_question(self) -> EntryPath:
        self.questions.append(Question("", requires_flagged=True))
        self._saved_flags.append([False])
        return len(self.questions) - 1, None

    def add_option(self, question_index: int) -> EntryPath:
        options = self.questions[question_index].options
        self._set_options(question_index, [*options, Option("", is_flagged=question_index == 0)])
        self._saved_flags[question_index].append(False)
        return question_index, len(options)

    def remove_entry(self, path: EntryPath) -> EntryPath:
        """Remove an unsaved entry, and return the path of its parent or of the first question."""
        question_index, option_index = path
        if option_index is None:
            del self.questions[question_index], self._saved_flags[question_index]
            return 0, None
        options = list(self.questions[question_index].options)
        del options[option_index], self._saved_flags[question_index][option_index + 1]
        self._set_options(question_index, options)
        return question_index, None

    def move_option(self, path: EntryPath, offset: int) -> EntryPath:
        """Swap the option at `path` with its neighbour at `offset`, if there is one."""
        question_index, source = path
        options, flags = list(self.questions[question_index].options), self._saved_flags[path[0]]
        if source is None or not 0 <= (target := source + offset) < len(options):
            return path
        options[source], options[target] = options[target], options[source]
        flags[source + 1], flags[target + 1] = flags[target + 1], flags[source + 1]
        self._set_options(question_index, options)
        return question_index, target

    def build_codebook(self) -> Codebook:
        """Return the finished codebook. Raise `GhirbalError` if it is invalid."""
        codebook = Codebook(
            tuple(
                replace(question, options=tuple(_assign_ids(question.options)))
                for question in _assign_ids(self.questions)
            )
        )
        if self._saved:
            return complete_revision(self._saved, codebook)
        validate_codebook(codebook)
        return codebook
