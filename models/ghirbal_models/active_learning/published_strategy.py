"""The query strategy of M. AbdelHamid's thesis (HIAST, 2023), with its parameter names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ghirbal_models.active_learning.selection import (
    QueryCandidates,
    QuerySelection,
    select_representatives,
)
from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray
from ghirbal_resources.messages import GhirbalError

# Each function reduces (n, DRAW_COUNT) risks to (n,).
REDUCTIONS: Mapping[str, Callable[[FloatArray], FloatArray]] = {
    "mean": lambda risks: risks.mean(axis=1),
    "vote": lambda risks: (risks >= 0.5).mean(axis=1),
    "median": lambda risks: np.median(risks, axis=1),
    "max": lambda risks: risks.max(axis=1),
    "min": lambda risks: risks.min(axis=1),
}


def split_by_balance(total: int, balance: float) -> tuple[int, int]:
    """Split `total` into two counts: equal at `balance` 0, and all in the first at `balance` 1."""
    first_count = round(total * (1 + balance) / 2)
    return first_count, total - first_count


def limit_to_balance(first_count: int, second_count: int, balance: float) -> tuple[int, int]:
    """Reduce whichever count is too large for `balance`. A count of 0 imposes no limit."""
    fractions = ((1 + balance) / 2, (1 - balance) / 2)
    limits = [
        size / fraction
        for size, fraction in zip((first_count, second_count), fractions, strict=True)
        if fraction
    ]
    target_counts = split_by_balance(int(min(filter(None, limits), default=0)), balance)
    return min(first_count, target_counts[0]), min(second_count, target_counts[1])


@dataclass(frozen=True)
class PublishedStrategy:
    """Queries the texts with the widest posterior spread, and pseudo-labels the most confident."""

    beta: int = 1000  # the batch size
    nu: float = 0.5  # the minimum spread of an informative text
    t0: float = 0.1  # a representative text has every draw below t0, or every draw above t1
    t1: float = 0.9
    n: float = 0.0  # from -1 to 1: positive favours flagged texts within each set
    u: float = 0.0  # from -1 to 1: positive favours representative texts over informative ones
    reduction: str = "mean"
    omega: float = 0.5  # the decision threshold on the reduced probability
    undecided: bool = True  # leave a text undecided where neither side reaches omega
    uses_shortlist = False

    def __post_init__(self) -> None:
        in_range = (
            self.beta >= 1
            and 0 <= self.t0 <= self.t1 <= 1
            and 0 <= self.nu <= 1
            and 0 <= self.omega <= 1
            and -1 <= self.n <= 1
            and -1 <= self.u < 1
        )
        if not in_range or self.reduction not in REDUCTIONS:
            raise GhirbalError(
                "The published rule needs beta ≥ 1; nu, omega and t0 ≤ t1 from 0 to 1; n from -1 "
                "to 1; u from -1 to below 1; and a reduction among: {names}.",
                names=", ".join(REDUCTIONS),
            )

    @property
    def batch_size(self) -> int:
        return self.beta

    def classify_risks(self, risks: FloatArray) -> tuple[BoolArray, BoolArray]:
        """Return masks of the flagged and of the undecided texts, from (n, DRAW_COUNT) `risks`."""
        risk = REDUCTIONS[self.reduction](risks)
        is_flagged = risk >= self.omega
        return is_flagged, ~is_flagged & (1 - risk < self.omega) & self.undecided

    def select_queries(
        self, candidates: QueryCandidates, count: int, rng: np.random.Generator
    ) -> QuerySelection:
        risks = candidates.risks
        is_flagged, is_undecided = self.classify_risks(risks)
        spread = np.ptp(risks, axis=1)
        rows_by_spread = np.argsort(-spread, kind="stable")
        informative_rows = rows_by_spread[((spread >= self.nu) | is_undecided)[rows_by_spread]]
        if not len(informative_rows):  # otherwise no text would ever be queried again
            informative_rows = rows_by_spread[:count]
        is_high_risk, is_low_risk = risks.min(axis=1) > self.t1, risks.max(axis=1) < self.t0
        log_product = np.log(np.where(is_high_risk[:, None], risks, 1 - risks).clip(1e-9)).sum(
            axis=1
        )
        rows_by_confidence = np.argsort(-log_product, kind="stable")
        confident_rows = rows_by_confidence[
            (is_high_risk | is_low_risk)[rows_by_confidence]
            & ~np.isin(rows_by_confidence, informative_rows)
        ]
        query_rows = self._balance_rows(candidates, informative_rows, is_flagged, rng)[:count]
        pseudo_label_rows = self._balance_rows(candidates, confident_rows, is_high_risk, rng)
        pseudo_label_count, query_count = limit_to_balance(
            len(pseudo_label_rows), len(query_rows), self.u
        )
        # Query at least one text, whatever the balance.
        query_rows = query_rows[:query_count] if query_count else informative_rows[:1]
        return QuerySelection(query_rows, pseudo_label_rows[:pseudo_label_count])

    def _balance_rows(
        self,
        candidates: QueryCandidates,
        rows: IntArray,
        is_flagged: BoolArray,
        rng: np.random.Generator,
    ) -> IntArray:
        """Subsample `rows` to the class balance `n`, interleaved so that every prefix has that
        balance.
        """
        rows_by_class = rows[is_flagged[rows]], rows[~is_flagged[rows]]
        sizes = limit_to_balance(len(rows_by_class[0]), len(rows_by_class[1]), self.n)
        selected_rows = [
            select_representatives(candidates.vectors, class_rows, size, rng)
            for class_rows, size in zip(rows_by_class, sizes, strict=True)
        ]
        sort_keys = np.concatenate(
            [
                (np.arange(len(class_rows)) + 0.5) / max(1, len(class_rows))
                for class_rows in selected_rows
            ]
        )
        selected: IntArray = np.concatenate(selected_rows)[np.argsort(sort_keys, kind="stable")]
        return selected

    def to_settings(self) -> dict[str, object]:
        """Return the values under their `--strategy` setting names, in field order."""
        return {
            "beta": self.beta,
            "nu": self.nu,
            "t0": self.t0,
            "t1": self.t1,
            "n": self.n,
            "u": self.u,
            "reduction": self.reduction,
            "omega": self.omega,
            "undecided": self.undecided,
        }
