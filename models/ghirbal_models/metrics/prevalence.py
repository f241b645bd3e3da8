"""The estimator of prevalence and recall.

It estimates the number of positive posts as the sum of the model's recalibrated scores plus the
weighted residuals of a random sample: the difference estimator of survey sampling, which is also
prediction-powered inference (Angelopoulos et al., 2023). The model affects only the interval's
width. Labels outside the sample are never extrapolated, so the order in which they arrive is
irrelevant; they bound the total, and replace the estimate in score bins that are almost all read.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from ghirbal_models.metrics.intervals import Z_95, ConfidenceInterval
from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray

MIN_SAMPLE_SIZE = 30  # distinct texts
UNSAMPLED_STRATUM = 0

_MIN_EFFECTIVE_SAMPLE_SIZE = 12
_MAX_UNSAMPLED_SHARE = 0.05
_BIN_EDGES = np.arange(-8, 5.1, 0.5)  # in log odds; one more bin holds the unscored posts
_BIN_CENTRES = np.append(_BIN_EDGES - 0.25, _BIN_EDGES[-1] + 0.25)
_BIN_COUNT = len(_BIN_CENTRES) + 1
# Recalibration adds an offset and a slope to the scores' log odds, and an offset for unscored
# posts.
_PRIOR_LOG_ODDS = np.append(_BIN_CENTRES, math.log(0.1 / 0.9))
_DESIGN_MATRIX = np.block([[np.ones((_BIN_COUNT - 1, 1)), _BIN_CENTRES[:, None] + 1], [0, 0]])
_DESIGN_MATRIX = np.column_stack([_DESIGN_MATRIX, np.arange(_BIN_COUNT) == _BIN_COUNT - 1])
_PRIOR_PRECISION = np.array([2.0, 0.3, 2.0]) ** -2
_SKEW_FACTOR = (
    0.7  # 1 would be Wilson's interval, whose lower bound is too high for a few positives
)
_UNSEEN_COUNT = 2.8  # the upper bound on the expected count of a kind that the sample lacks
_GAP_LOG_ODDS = 2.0  # how far the odds of sampled posts with no label may be from the model's


def _to_probabilities(log_odds: FloatArray) -> FloatArray:
    """Like SciPy's `expit`. The window runs this module, and importing SciPy takes 50 MB."""
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


def assign_score_bins(scores: FloatArray) -> IntArray:
    """Return the bin of each probability in `scores`; NaN has a bin of its own."""
    edges = np.append(_to_probabilities(_BIN_EDGES), np.inf).astype(scores.dtype)
    bins = np.full(len(scores), len(edges), dtype=np.int8)
    for edge in edges:  # several times as fast as `searchsorted`
        bins -= (scores <= edge).view(np.int8)
    return bins


@dataclass(frozen=True)
class SampledPopulation:
    """One value per post."""

    score_bins: IntArray
    group_keys: IntArray
    is_known: BoolArray  # it has a label that counts as an answer
    inclusion_probabilities: FloatArray  # 0 outside the random sample
    # Equal among posts that were sampled together; `UNSAMPLED_STRATUM` if none of those is
    # answered.
    strata: IntArray

    def select_rows(self, rows: IntArray) -> SampledPopulation:
        return SampledPopulation(
            self.score_bins[rows],
            self.group_keys[rows],
            self.is_known[rows],
            self.inclusion_probabilities[rows],
            self.strata[rows],
        )


@dataclass(frozen=True)
class SamplingError:
    """The uncertainty of a total that is due to sampling, in posts."""

    variance: float = 0.0
    skew: float = 0.0  # third cumulant divided by the variance
    weight: float = 0.0  # unsampled posts per sampled post, among those likely to be negative

    @property
    def margins(self) -> tuple[float, float]:
        """The distances to the lower and upper bounds.

        As in Wilson's interval, each uses the variance that would hold at that bound. The upper
        bound also allows for a kind of positive that neither the model nor the sample has met.
        """

        def solve_margin(variance_slope: float) -> float:
            half_shift = Z_95**2 * variance_slope / 2
            return half_shift + math.sqrt(half_shift**2 + Z_95**2 * self.variance)

        return (
            solve_margin(-self.skew * (_SKEW_FACTOR if self.skew < 0 else _SKEW_FACTOR / 2)),
            math.hypot(
                solve_margin(_SKEW_FACTOR / 2 * max(self.skew, 0)), _UNSEEN_COUNT * self.weight
            ),
        )

    def scale_sample(self, factor: float) -> SamplingError:
        """Return the error expected from a sample `factor` times as large."""
        ratio = max((self.weight + 1) / factor - 1, 0) / max(self.weight, 1e-9)
        return SamplingError(self.variance * ratio, self.skew * ratio, self.weight * ratio)


@dataclass(frozen=True)
class PrevalenceEstimate:
    """Counts are of posts, copies included. `total` is None if there is too little to tell."""

    post_count: int
    found_count: int  # known positives
    unread_count: int = 0
    unsampled_count: int = 0  # unread posts that the sample does not represent
    sample_size: int = 0  # distinct texts
    total: ConfidenceInterval | None = None  # of positives, found or not
    sampling_error: SamplingError = SamplingError()

    @property
    def prevalence(self) -> ConfidenceInterval | None:
        if (total := self.total) is None:
            return None
        count = self.post_count
        return ConfidenceInterval(total.value / count, total.low / count, total.high / count)

    @property
    def recall(self) -> ConfidenceInterval | None:
        """The fraction of the positives that has been found; 1 if there are none."""
        if (total := self.total) is None:
            return None
        low, high = (self.found_count / count if count else 1 for count in (total.high, total.low))
        return ConfidenceInterval(self.found_count / total.value if total.value else low, low, high)

    def limit_to(self, superset: PrevalenceEstimate) -> PrevalenceEstimate:
        """Return this estimate with a point value no higher than that of `superset`."""
        if self.total is None or superset.total is None:
            return self
        value = max(min(self.total.value, superset.total.value), self.found_count)
        return replace(
            self, total=ConfidenceInterval(value, min(self.total.low, value), self.total.high)
        )

    def meets_recall_goal(self, goal: float) -> bool:
        """Return whether the lower bound of recall reaches `goal`, with no post unsampled."""
        return self.recall is not None and self.recall.low >= goal and not self.unsampled_count

    def compute_needed_sample_size(self, goal: float) -> int | None:
        """Return the sample size at which recall's lower bound would reach `goal` if the estimate
        held, or None if no size would do.
        """
        if self.total is None or not self.found_count:
            return None
        other_uncertainty = self.total.high - self.sampling_error.margins[1]
        allowed_margin = self.found_count / goal - max(other_uncertainty, self.total.value)
        for factor in 1.25 ** np.arange(1, 32):
            if self.sampling_error.scale_sample(factor).margins[1] <= allowed_margin:
                return math.ceil(max(self.sample_size, 1) * factor)
        return None


def estimate_prevalence(
    population: SampledPopulation, is_positive: BoolArray
) -> PrevalenceEstimate:
    """Estimate the number of positive posts. `is_positive` is ignored where it is not known."""
    bins, strata, is_known = population.score_bins, population.strata, population.is_known
    is_positive = is_positive & is_known
    post_count, found_count = len(bins), int(np.count_nonzero(is_positive))
    if is_known.all():
        exact_total = ConfidenceInterval(found_count, found_count, found_count)
        return PrevalenceEstimate(
            post_count, found_count, total=exact_total if post_count else None
        )
    # By stratum, bin and state: unread, negative, positive.
    counts = np.bincount(
        (strata.astype(np.int64) * _BIN_COUNT + bins) * 3 + is_known + is_positive,
        minlength=(int(strata.max()) + 1) * _BIN_COUNT * 3,
    ).reshape(-1, _BIN_COUNT, 3)
    unread_counts = counts[..., 0]
    unread_count, unsampled_count = int(unread_counts.sum()), unread_counts[UNSAMPLED_STRATUM].sum()

    sample_rows = np.flatnonzero(population.inclusion_probabilities)
    sample, is_sample_positive = population.select_rows(sample_rows), is_positive[sample_rows]
    text_rows = np.unique(sample.group_keys, return_index=True)[1]
    text_rows = text_rows[sample.is_known[text_rows]]
    rates = _fit_bin_rates(sample.score_bins[text_rows], is_sample_positive[text_rows])

    # Estimated cells take their total from the sample. In the others each unread post may be
    # either.
    is_estimated_stratum = unread_counts.any(axis=1)
    is_estimated_stratum[UNSAMPLED_STRATUM] = False
    is_estimated = is_estimated_stratum[:, None] & _select_estimated_bins(
        counts[is_estimated_stratum].sum(axis=0), rates, sample
    )
    # Refit without the other bins, where the rate of one label among several levels off.
    fitted_rows = text_rows[is_estimated.any(axis=0)[sample.score_bins[text_rows]]]
    refitted_rates = _fit_bin_rates(sample.score_bins[fitted_rows], is_sample_positive[fitted_rows])
    rates = np.where(is_estimated.any(axis=0), refitted_rates, rates)
    cell_sizes = counts.sum(axis=2) * is_estimated
    bounded_counts = (unread_counts * ~is_estimated).sum(axis=0)
    rows = np.flatnonzero(is_estimated[sample.strata, sample.score_bins])
    sample, is_sample_positive = sample.select_rows(rows), is_sample_positive[rows]
    predictions, weights = rates[sample.score_bins], 1 / sample.inclusion_probabilities
    residuals = np.where(sample.is_known, is_sample_positive - predictions, 0)
    value = (
        counts[..., 2][~is_estimated].sum()
        + (bounded_counts + cell_sizes.sum(axis=0)) @ rates
        + weights @ residuals
    )
    error = _compute_sampling_error(sample, residuals, cell_sizes, rates)
    gap_weights, log_odds = weights * ~sample.is_known, np.log(predictions / (1 - predictions))
    gap_low, gap_high = (
        gap_weights @ np.abs(_to_probabilities(log_odds + shift) - predictions)
        for shift in (-_GAP_LOG_ODDS, _GAP_LOG_ODDS)
    )
    max_total = found_count + unread_count
    low = min(value, max_total) - error.margins[0] - gap_low - bounded_counts @ rates
    high = max(value, found_count) + error.margins[1] + gap_high + bounded_counts @ (1 - rates)
    value = min(_compute_truncated_median(value, error.variance, found_count), high)
    total = ConfidenceInterval(*np.clip([value, low, high], found_count, max_total).tolist())
    is_sufficient = unread_count <= _MAX_UNSAMPLED_SHARE * post_count or (
        len(text_rows) >= MIN_SAMPLE_SIZE
        and error.weight * _MIN_EFFECTIVE_SAMPLE_SIZE <= post_count
        and unsampled_count <= _MAX_UNSAMPLED_SHARE * post_count
    )
    return PrevalenceEstimate(
        post_count,
        found_count,
        unread_count,
        int(unsampled_count),
        len(text_rows),
        total if is_sufficient else None,
        error,
    )


def reconcile_estimates(
    whole: PrevalenceEstimate, parts: Sequence[PrevalenceEstimate]
) -> list[PrevalenceEstimate]:
    """Return `parts`, whose positives partition those of `whole`, with the missed counts scaled so
    that their totals sum to its total. No bound of a part exceeds the same bound of `whole`.
    """
    totals = [part.total for part in parts if part.total]
    if whole.total is None or len(totals) < len(parts):
        return [replace(part, total=None) for part in parts]
    found_counts = np.array([part.found_count for part in parts])
    missed_counts = np.array([total.value for total in totals]) - found_counts + 1e-9
    missed_counts *= (whole.total.value - whole.found_count) / missed_counts.sum()
    return [
        replace(
            part,
            total=ConfidenceInterval(
                value,
                min(total.low, value, whole.total.low),
                max(min(total.high, whole.total.high), value),
            ),
        )
        for part, total, value in zip(
            parts, totals, (found_counts + missed_counts).tolist(), strict=True
        )
    ]


def _compute_truncated_median(mean: float, variance: float, minimum: float) -> float:
    """Return the median of a normal distribution above `minimum`.

    Clipping `mean` instead would claim a recall of 100% whenever the sample errs low.
    """
    deviation = math.sqrt(variance) + 1e-9
    mean = max(mean, minimum - 6 * deviation)
    normal = NormalDist()
    return float(mean - deviation * normal.inv_cdf(normal.cdf((mean - minimum) / deviation) / 2))


def _fit_bin_rates(bins: IntArray, is_positive: BoolArray) -> FloatArray:
    """Return each bin's rate of positives, by a ridge logistic regression on the sample."""
    sizes, positive_counts = (
        np.bincount(bins, weights, minlength=_BIN_COUNT) for weights in (None, is_positive)
    )
    coefficients = np.zeros(len(_PRIOR_PRECISION))
    for _ in range(50):
        rates = _to_probabilities(_PRIOR_LOG_ODDS + _DESIGN_MATRIX @ coefficients)
        gradient = (sizes * rates - positive_counts) @ _DESIGN_MATRIX
        hessian = _DESIGN_MATRIX.T * (sizes * rates * (1 - rates)) @ _DESIGN_MATRIX
        step = np.linalg.solve(
            hessian + np.diag(_PRIOR_PRECISION), gradient + _PRIOR_PRECISION * coefficients
        )
        if (largest_change := np.abs(_DESIGN_MATRIX @ step).max()) < 0.01:
            break
        coefficients -= step / max(1, largest_change / 2)  # a full Newton step can diverge
    return np.asarray(np.clip(rates, 1e-6, 1 - 1e-6))


def _select_estimated_bins(
    counts: IntArray, rates: FloatArray, sample: SampledPopulation
) -> BoolArray:
    """Return a mask of the bins to estimate from the sample, given their (bins, states) `counts`.

    Leaving a bin out removes its sampling variance but widens the interval by its unread posts.
    """
    sizes, unread_counts = counts.sum(axis=1), counts[:, 0]
    mean_weight = max(sizes.sum() / (len(sample.score_bins) + 1) - 1, 0)
    variances = sizes * rates * (1 - rates) * mean_weight
    order = np.argsort(unread_counts / (variances + 1e-9))
    remaining_variances = np.append(variances[order][::-1].cumsum()[::-1], 0)
    widths = 2 * Z_95 * np.sqrt(remaining_variances + mean_weight**2)
    widths[1:] += unread_counts[order].cumsum()
    is_estimated = unread_counts > 0
    is_estimated[order[: widths.argmin()]] = False
    return np.asarray(is_estimated)


def _compute_sampling_error(
    sample: SampledPopulation, residuals: FloatArray, cell_sizes: IntArray, bin_rates: FloatArray
) -> SamplingError:
    """Return the error of the weighted sum of `residuals`. Each distinct text is one cluster.

    `cell_sizes` (strata, bins) are the numbers of posts that the sample represents.
    """
    _, rows, text_indices = np.unique(sample.group_keys, return_index=True, return_inverse=True)
    weights = 1 / sample.inclusion_probabilities
    text_weights, errors = (
        np.bincount(text_indices, values) for values in (weights, weights * residuals)
    )
    corrections, rates = (
        1 - sample.inclusion_probabilities[rows],
        bin_rates[sample.score_bins[rows]],
    )
    # Observed residuals miss what a small sample has not met; the model's miss its blind spots.
    expected_variances = corrections * text_weights**2 * rates * (1 - rates)
    observed_variances = corrections * errors**2 * (len(rows) + 2) / max(len(rows), 1)
    variances, slopes = (
        (observed_variances, errors)
        if observed_variances.sum() > expected_variances.sum()
        else (expected_variances, text_weights * (1 - 2 * rates))
    )
    negative_weights = text_weights * (1 - rates)
    observed_weight = (
        negative_weights @ (corrections * text_weights) / max(negative_weights.sum(), 1e-9)
    )
    # A stratum with few sampled posts has large weights, which the sample itself cannot show. Its
    # variance is at least that of Neyman allocation.
    sizes = cell_sizes.sum(axis=1)
    sample_sizes = np.bincount(sample.strata, minlength=len(sizes))
    stratum_weights = (sizes - sample_sizes) / (sample_sizes + 1)
    deviation_sums = cell_sizes @ np.sqrt(bin_rates * (1 - bin_rates))
    min_variance = stratum_weights @ (deviation_sums**2 / np.maximum(sizes, 1))
    variance = float(max(variances.sum(), min_variance))
    return SamplingError(
        variance,
        float(variances @ (corrections * slopes)) / max(variance, 1e-9),
        float(max(observed_weight, stratum_weights @ sizes / max(sizes.sum(), 1))),
    )
