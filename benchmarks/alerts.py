"""Measure the detection rate and false-alarm rate of alerts for an injected term.

Each run imports twelve weeks of real tweets, 1,000 a week, into a new project and analyses it as
`ghirbal trends` does. The tweets are the dev rows of the labelled corpora, which the starter was
not fitted on, supplemented from the unlabelled pool.

python benchmarks/alerts.py [--runs N] [SCENARIO...]
"""

import argparse
import os
import random
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

import corpora

from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.project import Project
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.trends.analysis import analyse_trends
from ghirbal_core.trends.findings import TrendAnalysis
from ghirbal_core.trends.periods import SECONDS_PER_DAY, convert_timestamp_to_date

WEEK_COUNT, TWEETS_PER_WEEK, WEEK = 12, 1000, 7 * SECONDS_PER_DAY
START_TIMESTAMP = int(datetime(2025, 1, 6, tzinfo=UTC).timestamp())


@dataclass(frozen=True)
class ScenarioStream:
    weeks: list[list[str]]
    term: str = ""  # the injected term, if any
    onset_week: int = 0  # 1-based


@cache
def load_source_texts() -> tuple[list[str], list[str]]:
    """Return the background texts, and the abusive tweets reserved for injection."""
    dev = [load().dev.to_binary_labels() for load in corpora.LABELLED_CORPORA.values()]
    rows = [row for dev_rows in dev for row in zip(dev_rows.texts, dev_rows.labels, strict=True)]
    reserved_texts = [text for text, label in rows if label == "hate"][::3]
    background = sorted({text for text, _ in rows} - set(reserved_texts))
    return background + corpora.load_unlabelled_pool()[: 13_000 - len(background)], reserved_texts


def generate_word(rng: random.Random) -> str:
    return "".join(rng.sample("بجحخدذزسشصضطظعغقكمن", 6))


def insert_word(word: str, text: str, rng: random.Random) -> str:
    words = text.split()
    words.insert(rng.randint(0, len(words)), word)
    return " ".join(words)


def sample_background_weeks(rng: random.Random) -> list[list[str]]:
    texts = rng.sample(load_source_texts()[0], WEEK_COUNT * TWEETS_PER_WEEK)
    return [texts[week::WEEK_COUNT] for week in range(WEEK_COUNT)]


def build_injected_stream(
    rng: random.Random,
    rate: int = 15,
    onset_week: int = 9,
    week_count: int = WEEK_COUNT,
    term_template: str = "{}",
) -> ScenarioStream:
    term, weeks = (
        term_template.format(generate_word(rng), generate_word(rng)),
        sample_background_weeks(rng)[:week_count],
    )
    abusive_texts = iter(rng.sample(load_source_texts()[1], rate * WEEK_COUNT))
    for texts in weeks[onset_week - 1 :]:
        texts[:rate] = [insert_word(term, next(abusive_texts), rng) for _ in range(rate)]
    return ScenarioStream(weeks, term, onset_week)


def build_shuffled_stream(rng: random.Random) -> ScenarioStream:
    texts = [text for week in build_injected_stream(rng).weeks for text in week]
    rng.shuffle(texts)
    return ScenarioStream([texts[week::WEEK_COUNT] for week in range(WEEK_COUNT)])


def build_duplicate_burst_stream(rng: random.Random) -> ScenarioStream:
    """Add three abusive tweets, each repeated 300 times: retweeted, truncated or commented."""
    weeks, background = sample_background_weeks(rng), load_source_texts()[0]
    for text in rng.sample([text for text in load_source_texts()[1] if len(text.split()) >= 8], 3):
        text, week = insert_word(generate_word(rng), text, rng), rng.choice(weeks)
        for index in range(100):
            comment = " ".join(rng.choice(background).split()[: rng.randint(1, 4)])
            truncated_text = text[: rng.randint(len(text) * 3 // 4, len(text))]
            week += [f"RT @user{index}: {text}", f"{truncated_text}…", f"{comment} {text}"]
    return ScenarioStream(weeks)


def build_drift_stream(rng: random.Random) -> ScenarioStream:
    """From week 9, half of the tweets come from another corpus. This is drift."""
    weeks, other_corpus = sample_background_weeks(rng), corpora.load_arsentd_lev()
    texts = rng.sample(other_corpus, 4 * TWEETS_PER_WEEK // 2)
    for index, week in enumerate(weeks[8:]):
        week[: TWEETS_PER_WEEK // 2] = texts[index::4]
    return ScenarioStream(weeks, onset_week=9)


SCENARIOS: dict[str, Callable[[random.Random], ScenarioStream]] = {
    "planted": build_injected_stream,
    "planted-that-week": partial(build_injected_stream, week_count=9),
    "hashtag": partial(build_injected_stream, term_template="#{}_{}"),
    "phrase": partial(build_injected_stream, term_template="{} {}"),
    "8-a-week": partial(build_injected_stream, rate=8),
    "5-a-week": partial(build_injected_stream, rate=5),
    "from-week-4": partial(build_injected_stream, onset_week=4),
    "shuffled": build_shuffled_stream,
    "storm": build_duplicate_burst_stream,
    "drift": build_drift_stream,
}


def analyse_stream(
    stream: ScenarioStream, start: int, rng: random.Random, directory: Path
) -> TrendAnalysis:
    rows = [
        InputRow(text, f"{week}-{index}", start + week * WEEK + rng.randrange(WEEK))
        for week, texts in enumerate(stream.weeks)
        for index, text in enumerate(texts)
    ]
    with Project.create(directory / f"{rng.getrandbits(64)}.ghirbal") as project:
        project.cache_directory = (
            directory / "cache"
        )  # shared, so that each text is encoded once for all runs
        import_rows(project, "stream", rows)
        finish_scoring(project)
        return analyse_trends(project)


def run_scenario(name: str, seed: int, directory: Path) -> tuple[bool, bool, bool]:
    """Return whether the change was detected in its week, whether another term raised an alert, and
    whether drift was reported.
    """
    rng = random.Random(f"{name} {seed}")
    stream = SCENARIOS[name](rng)
    start = START_TIMESTAMP + seed % 7 * SECONDS_PER_DAY  # offset from calendar weeks
    trends = analyse_stream(stream, start, rng, directory)
    first_day, last_day = (
        convert_timestamp_to_date(start + stream.onset_week * WEEK - offset)
        for offset in (WEEK, SECONDS_PER_DAY)
    )
    term_alerts = [alert for alert in trends.alerts if alert.term == stream.term]
    is_detected = any(first_day <= alert.start <= last_day for alert in term_alerts)
    if name == "drift":
        is_detected = any(
            drift.period.start <= last_day and first_day <= drift.period.end
            for drift in trends.drifts
        )
    return is_detected, len(trends.alerts) > len(term_alerts), bool(trends.drifts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS))
    parser.add_argument("--runs", type=int, default=10)
    arguments = parser.parse_args()
    print("| Scenario | Runs | Found in its week | Another word alerted | Drift alerted |")
    with tempfile.TemporaryDirectory() as directory:
        os.environ["GHIRBAL_HOME"] = directory
        for name in arguments.scenarios:
            runs = [run_scenario(name, seed, Path(directory)) for seed in range(arguments.runs)]
            counts = " | ".join(str(sum(column)) for column in zip(*runs, strict=True))
            print(f"| {name} | {len(runs)} | {counts} |", flush=True)


if __name__ == "__main__":
    main()
