"""Reading what people said about a row: its labels, and its answers to further questions."""

from collections.abc import Sequence
from functools import lru_cache

from ghirbal_core.formats.tables.column_detection import ColumnLayout
from ghirbal_core.formats.tables.column_roles import ColumnRole, refers_to_model
from ghirbal_core.formats.values.errors import UnknownLabelError
from ghirbal_core.formats.values.labels import LabelParser
from ghirbal_core.formats.values.list_cells import split_answers, split_list_cell
from ghirbal_core.formats.values.parsing import is_missing_value
from ghirbal_core.formats.values.read_warnings import ReadWarning, ReadWarningCounter

_SUBMITTED_STATUSES = ("submitted", "validated")


class AnnotationReader:
    """Each row ends with a blank cell, so that index -1 represents an absent column."""

    def __init__(
        self,
        file: str,
        layout: ColumnLayout,
        label_parser: LabelParser,
        warnings: ReadWarningCounter,
    ) -> None:
        self._file, self._layout = file, layout
        self._label_parser, self._warnings = label_parser, warnings
        self._label_column = layout.columns.get(ColumnRole.LABEL, -1)
        self._label_source_column = layout.columns.get(ColumnRole.LABEL_SOURCE, -1)
        self._answer_column = layout.columns.get(ColumnRole.ANSWER, -1)
        self._find_single_label = lru_cache(maxsize=256)(self._find_single_label_uncached)

    def _find_single_label_uncached(self, cell: str) -> str | None:
        spellings = self._label_parser.list_spellings(cell)
        return self._label_parser.parse_label(spellings[0]) if len(spellings) == 1 else None

    def read_labels(self, line_number: int, cells: Sequence[str]) -> list[str]:
        """Return the distinct labels that people gave to the row."""
        label_parser, answer = self._label_parser, cells[self._answer_column]
        if not cells[self._label_column] or answer == "ignore":
            return []
        if self._is_model_row(cells):
            self._warnings.add_warning(ReadWarning.MODEL_LABEL, line_number)
            return []
        if (
            not answer
            and not self._layout.status_columns
            and (label := self._find_single_label(cells[self._label_column]))
        ):
            return [label]
        all_responses = label_parser.split_responses(cells[self._label_column])
        responses = self._filter_submitted(all_responses, cells, self._label_column)
        if len(responses) < len(all_responses):
            self._warnings.add_warning(ReadWarning.UNSUBMITTED_LABEL, line_number)
        labels = [
            self._parse_label(line_number, spelling)
            for response in responses
            for spelling in label_parser.split_spellings(response)
        ]
        if answer == "reject":
            labels = [label_parser.get_opposite_label(label) for label in labels if label]
        labels = list(dict.fromkeys(filter(None, labels)))
        if len(labels) > 1:
            self._warnings.add_warning(ReadWarning.DIFFERING_LABELS, line_number)
        return labels

    def read_answers(self, cells: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """Return the options that people chose for each further question that they answered."""
        answers = {
            question_id: split_answers(
                self._filter_submitted(split_list_cell(cells[column]), cells, column)
            )
            for question_id, column in self._layout.question_columns.items()
            if not is_missing_value(cells[column]) and not self._is_model_row(cells)
        }
        return {question_id: options for question_id, options in answers.items() if options}

    def _is_model_row(self, cells: Sequence[str]) -> bool:
        label_source = cells[self._label_source_column]
        return bool(label_source) and refers_to_model(label_source)

    def _filter_submitted(
        self, responses: list[str], cells: Sequence[str], column: int
    ) -> list[str]:
        status_column = self._layout.status_columns.get(column)
        if status_column is None:
            return responses
        statuses = [status.lower() for status in split_list_cell(cells[status_column])]
        if len(statuses) != len(responses):
            return responses if set(statuses).issubset(_SUBMITTED_STATUSES) else []
        return [
            response
            for response, status in zip(responses, statuses, strict=True)
            if status in _SUBMITTED_STATUSES
        ]

    def _parse_label(self, line_number: int, spelling: str) -> str:
        label = self._label_parser.parse_label(spelling)
        if label is not None:
            return label
        if not self._layout.ignores_unknown_labels:
            raise UnknownLabelError(
                self._file, line_number, spelling, self._label_parser.task.labels
            )
        self._warnings.add_warning(ReadWarning.OTHER_CATEGORY, line_number)
        return ""
