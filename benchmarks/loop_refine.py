"""How many flipped labels reach the top tenth of `refine`, and its estimate of their number.

    python benchmarks/loop_refine.py [peers]

One label in twenty of l-hsab, as two classes, is flipped at random. No model saw the true labels:
all rows are tested without the starter's supervised members, and the dev rows with them too.
"""

import sys
from collections import defaultdict

import corpora
import numpy as np
from loop_rows import SEEDS, load_simulation_corpus
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from ghirbal_core.inference.learner_inputs import compute_group_keys
from ghirbal_core.inference.scoring_model import load_pack_model
from ghirbal_core.review.label_issues import BREAK_EVEN_PROBABILITY
from ghirbal_models.adaptation.label_quality import (
    WeightedExamples,
    score_labels_by_cross_validation,
    score_labels_by_quarters,
)
from ghirbal_models.adaptation.learner import AdapterLearner


def score_with_cleanlab(examples: WeightedExamples) -> np.ndarray:
    from cleanlab.rank import get_label_quality_scores

    vectoriser = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    matrix = vectoriser.fit_transform(examples.texts.features.texts)
    baseline = LogisticRegression(C=10, solver="liblinear")
    pred_probs = cross_val_predict(baseline, matrix, examples.labels, method="predict_proba")
    return -get_label_quality_scores(examples.labels, pred_probs)


def print_figures(rows: corpora.CorpusRows, cold_start: bool, use_peers: bool) -> None:
    model = load_pack_model(None, "hate")
    learner = AdapterLearner(model.pack, model.task, cold_start=cold_start)
    data = load_simulation_corpus(model, learner, rows)
    data = data.select_rows(np.flatnonzero(~data.texts.in_pack_training))
    count, group_keys = len(data.labels), compute_group_keys(data.texts.features.texts)
    figures: dict[str, list[float]] = defaultdict(list)
    for seed in SEEDS:
        flip_mask = np.random.default_rng(seed).permutation(count) < count // 20
        examples = WeightedExamples(data.texts, data.labels ^ flip_mask, group_keys, np.ones(count))
        scores = score_labels_by_cross_validation(learner, examples)
        suspicions = {"held-out": scores.suspicion}
        if use_peers:
            suspicions["quarters"] = score_labels_by_quarters(learner, examples).suspicion
            suspicions["cleanlab"] = score_with_cleanlab(examples)
        for name, suspicion in suspicions.items():
            top_rows = np.argsort(-suspicion)[: count // 10]
            figures[f"{name}: % of flips in the top 10%"].append(
                100 * flip_mask[top_rows].sum() / flip_mask.sum()
            )
        read_mask = scores.error_probabilities > BREAK_EVEN_PROBABILITY
        figures["estimated wrong"].append(scores.error_probabilities.sum())
        figures["worth reading"].append(read_mask.sum())
        figures["estimated wrong in those"].append(scores.error_probabilities[read_mask].sum())
        figures["flips in those"].append(flip_mask[read_mask].sum())
    print(f"{count} labels, {count // 20} flipped, {'cold' if cold_start else 'with the starter'}")
    for name, values in figures.items():
        print(
            f"  {name:40} {np.mean(values):.1f} ({min(values):.1f}–{max(values):.1f})", flush=True
        )


def main() -> None:
    split, use_peers = corpora.load_l_hsab(), "peers" in sys.argv[1:]
    all_rows = corpora.CorpusRows(
        split.train.texts + split.dev.texts, split.train.labels + split.dev.labels
    )
    print_figures(all_rows, True, use_peers)
    print_figures(split.dev, False, use_peers)


if __name__ == "__main__":
    main()
