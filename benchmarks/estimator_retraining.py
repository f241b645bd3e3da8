"""Measure the estimator with a model that was retrained on the labels outside the sample.

python benchmarks/estimator_retraining.py

Each run labels the check sample and other `osact5` dev rows: the riskiest, or a search that hits
half of the offensive ones. "untrained" uses the earlier scores, "fitted" the new version's own
scores of its training texts, and "held out" their cross-validated scores, as the product does.
"""

from collections import defaultdict

import corpora
import numpy as np
from loop_rows import load_simulation_corpus

from ghirbal_core.evaluation.learning_simulation import SimulationCorpus
from ghirbal_core.inference.scoring_model import load_pack_model
from ghirbal_models.active_learning.selection import create_empty_indices
from ghirbal_models.active_learning.strategies import CandidatePool
from ghirbal_models.active_learning.training_iteration import (
    VERIFIED_BATCH_ID,
    LabelledExamples,
    run_training_iteration,
)
from ghirbal_models.adaptation.learner import AdapterLearner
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

RUN_COUNT = 200
SAMPLE_SIZE = 200


def simulate_run(
    learner: AdapterLearner, data: SimulationCorpus, seed: int
) -> dict[str, tuple[float, bool]]:
    """Return the estimate over the truth, and whether the interval covers it, by kind of score."""
    rng, texts, is_positive = np.random.default_rng(seed), data.texts, data.labels > 0
    post_count, no_rows = len(is_positive), create_empty_indices()
    keys, risk = rng.integers(-(2**63), 2**63, post_count), learner.predict_risk(None, texts)
    sample_rows, rates = SamplingFrame.from_posts(keys, risk).draw_sample(SAMPLE_SIZE)
    is_known = rng.random(post_count) < np.where(is_positive, 0.5, 0.1)
    if seed % 2 and learner.head:
        is_known = risk > np.quantile(risk, 0.75)
    rows = np.setdiff1d(np.flatnonzero(is_known), sample_rows)
    is_known[sample_rows] = True
    batches = np.full(len(rows), VERIFIED_BATCH_ID)
    examples = LabelledExamples(texts.select_rows(rows), data.labels[rows], keys[rows], batches)
    pool = CandidatePool(texts.select_rows(no_rows), np.zeros(0))
    adapter = run_training_iteration(learner, None, examples, pool, no_rows).adapter
    fitted = held_out = learner.predict_risk(adapter, texts)
    if adapter and adapter.held_out_scores:
        held_out = adapter.held_out_scores.replace_scores(fitted, keys, [1])
    draws = [SampleDraw.from_rows(sample_rows, rates, keys[sample_rows])]
    probabilities, strata = compute_inclusion_probabilities(draws, is_known)[0], np.ones_like(keys)
    results = {}
    for name, scores in (("untrained", risk), ("fitted", fitted), ("held out", held_out)):
        population = SampledPopulation(
            assign_score_bins(scores), keys, is_known, probabilities, strata
        )
        total, truth = estimate_prevalence(population, is_positive).total, is_positive.sum()
        assert total
        results[name] = total.value / truth, total.low <= truth <= total.high
    return results


def main() -> None:
    model = load_pack_model(None, "hate")
    for is_cold in (False, True):
        learner = AdapterLearner(model.pack, model.task, cold_start=is_cold)
        data = load_simulation_corpus(model, learner, corpora.load_osact5().dev)
        results = defaultdict(list)
        for seed in range(RUN_COUNT):
            for name, result in simulate_run(learner, data, seed).items():
                results[name].append(result)
        for name, runs in results.items():
            ratio, coverage = np.mean(runs, axis=0)
            start = "cold" if is_cold else "starter"
            print(f"{start}, {name}: bias {ratio - 1:+.1%}, coverage {coverage:.1%}", flush=True)


if __name__ == "__main__":
    main()
