"""Compare the prevalence interval with that of a simple random sample twice as large.

python benchmarks/estimator_width.py

The posts are the `osact5` dev rows, scored by the starter. Only the check sample is labelled. In
"x10" each row stands for ten posts, so that neither sample is a large part of the population. The
simple random sample's interval is Wilson's, with and without the finite population correction.
"""

import corpora
import numpy as np

from ghirbal_core.inference.scoring_model import load_pack_model
from ghirbal_models.metrics.intervals import compute_wilson_interval
from ghirbal_models.metrics.prevalence import (
    SampledPopulation,
    assign_score_bins,
    estimate_prevalence,
)
from ghirbal_models.metrics.sample_design import (
    SampleDraw,
    SamplingFrame,
    compute_inclusion_probabilities,
)
from ghirbal_models.utils.scores import BoolArray, FloatArray

RUN_COUNT = 200


def measure_widths(
    risk: FloatArray, scores: FloatArray, is_positive: BoolArray, sample_size: int
) -> str:
    rng, post_count, results = np.random.default_rng(0), len(risk), []
    bins, strata = assign_score_bins(scores), np.ones(post_count, dtype=int)
    for _ in range(RUN_COUNT):
        keys = rng.integers(-(2**63), 2**63, post_count)
        rows, rates = SamplingFrame.from_posts(keys, risk).draw_sample(sample_size)
        is_known = np.isin(np.arange(post_count), rows)
        draws = [SampleDraw.from_rows(rows, rates, keys[rows])]
        probabilities = compute_inclusion_probabilities(draws, is_known)[0]
        population = SampledPopulation(bins, keys, is_known, probabilities, strata)
        interval = estimate_prevalence(population, is_positive).prevalence
        assert interval
        count = rng.choice(is_positive, 2 * sample_size, replace=False).sum()
        low, high = compute_wilson_interval(count, np.array(2 * sample_size))
        is_covered = interval.low <= is_positive.mean() <= interval.high
        results.append((interval.high - interval.low, high - low, is_covered))
    width, random_width, coverage = np.mean(results, axis=0)
    corrected_width = random_width * np.sqrt(1 - 2 * sample_size / post_count)
    return (
        f"{sample_size} labels: width {width:.1%}, coverage {coverage:.1%}; "
        f"{2 * sample_size} random labels: {random_width:.1%} ({corrected_width:.1%} corrected)"
    )


def print_widths(risk: FloatArray, hate_scores: FloatArray, labels: list[str]) -> None:
    targets = {
        "offensive": (risk, np.array(labels) != "normal"),
        "hate alone": (hate_scores, np.array(labels) == "hate"),
    }
    for name, (scores, is_positive) in targets.items():
        for copy_count, sample_size in ((1, 100), (1, 200), (10, 200), (10, 450)):
            arrays = (np.repeat(values, copy_count) for values in (risk, scores, is_positive))
            print(
                f"{name} ({is_positive.mean():.1%}), x{copy_count},",
                measure_widths(*arrays, sample_size),
            )


def main() -> None:
    rows, model = corpora.load_osact5().dev, load_pack_model(None, "abuse")
    scores = model.score_texts(rows.texts)
    hate_scores = scores.probabilities[:, model.task.get_label_index("hate")]
    print_widths(scores.risk, hate_scores, rows.labels)


if __name__ == "__main__":
    main()
