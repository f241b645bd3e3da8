"""Measures a team's own codebook on dev rows: `python benchmarks/codebook.py [PART...]`.

The parts are `prior`, `urgent` and `question`. Each runs the same code as a project does.
"""

import csv
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import corpora
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from ghirbal_core.domain.codebook import Option, Question
from ghirbal_core.domain.codebook_catalogue import get_monitoring_codebook
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_core.project.project import Project
from ghirbal_core.project.queues import ReviewQueue, assign_queues
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.retraining.question_training import AnswerSet, fit_question_heads
from ghirbal_core.review.queue_snapshot import QueueSnapshot
from ghirbal_models.heads.question_head import QuestionScorer
from ghirbal_models.normalise import normalise
from ghirbal_models.task import HATE
from ghirbal_resources import STARTER_PACK

CODEBOOK = get_monitoring_codebook()
TASK = CODEBOOK.build_task(replace(HATE, name="custom"))
THREAT_COUNT, OTHER_COUNT, QUEUE_LENGTH = 60, 5000, 100
LABEL_COUNT, SEED_COUNT, MIN_DEV_COUNT = 200, 5, 5


def measure_prior() -> None:
    for name in ("lhs", "l-hsab", "osact5"):
        rows = corpora.LABELLED_CORPORA[name]().dev
        texts, is_flagged = list(map(normalise, rows.texts)), np.array(rows.labels) != "normal"
        features = ScoringModel(STARTER_PACK, HATE).compute_final_features(texts)
        built_in, monitoring = (
            roc_auc_score(
                is_flagged,
                np.nan_to_num(ScoringModel(STARTER_PACK, task).score_features(features).risk),
            )
            for task in (HATE, TASK)
        )
        print(f"{name}: AUC {monitoring:.4f} with no labels; built-in task {built_in:.4f}")


def measure_urgent() -> None:
    rows, random = corpora.load_dangerous().dev, Random(0)
    pairs = list(dict(zip(rows.texts, rows.labels, strict=True)).items())
    threats, harmless = (
        random.sample([text for text, label in pairs if label == name], THREAT_COUNT)
        for name in ("dangerous", "safe")
    )
    other_texts = {*corpora.load_lhs().dev.texts, *corpora.load_osact5().dev.texts}
    other_texts |= {*corpora.load_l_hsab().dev.texts, *corpora.load_mpold().dev.texts}
    texts = [*threats, *harmless, *random.sample(sorted(other_texts), OTHER_COUNT)]
    with (
        TemporaryDirectory() as directory,
        Project.create(Path(directory) / "urgent.ghirbal", TASK, CODEBOOK) as project,
    ):
        import_rows(project, "posts", map(InputRow, texts))
        index, snapshot = finish_scoring(project), QueueSnapshot(project)
        threat_ids = index.ids[:THREAT_COUNT]
        first_ids = snapshot.get_next_item_ids(ReviewQueue.URGENT, QUEUE_LENGTH, 0, [], [])
        queues = assign_queues(index, project.get_model().thresholds, threat_ids)
        print(
            f"Urgent holds {snapshot.count_by_queue()[ReviewQueue.URGENT]} posts; threats in its "
            f"first {QUEUE_LENGTH}: {np.isin(threat_ids, first_ids).sum()} of {THREAT_COUNT}; "
            f"cleared: {np.count_nonzero(queues == ReviewQueue.CLEARED)}"
        )


def predict_with_question(
    texts: Sequence[str], labels: Sequence[str], dev_texts: Sequence[str], names: Sequence[str]
) -> np.ndarray:
    """Return (dev texts, names) probabilities from a question that has no keywords."""
    question = Question("targets", options=tuple(map(Option, names)))
    model = ScoringModel(STARTER_PACK, TASK, questions=(question,))
    heads = fit_question_heads(
        model, {"targets": AnswerSet(texts, np.equal.outer(labels, names))}, {}
    )
    features = model.compute_features(list(map(normalise, dev_texts)), final=False)
    scorer = QuestionScorer(model.question_specs, TASK, heads)
    return scorer.score_features(features, np.empty((len(dev_texts), 0)))["targets"]


def predict_with_baseline(
    texts: Sequence[str], labels: Sequence[str], dev_texts: Sequence[str], names: Sequence[str]
) -> np.ndarray:
    """The lexical baseline: logistic regression on TF-IDF character n-grams."""
    vectoriser = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, preprocessor=normalise
    )
    classifier = LogisticRegression(C=10, max_iter=500).fit(vectoriser.fit_transform(texts), labels)
    probabilities = classifier.predict_proba(vectoriser.transform(dev_texts))
    return probabilities @ np.equal.outer(classifier.classes_, names)


def load_osact5_targets() -> corpora.CorpusSplit:
    """The hateful rows. HS1 to HS6 are race, religion, ideology, disability, class and gender."""

    def read_rows(name: str) -> corpora.CorpusRows:
        text = (corpora.CORPORA_DIRECTORY / "osact5" / f"{name}.txt").read_text("utf-8")
        rows = (line.split("\t") for line in text.split("\n") if line.strip())
        return corpora.CorpusRows.from_pairs((row[1], row[3]) for row in rows if row[3][:2] == "HS")

    return corpora.CorpusSplit(read_rows("train"), read_rows("dev"))


def load_mlma_targets(column: str) -> corpora.CorpusSplit:
    """The rows that are not normal, labelled with `column`: the target attribute or group."""
    with (corpora.CORPORA_DIRECTORY / "mlma/ar_dataset.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    train, dev = (
        corpora.CorpusRows.from_pairs(
            (row["tweet"], row[column])
            for number, row in enumerate(rows, 1)
            if row["sentiment"] != "normal" and (number % 5 == 0) == is_dev
        )
        for is_dev in (False, True)
    )
    return corpora.CorpusSplit(train, dev)


def measure_question() -> None:
    splits = {
        "osact5": load_osact5_targets(),
        "mlma attribute": load_mlma_targets("target"),
        "mlma group": load_mlma_targets("group"),
    }
    for corpus_name, split in splits.items():
        names, dev_labels = sorted(set(split.train.labels)), np.array(split.dev.labels)
        columns = [
            column
            for column, name in enumerate(names)
            if np.count_nonzero(dev_labels == name) >= MIN_DEV_COUNT
        ]
        pairs = list(zip(split.train.texts, split.train.labels, strict=True))
        for predict in (predict_with_question, predict_with_baseline):
            aucs = []
            for seed in range(SEED_COUNT):
                texts, labels = zip(*Random(seed).sample(pairs, LABEL_COUNT), strict=True)
                scores = predict(texts, labels, split.dev.texts, names)
                aucs.append([roc_auc_score(dev_labels == names[i], scores[:, i]) for i in columns])
            details = ", ".join(
                f"{names[column]} {auc:.2f}"
                for column, auc in zip(columns, np.mean(aucs, axis=0), strict=True)
            )
            print(f"{corpus_name}, {predict.__name__}: mean AUC {np.mean(aucs):.3f} ({details})")


PARTS = {"prior": measure_prior, "urgent": measure_urgent, "question": measure_question}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
