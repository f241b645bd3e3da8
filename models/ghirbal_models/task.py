"""A classification task: its language, its labels, and which labels are flagged."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ghirbal_models.text.forms import TextForm, normalise_by_form
from ghirbal_models.text.persian import PERSIAN
from ghirbal_resources.messages import GhirbalError

RIGHT_TO_LEFT_SCRIPTS = frozenset({"Arabic", "Hebrew", "Syriac", "Thaana", "Nko"})
# The window reserves 0 and the other letters for its own shortcuts.
AVAILABLE_SHORTCUT_KEYS = "123456789ABFIJKOPSXZ"

TextDirection = Literal["ltr", "rtl"]


@dataclass(frozen=True)
class LabelHint:
    """What a label's probability starts from before there is training data."""

    signals: tuple[str, ...] = ()  # of `SIGNALS`
    keywords: tuple[str, ...] = ()


@dataclass(frozen=True)
class Task:
    """Arrays identify a label by its index in `labels`. `script` is a Unicode script name.

    `keys` defaults to consecutive digits, and `direction` to the direction of `script`. `hints` is
    empty or has one entry for each label. It and the later fields come from a project's codebook,
    and are not serialised.
    """

    name: str
    labels: tuple[str, ...]
    flagged: tuple[str, ...]
    language: str = "ar"
    script: str = "Arabic"
    form: TextForm = TextForm.POST
    keys: tuple[str, ...] = ()
    direction: TextDirection | None = None
    hints: tuple[LabelHint, ...] = ()
    retired: tuple[str, ...] = ()  # labels that are neither offered nor predicted
    severities: tuple[int, ...] = field(default=(), compare=False)  # by label, for display

    def __post_init__(self) -> None:
        distinct_labels = {label.strip().casefold() for label in self.labels} - {""}
        if len(distinct_labels) < max(2, len(self.labels)):
            raise GhirbalError("A task needs two or more labels, each with a name of its own.")
        for label in self.flagged:
            self.get_label_index(label)
        if not 0 < len(set(self.flagged)) < len(self.labels):
            raise GhirbalError("Some of a task's labels must be flagged, but not all of them.")
        valid_keys = set(self.keys) & set(AVAILABLE_SHORTCUT_KEYS)
        key_count = len(valid_keys) + self.keys.count("")  # "" stands for a label with no key
        if self.keys and not key_count == len(self.keys) == len(self.labels):
            raise GhirbalError(
                "Each label needs a key of its own, out of these: {keys}.",
                keys=" ".join(AVAILABLE_SHORTCUT_KEYS),
            )

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Task:
        """Parse the output of `to_json`. Packs of format 1 may omit the last three keys."""
        return cls(
            fields["name"],
            tuple(fields["labels"]),
            tuple(fields["flagged"]),
            fields["language"],
            fields["script"],
            TextForm(fields.get("form", TextForm.POST)),
            tuple(fields.get("keys", ())),
            fields.get("direction"),
        )

    def get_label_index(self, label: str) -> int:
        if label not in self.labels:
            raise GhirbalError(
                "“{label}” is not one of the labels: {labels}.",
                label=label,
                labels=", ".join(self.labels),
            )
        return self.labels.index(label)

    @property
    def flagged_indices(self) -> list[int]:
        return [
            label_index for label_index, label in enumerate(self.labels) if label in self.flagged
        ]

    @property
    def active_labels(self) -> tuple[str, ...]:
        return tuple(label for label in self.labels if label not in self.retired)

    @property
    def is_right_to_left(self) -> bool:
        return self.direction == "rtl" if self.direction else self.script in RIGHT_TO_LEFT_SCRIPTS

    def normalise_input(self, model_input: str) -> str:
        """Return `model_input` normalised for this task's form and language."""
        return normalise_by_form(model_input, self.form, self.language)

    def has_same_preprocessing(self, other: Task) -> bool:
        """Return whether `other` has the same normaliser, script and form, so that
        models transfer.
        """
        has_same_normaliser = (self.language == PERSIAN) == (other.language == PERSIAN)
        return has_same_normaliser and (self.script, self.form) == (other.script, other.form)

    def to_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "labels": self.labels,
            "flagged": self.flagged,
            "language": self.language,
            "script": self.script,
            "form": self.form,
            "keys": self.keys,
            "direction": self.direction,
        }


HATE = Task("hate", ("normal", "hate"), ("hate",))
ABUSE = Task("abuse", ("normal", "abusive", "hate"), ("abusive", "hate"))
BUILT_IN_TASKS = {task.name: task for task in (HATE, ABUSE)}


def get_built_in_task(name: str) -> Task:
    if name not in BUILT_IN_TASKS:
        raise GhirbalError(
            "There is no task called “{name}”. The tasks are: {names}.",
            name=name,
            names=", ".join(BUILT_IN_TASKS),
        )
    return BUILT_IN_TASKS[name]
