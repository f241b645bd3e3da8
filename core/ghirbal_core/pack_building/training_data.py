"""Selection of the labelled and unlabelled texts that a pack is trained on."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ghirbal_core.domain.rows import FileNotice, InputRow, RejectedLine
from ghirbal_models.normalise import compute_group_key, is_scorable
from ghirbal_models.task import Task
from ghirbal_models.training.examples import LabelledCorpus
from ghirbal_resources.messages import GhirbalError


@dataclass(frozen=True)
class TrainingData:
    """Normalised, deduplicated texts.

    `exclusion_counts` counts excluded labelled rows by reason.
    """

    corpus: LabelledCorpus
    unlabelled_texts: Sequence[str]
    classifier_training_texts: Sequence[str]
    exclusion_counts: Mapping[str, int]


def collect_rows(
    entries: Iterable[InputRow | RejectedLine | FileNotice],
    on_warning: Callable[[RejectedLine | FileNotice], None],
) -> list[InputRow]:
    rows = []
    for entry in entries:
        if isinstance(entry, InputRow):
            rows.append(entry)
        else:
            on_warning(entry)
    return rows


def build_training_data(
    task: Task,
    rows: Iterable[InputRow],
    excluded_texts: Iterable[str] = (),
    classifier_training_texts: Iterable[str] = (),
) -> TrainingData:
    """Build training data from `rows`, without `excluded_texts` or their near-duplicates.

    `classifier_training_texts` are excluded too, because a pretrained classifier is overconfident
    on them. A text with several labels takes the most frequent, and is excluded on a tie.
    """
    normalised_classifier_texts = [task.normalise_input(text) for text in classifier_training_texts]
    exclusion_reasons = {
        compute_group_key(text): "seen_by_classifier" for text in normalised_classifier_texts
    }
    exclusion_reasons |= {
        compute_group_key(task.normalise_input(text)): "kept_back" for text in excluded_texts
    }
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    unlabelled_texts: dict[str, None] = {}
    exclusion_counts = Counter[str]()
    for row in rows:
        text = task.normalise_input(row.model_input)
        reason = (
            exclusion_reasons.get(compute_group_key(text))
            if is_scorable(text, task.script)
            else "unreadable"
        )
        if row.label and reason:
            exclusion_counts[reason] += 1
        elif row.label:
            votes[text][row.label] += 1
        elif not reason:
            unlabelled_texts[text] = None
    if not votes and not exclusion_counts:
        raise GhirbalError("No text has a label, so there is nothing to build a pack from.")
    label_indices = {}
    for text, counts in votes.items():
        (label, top_count), *other_counts = counts.most_common()
        if other_counts and other_counts[0][1] == top_count:
            exclusion_counts["conflicting"] += counts.total()
        else:
            label_indices[text] = task.get_label_index(label)
    _require_usable_texts(task, len(label_indices), exclusion_counts)
    corpus = LabelledCorpus(
        "labelled",
        task,
        list(label_indices),
        np.array(list(label_indices.values()), dtype=np.int64),
    )
    return TrainingData(
        corpus,
        [text for text in unlabelled_texts if text not in votes],
        normalised_classifier_texts,
        exclusion_counts,
    )


def _require_usable_texts(task: Task, retained_count: int, exclusion_counts: Counter[str]) -> None:
    if exclusion_counts["unreadable"] > retained_count:
        raise GhirbalError(
            "Most of these texts are not in the task's script, {script}. "
            "Another language needs labels of its own: add --labels.",
            script=task.script,
        )
    if exclusion_counts["seen_by_classifier"] and not retained_count:
        raise GhirbalError(
            "The classifier was trained on all of these texts. "
            "Give labelled ones that it has not seen."
        )
