"""Chance-corrected inter-annotator agreement. Each function returns None if it is undefined."""

from collections import Counter
from collections.abc import Iterable, Sequence


def compute_cohen_kappa(pairs: Sequence[tuple[str, str]]) -> float | None:
    """Return kappa for `pairs` of two reviewers' labels of the same items (Cohen, 1960)."""
    first_counts, second_counts = (
        Counter(first_label for first_label, _ in pairs),
        Counter(second_label for _, second_label in pairs),
    )
    expected_agreement = sum(count * second_counts[label] for label, count in first_counts.items())
    observed_agreement = len(pairs) * sum(
        first_label == second_label for first_label, second_label in pairs
    )
    denominator = len(pairs) ** 2 - expected_agreement
    return (observed_agreement - expected_agreement) / denominator if denominator else None


def compute_krippendorff_alpha(units: Iterable[Sequence[str]]) -> float | None:
    """Return nominal alpha for `units`, each the labels of one item (Krippendorff, 2011)."""
    label_counts: Counter[str] = Counter()
    observed_disagreement = 0.0
    for labels in units:
        if len(labels) > 1:
            label_counts.update(labels)
            observed_disagreement += _count_disagreeing_pairs(Counter(labels)) / (len(labels) - 1)
    expected_disagreement = _count_disagreeing_pairs(label_counts)
    return (
        1 - (label_counts.total() - 1) * observed_disagreement / expected_disagreement
        if expected_disagreement
        else None
    )


def _count_disagreeing_pairs(counts: Counter[str]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())
