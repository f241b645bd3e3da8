"""Retraining in real projects.

    python benchmarks/loop_projects.py [harm] [wrong] [word] [kazakh] [new-data]

`new-data` uses omcd, which the starter has never seen.
"""

import csv
import sys

import corpora
import numpy as np
from loop_rows import (
    SEEDS,
    flip_labels,
    import_corpus_rows,
    load_simulation_corpus,
    open_temporary_project,
    select_rows,
)
from sklearn.metrics import average_precision_score, f1_score

from ghirbal_core.domain.custom_task import TaskOptions, build_custom_task
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.evaluation.learning_simulation import evaluate_step, run_simulation
from ghirbal_core.inference.scoring_model import ScoringModel, load_pack_model
from ghirbal_core.retraining import orchestration
from ghirbal_core.review import label_issues
from ghirbal_models.active_learning.selection import create_empty_indices
from ghirbal_models.active_learning.simulation import SimulationStep
from ghirbal_models.active_learning.strategies import DEFAULT_STRATEGY, STRATEGIES
from ghirbal_models.adaptation.learner import AdapterLearner
from ghirbal_models.normalise import normalise

SYNTHETIC_WORDS = ("زنقلوط", "خربوشي", "فرطاس", "دعبلوك", "شنتوري")


def shuffle_rows(rows: corpora.CorpusRows, seed: int) -> corpora.CorpusRows:
    return select_rows(rows, np.random.default_rng(seed).permutation(len(rows)))


def predict_labels(model: ScoringModel, texts: list[str]) -> np.ndarray:
    label_indices = model.score_batch([normalise(text) for text in texts]).predicted
    return np.array([*model.task.labels, "unscored"])[label_indices]


def benchmark_regression() -> None:
    """The change in AP on the other lhs dev rows, after retraining on some of them."""
    dev, starter = corpora.load_lhs().dev, load_pack_model(None, "hate")
    learner = AdapterLearner(starter.pack, starter.task)
    dev_corpus = load_simulation_corpus(starter, learner, dev)
    texts, label_names = (
        dev_corpus.texts.features.texts,
        np.array(starter.task.labels)[dev_corpus.labels],
    )
    risk_before = learner.predict_risk(None, dev_corpus.texts)
    for count in (20, 200, 1000):
        changes = []
        for seed in SEEDS:
            train_indices, test_indices = np.split(
                np.random.default_rng(seed).permutation(len(texts)), [count]
            )
            with open_temporary_project(
                select_rows(corpora.CorpusRows(list(texts), label_names.tolist()), train_indices)
            ) as project:
                orchestration.retrain_model(project)
                risk_after = (
                    project.get_model().scorer.score_features(dev_corpus.texts.features).risk
                )
            old_precision, new_precision = (
                average_precision_score(dev_corpus.labels[test_indices], risk[test_indices])
                for risk in (risk_before, risk_after)
            )
            changes.append(new_precision - old_precision)
        print(f"  {count} labels: {np.mean(changes):+.3f}, at worst {min(changes):+.3f}")


def benchmark_label_noise() -> None:
    """Retrain on 600 correct lhs labels, then 100 flipped ones, then 100 more correct ones."""
    for seed in SEEDS:
        rows = shuffle_rows(corpora.load_lhs().dev, seed)
        with open_temporary_project(select_rows(rows, range(600))) as project:
            orchestration.retrain_model(project)
            import_corpus_rows(project, flip_labels(select_rows(rows, range(600, 700)), range(100)))
            summary = orchestration.retrain_model(project)
            top_ranked_count = sum(
                issue.item_id > 600 for issue in label_issues.find_label_issues(project)[:100]
            )
            import_corpus_rows(project, select_rows(rows, range(700, 800)))
            print(
                f"  rolled back: {not summary.promoted}; in the first 100 of refine: "
                f"{top_ranked_count}; "
                f"next version promoted: {orchestration.retrain_model(project).promoted}"
            )


def benchmark_new_word() -> None:
    """Train on 15 normal lhs tweets with a synthetic word, labelled hate, and 15 without it."""
    metrics = []
    for seed, new_word in zip(SEEDS, SYNTHETIC_WORDS, strict=True):
        rng, rows = np.random.default_rng(seed), shuffle_rows(corpora.load_lhs().dev, seed)
        normal_texts = [
            text for text, label in zip(rows.texts, rows.labels, strict=True) if label == "normal"
        ]
        injected_texts = []
        for words in (text.split() for text in normal_texts[:315]):
            words.insert(rng.integers(len(words) + 1), new_word)
            injected_texts.append(" ".join(words))
        train_rows = corpora.CorpusRows(
            injected_texts[:15] + normal_texts[315:330], ["hate"] * 15 + ["normal"] * 15
        )
        with open_temporary_project(train_rows) as project:
            models = [project.get_model()]
            orchestration.retrain_model(project)
            models.append(project.get_model())
            test_sets = injected_texts[15:], normal_texts[330:830]
            metrics.append(
                [
                    np.mean(predict_labels(model, test_texts) == "hate")
                    for test_texts in test_sets
                    for model in models
                ]
            )
    means = np.mean(metrics, axis=0)
    print("  recall from {:.1%} to {:.1%}; false alarms from {:.1%} to {:.1%}".format(*means))


def benchmark_kazakh() -> None:
    """Macro-F1 on the dev rows, from importing the other rows and retraining once."""
    with (corpora.CORPORA_DIRECTORY / "kazakh/train.csv").open(
        encoding="utf-8", newline=""
    ) as file:
        rows = corpora.CorpusRows.from_pairs(
            (row["message"], row["label_name"]) for row in csv.DictReader(file)
        )
    indices = np.arange(len(rows))
    train, dev = select_rows(rows, indices[indices % 5 != 4]), select_rows(rows, indices[4::5])
    labels = ("neutral", *sorted(set(rows.labels) - {"neutral"}))
    with open_temporary_project(
        train, build_custom_task(TaskOptions(labels), list(map(InputRow, train.texts[:500])))
    ) as project:
        orchestration.retrain_model(project)
        y_pred = predict_labels(project.get_model(), dev.texts)
    print(f"  {f1_score(dev.labels, y_pred, labels=labels, average='macro'):.3f}")


def benchmark_new_data() -> None:
    """Macro-F1 and AP on the omcd dev rows, before and after 200 labels that the loop chose."""
    model, split = load_pack_model(None, "hate"), corpora.load_omcd_split()
    learner = AdapterLearner(model.pack, model.task)
    pool, dev = (load_simulation_corpus(model, learner, rows) for rows in (split.train, split.dev))
    dev = dev.select_rows(np.flatnonzero(~dev.texts.in_pack_training))
    initial_point = evaluate_step(learner, SimulationStep(create_empty_indices(), None), dev)
    print(f"  starter: F1 {initial_point.macro_f1:.3f}, AP {initial_point.average_precision:.3f}")
    for name in (DEFAULT_STRATEGY, "margin", "random"):
        final_points = [
            run_simulation(learner, pool, dev, 200, STRATEGIES[name], seed).curve[-1]
            for seed in SEEDS
        ]
        f1, precision = np.mean(
            [(point.macro_f1, point.average_precision) for point in final_points], axis=0
        )
        removed_share = 1 - (1 - precision) / (1 - initial_point.average_precision)
        print(
            f"  {name}: F1 {f1:.3f}, AP {precision:.3f}, {removed_share:.1%} of 1 - AP removed",
            flush=True,
        )


if __name__ == "__main__":
    benchmarks = {
        "harm": benchmark_regression,
        "wrong": benchmark_label_noise,
        "word": benchmark_new_word,
        "kazakh": benchmark_kazakh,
        "new-data": benchmark_new_data,
    }
    for name in sys.argv[1:] or benchmarks:
        print(name, flush=True)
        benchmarks[name]()
