"""Mapping of the label spellings in a file to the labels of a task."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from ghirbal_core.formats.values.list_cells import split_list_cell
from ghirbal_core.formats.values.parsing import (
    build_name_set,
    canonicalise_name,
    normalise_cell,
    parse_boolean,
)
from ghirbal_core.formats.values.text_repair import repair_text
from ghirbal_models.task import Task

_MISSING_LABEL_VALUES = {
    "",
    "nan",
    "null",
    "na",
    "n/a",
    "#n/a",
    "<na>",
    "[]",
    "unlabelled",
    "unlabeled",
}
_LABEL_SEPARATOR = re.compile("#|; ?")  # doccano joins labels with "#"
_LABEL_SYNONYMS = {
    "normal": build_name_set(
        "normal neutral clean not_off not_offensive non_offensive not_abusive non_abusive "
        "عادي عادية طبيعي طبيعية سليم سليمة محايد غير_مسيء غير_مسيئة"
    ),
    "abusive": build_name_set("abusive abuse offensive مسيء مسيئ مسئ مسيئة إساءة"),
    "hate": build_name_set(
        "hate hateful hate_speech hs كراهية الكراهية خطاب_كراهية خطاب_الكراهية كره"
    ),
}
# With a third label, "not hate" could be either of the others.
_NOT_HATE_SYNONYMS = build_name_set(
    "not_hate non_hate no_hate not_hateful non_hateful not_hs not_hate_speech no_hate_speech "
    "non_hate_speech لا_كراهية ليس_كراهية ليست_كراهية غير_كراهية ليس_خطاب_كراهية"
)


def _build_exact_key(spelling: str) -> str:
    return unicodedata.normalize("NFC", spelling.strip())


def _build_caseless_key(spelling: str) -> str:
    return normalise_cell(spelling).casefold()


class LabelParser:
    """Parses a spelling to one of the task's labels, to "" for no label, or to None if unknown."""

    def __init__(self, task: Task, label_map: Mapping[str, str]) -> None:
        self.task = task
        self._synonyms = _build_synonym_map(task)
        self._task_label_lookup = _SpellingLookup({label: label for label in task.labels})
        self._label_map_lookup = _SpellingLookup(
            {spelling: self._resolve_map_target(label) for spelling, label in label_map.items()}
        )
        self.parse_label = lru_cache(maxsize=4096)(self._parse_label_uncached)

    def split_responses(self, cell: str) -> list[str]:
        """Return the elements of a list-valued `cell`, unless `cell` is itself a task's label."""
        return [cell] if cell in self.task.labels else split_list_cell(cell)

    def split_spellings(self, response: str) -> list[str]:
        """Return the spellings that `response` joins, unless it is itself a known spelling."""
        if self.parse_label(response) is not None:
            return [response]
        spellings = _LABEL_SEPARATOR.split(response)
        return spellings if all(spellings) else [response]

    def list_spellings(self, cell: str) -> list[str]:
        return [
            spelling
            for response in self.split_responses(cell)
            for spelling in self.split_spellings(response)
        ]

    def is_task_label(self, spelling: str) -> bool:
        """Return whether `spelling` is the name of one of the task's labels, and not a synonym."""
        return self._task_label_lookup.find_label(spelling) is not None

    def flags_offence(self) -> bool:
        """Return whether the task flags hate or abuse."""
        offence_names = _LABEL_SYNONYMS["hate"] | _LABEL_SYNONYMS["abusive"]
        return not offence_names.isdisjoint(map(canonicalise_name, self.task.flagged))

    def is_in_label_map(self, spelling: str) -> bool:
        return self._label_map_lookup.find_label(spelling) is not None

    def is_label_name(self, spelling: str) -> bool:
        """Return whether `spelling` is a label's name or synonym, and not a code such as 1
        or yes.
        """
        return bool(self.parse_label(spelling)) and (
            parse_boolean(spelling) is None and not canonicalise_name(spelling).isdigit()
        )

    def get_opposite_label(self, label: str) -> str:
        """Return the other label of a binary task, or "" if the task has more than two labels."""
        other_labels = [other_label for other_label in self.task.labels if other_label != label]
        return other_labels[0] if len(other_labels) == 1 else ""

    def _resolve_map_target(self, label: str) -> str:
        parsed_label = self._parse_without_label_map(label)
        return (
            self.task.labels[self.task.get_label_index(label)]
            if parsed_label is None
            else parsed_label
        )

    def _parse_label_uncached(self, spelling: str) -> str | None:
        mapped_label = self._label_map_lookup.find_label(spelling)
        if mapped_label is not None:
            return mapped_label
        return self._parse_without_label_map(repair_text(spelling))

    def _parse_without_label_map(self, spelling: str) -> str | None:
        if label := self._task_label_lookup.find_label(spelling):
            return label
        if _build_caseless_key(spelling) in _MISSING_LABEL_VALUES:
            return ""
        boolean_value = parse_boolean(spelling)
        if boolean_value is None or len(self.task.labels) > 2:
            return self._synonyms.get(canonicalise_name(spelling))
        if any(label.isdigit() for label in self.task.labels):
            return None
        return (
            self.task.flagged[0] if boolean_value else self.get_opposite_label(self.task.flagged[0])
        )


class _SpellingLookup:
    """Looks up a spelling by exact, caseless, then canonical key, until one has a single label."""

    def __init__(self, labels_by_spelling: Mapping[str, str]) -> None:
        self._labels_by_key: dict[tuple[int, str], set[str]] = {}
        for spelling, label in labels_by_spelling.items():
            for key in self._build_keys(spelling):
                self._labels_by_key.setdefault(key, set()).add(label)

    @staticmethod
    def _build_keys(spelling: str) -> list[tuple[int, str]]:
        keys = (
            _build_exact_key(spelling),
            _build_caseless_key(spelling),
            canonicalise_name(spelling) or _build_caseless_key(spelling),
        )
        return list(enumerate(keys))

    def find_label(self, spelling: str) -> str | None:
        for key in self._build_keys(spelling):
            if len(labels := self._labels_by_key.get(key, set())) == 1:
                return next(iter(labels))
        return None


def _build_synonym_map(task: Task) -> dict[str, str]:
    synonyms: dict[str, str] = {}
    for label in task.labels:
        for spellings in _LABEL_SYNONYMS.values():
            if canonicalise_name(label) in spellings:
                synonyms |= dict.fromkeys(spellings, label)
    if len(task.labels) == 2 and canonicalise_name(task.flagged[0]) in _LABEL_SYNONYMS["hate"]:
        synonyms |= dict.fromkeys(
            _NOT_HATE_SYNONYMS, next(iter(set(task.labels) - set(task.flagged)))
        )
    return synonyms
