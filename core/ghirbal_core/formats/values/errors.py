"""Read errors that the user resolves by setting a field of `ReadOptions`."""

from collections.abc import Sequence

from ghirbal_resources.messages import GhirbalError


class UnknownLabelError(GhirbalError):
    """A label is not one of the task's labels. Resolved by `ReadOptions.label_map`."""

    def __init__(self, file: str, line: int, label: str, labels: Sequence[str]) -> None:
        super().__init__(
            "{file}, line {line}: “{label}” is not one of the labels ({labels}). "
            "Say which it means (--label-map).",
            file=file,
            line=line,
            label=truncate_cell(label),
            labels=", ".join(labels),
        )
        self.label = label


class AmbiguousDateError(GhirbalError):
    """A date is valid both day-first and month-first. Resolved by `ReadOptions.day_first`."""

    def __init__(self, file: str, line: int, date: str) -> None:
        super().__init__(
            "{file}, line {line}: the date “{date}” can be read two ways. "
            "Say whether the day or the month comes first (--day-first or --month-first).",
            file=file,
            line=line,
            date=truncate_cell(date),
        )


class AmbiguousColumnError(GhirbalError):
    """No column, or more than one, could hold the texts or the labels."""


class AmbiguousJsonPathError(GhirbalError):
    """JSON of an unknown schema has texts in nested arrays. Resolved by `ReadOptions.json_path`."""


def truncate_cell(value: str) -> str:
    """Return the first 60 characters of `value` on one line, for use in a message."""
    return " ".join(value[:60].split()) + ("…" if len(value) > 60 else "")
