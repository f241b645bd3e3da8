"""Synthetic text streams, and projects with stubbed scores."""

import random
from datetime import UTC, datetime
from itertools import accumulate

import numpy as np

from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.item_index import ScoringStage
from ghirbal_core.project.scoring import get_text_group, sync_index_with_model
from ghirbal_core.search.clustering import cluster_signatures
from ghirbal_core.search.signatures import TextSignatures
from ghirbal_core.search.tokenisation import tokenise_text
from ghirbal_core.trends.rising_terms import TextStream
from ghirbal_core.trends.term_matrix import TermMatrix
from ghirbal_core.trends.word_keys import WordKeySequences
from ghirbal_models.normalise import normalise

MONDAY_TIMESTAMP = int(datetime(2025, 1, 6, tzinfo=UTC).timestamp())
WEEK_SECONDS = 7 * 86_400
NEW_WORD = "زَرنبوعة"

_rng = random.Random(0)
VOCABULARY = sorted({"".join(_rng.sample("جحخدذزسشصضطظعغقمن", 5)) for _ in range(3000)})
_ZIPF_CUMULATIVE_WEIGHTS = list(accumulate(1 / (rank + 5) for rank in range(len(VOCABULARY))))


def generate_text(rng, *extra_words, vocabulary=VOCABULARY):
    words = rng.choices(vocabulary, cum_weights=_ZIPF_CUMULATIVE_WEIGHTS, k=rng.randint(6, 14))
    for word in extra_words:
        words.insert(rng.randint(0, len(words)), word)
    return " ".join(words)


def reword_text(rng, text):
    """Return `text` with one word replaced, one deleted and one inserted."""
    words = text.split()
    words[rng.randrange(len(words))] = rng.choice(VOCABULARY)
    del words[rng.randrange(len(words))]
    words.insert(rng.randrange(len(words)), rng.choice(VOCABULARY))
    return " ".join(words)


def generate_weeks(seed, week_count=12, week_size=120, **injection):
    """Return `week_count` lists of `week_size` texts.

    If `word` is passed, inject it into `rate` texts a week, from week `start` up to week `end`.
    """
    rng = random.Random(seed)
    texts_by_week = [[generate_text(rng) for _ in range(week_size)] for _ in range(week_count)]
    for week in texts_by_week[injection.get("start", week_count) : injection.get("end")]:
        week[: injection["rate"]] = [
            generate_text(rng, injection["word"]) for _ in range(injection["rate"])
        ]
        rng.shuffle(week)
    return texts_by_week


def cluster_texts(texts):
    exact_keys = np.array([get_text_group(normalise(text)) for text in texts], dtype=np.int64)
    signatures = TextSignatures.from_texts(range(len(texts)), texts, [*map(tokenise_text, texts)])
    return cluster_signatures(signatures, exact_keys)


def build_stream(texts_by_week):
    texts = [item_text for week in texts_by_week for item_text in week]
    terms = TermMatrix.from_word_keys(WordKeySequences.from_texts(texts))
    period = np.repeat(np.arange(len(texts_by_week)), list(map(len, texts_by_week)))
    return TextStream(terms, period, cluster_texts(texts), len(texts_by_week))


def import_weeks(project, texts_by_week, start=MONDAY_TIMESTAMP, dated=True):
    rows = [
        InputRow(
            item_text,
            f"{start}-{week}-{index}",
            start + week * WEEK_SECONDS + index * WEEK_SECONDS // len(texts),
        )
        for week, texts in enumerate(texts_by_week)
        for index, item_text in enumerate(texts)
    ]
    import_rows(
        project, "stream", rows if dated else [InputRow(row.text, row.source_id) for row in rows]
    )


def stub_scores(project, get_queue=lambda item: "flagged"):
    """Set scores without the model, so that each item is in the queue that `get_queue` names."""
    model, index = sync_index_with_model(project)
    low, high = model.thresholds.low, model.thresholds.high
    risks = {"cleared": 0, "uncertain": (low + high) / 2, "flagged": 1, "unscored": np.nan}
    for item in project.get_items(index.ids):
        index.risk[item.id] = risks[get_queue(item)]
        index.group[item.id] = get_text_group(normalise(item.text))
    index.stage[index.ids], index.stale[:] = ScoringStage.FINAL, False
