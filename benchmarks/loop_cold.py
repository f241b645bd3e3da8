"""Cold-start learning curves for each Ghirbal strategy, and for small-text's over a word SVM.

python benchmarks/loop_cold.py [lhs] [l-hsab] [osact4] [STRATEGY...]

Naming strategies runs only those, without small-text.

Both start from 5 flagged and 45 other random labels. The metric is macro-F1 on the dev rows,
averaged over five seeds.
"""

import sys
import warnings

import corpora
import numpy as np
from loop_rows import SEEDS, load_simulation_corpus
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score

from ghirbal_core.evaluation.learning_simulation import SimulationCorpus, evaluate_step
from ghirbal_core.inference.scoring_model import load_pack_model
from ghirbal_models.active_learning.simulation import simulate_active_learning
from ghirbal_models.active_learning.strategies import STRATEGIES
from ghirbal_models.adaptation.learner import AdapterLearner

BUDGET, BASELINE_BUDGET, BASELINE_BATCH_SIZE = 300, 1350, 50
REPORTED_LABEL_COUNTS = (50, 100, 200, 300)
# With two classes, BreakingTies and PredictionEntropy query the same texts as LeastConfidence.
BASELINE_STRATEGIES = ("RandomSampling", "LeastConfidence")


def compute_ghirbal_curve(
    learner: AdapterLearner, pool: SimulationCorpus, dev: SimulationCorpus, name: str, seed: int
) -> np.ndarray:
    """Return the macro-F1 of the latest version, indexed by label count."""
    curve = np.zeros(BUDGET + 1)
    for step in simulate_active_learning(
        learner, pool.texts, pool.labels, BUDGET, STRATEGIES[name], seed
    ):
        curve[step.label_count :] = evaluate_step(learner, step, dev).macro_f1
    return curve


def compute_baseline_curve(
    pool: SimulationCorpus, dev: SimulationCorpus, strategy: str, seed: int
) -> np.ndarray:
    import small_text

    np.random.seed(seed)  # small-text draws from the global generator
    vectoriser = TfidfVectorizer(sublinear_tf=True)
    matrix = vectoriser.fit_transform(pool.texts.features.texts)
    test_set = small_text.SklearnDataset(vectoriser.transform(dev.texts.features.texts), dev.labels)
    svm = small_text.SklearnClassifierFactory(small_text.ConfidenceEnhancedLinearSVC(), 2)
    learner = small_text.PoolBasedActiveLearner(
        svm, getattr(small_text, strategy)(), small_text.SklearnDataset(matrix, pool.labels)
    )
    indices_by_label = [
        np.random.permutation(np.flatnonzero(pool.labels == label)) for label in (1, 0)
    ]
    initial_indices = np.concatenate([indices_by_label[0][:5], indices_by_label[1][:45]])
    learner.initialize_data(initial_indices, pool.labels[initial_indices])
    curve = np.zeros(BASELINE_BUDGET + 1)
    for label_count in range(len(initial_indices), BASELINE_BUDGET + 1, BASELINE_BATCH_SIZE):
        if label_count > len(initial_indices):
            learner.update(pool.labels[learner.query(BASELINE_BATCH_SIZE)])
        curve[label_count:] = f1_score(
            dev.labels, learner.classifier.predict(test_set), average="macro"
        )
    return curve


def print_curve(name: str, curve: np.ndarray, note: str) -> None:
    print(
        f"  {name:32}",
        *(f"{curve[label_count]:.3f}" for label_count in REPORTED_LABEL_COUNTS),
        note,
        flush=True,
    )


def main() -> None:
    warnings.simplefilter("ignore")
    model = load_pack_model(None, "hate")
    learner = AdapterLearner(model.pack, model.task, cold_start=True)
    strategies = [argument for argument in sys.argv[1:] if argument in STRATEGIES]
    corpus_names = [argument for argument in sys.argv[1:] if argument not in STRATEGIES]
    for name in corpus_names or ("lhs", "l-hsab", "osact4"):
        split = corpora.LABELLED_CORPORA[name]()
        pool, dev = (
            load_simulation_corpus(model, learner, rows) for rows in (split.train, split.dev)
        )
        print(f"{name:34}", *(f"{label_count:5}" for label_count in REPORTED_LABEL_COUNTS))
        target = 0.0
        for baseline in () if strategies else BASELINE_STRATEGIES:
            curve = np.mean(
                [compute_baseline_curve(pool, dev, baseline, seed) for seed in SEEDS], axis=0
            )
            print_curve(
                f"small-text {baseline}",
                curve,
                f" ends at {curve[-1]:.3f}, first reached at {np.argmax(curve >= curve[-1])}",
            )
            target = max(target, curve[-1])
        for strategy in strategies or STRATEGIES:
            curve = np.mean(
                [
                    compute_ghirbal_curve(learner, pool, dev, strategy, seed_value)
                    for seed_value in SEEDS
                ],
                axis=0,
            )
            label_counts = np.flatnonzero(curve >= target)
            print_curve(
                strategy,
                curve,
                f" reaches {target:.3f} at {label_counts[0]}"
                if target and len(label_counts)
                else "",
            )


if __name__ == "__main__":
    main()
