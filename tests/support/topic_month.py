"""Two simulated months with known truth, in which one topic's share of hatred may rise."""

import random
from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np
from scipy.special import expit

from ghirbal_core.annotation.check_drawing import extend_sample, get_pending_check_ids
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.item_filter import ItemFilter, SavedSearch
from ghirbal_core.domain.rows import InputRow, ItemMetadata
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.project import Project
from ghirbal_core.search.topics import save_topic
from ghirbal_models.task import HATE
from ghirbal_models.utils.scores import ThreatLevel
from support.codebooks import CODEBOOK
from support.streams import NEW_WORD, generate_text, reword_text, stub_scores

MARCH = ItemFilter(since=date(2025, 3, 1), before=date(2025, 4, 1))
TOPIC_NAME, TOPIC_WORD = "Camps", "مخيم"
CAMPAIGN_SIZE = 40
NORMAL, INSULT, HATRED, INCITEMENT = range(4)
_START_TIME, _MARCH_TIME, _END_TIME = (
    int(datetime(2025, month, 1, tzinfo=UTC).timestamp()) for month in (2, 3, 4)
)


class TopicMonths:
    """For a codebook with the labels and targets of `support.codebooks.CODEBOOK`.

    A quarter of the posts are in the topic. In March, `march_share` of those are hatred instead of
    5%, half of them use a new word, and there is a campaign. The arrays are indexed by item id.
    """

    def __init__(self, project, post_count, march_share=0.25, seed=0):
        self.project, rng, text_rng = project, np.random.default_rng(seed), random.Random(seed)
        size = post_count + 1
        times = np.linspace(_START_TIME, _END_TIME - 1, size).astype(int)
        self.is_march, self.is_topic = times >= _MARCH_TIME, rng.random(size) < 0.25
        self.platforms = rng.choice(["x", "telegram", "facebook"], size, p=[0.5, 0.3, 0.2])
        self.truth = rng.choice(4, size, p=[0.91, 0.06, 0.02, 0.01])
        topic_shares = np.where(self.is_march, march_share, 0.05)
        self.truth[self.is_topic] = HATRED * (rng.random(size) < topic_shares)[self.is_topic]
        campaign_ids = np.flatnonzero(self.is_march & ~self.is_topic)[100 : 100 + CAMPAIGN_SIZE]
        self.truth[campaign_ids] = NORMAL
        self.targets = np.where(self.is_topic, "refugees", rng.choice(["women", "other"], size))
        has_new_word = self.is_topic & self.is_march & (self.truth == HATRED)
        has_new_word &= rng.random(size) < 0.5
        texts = [
            generate_text(text_rng, *[TOPIC_WORD][: int(is_topic)], *[NEW_WORD][: int(is_new)])
            for is_topic, is_new in zip(self.is_topic, has_new_word, strict=True)
        ]
        slogan = generate_text(text_rng) + " " + generate_text(text_rng)
        for item_id in campaign_ids:
            texts[item_id] = reword_text(text_rng, slogan)
        project.update_config(time_zone="UTC")
        rows = [
            InputRow(text, f"p{item_id}", int(time), details=ItemMetadata(platform=str(platform)))
            for item_id, (text, time, platform) in enumerate(
                zip(texts, times, self.platforms, strict=True)
            )
        ]
        import_rows(project, "months", rows[1:])
        save_topic(project, SavedSearch(TOPIC_NAME, TOPIC_WORD))
        stub_scores(project)
        self.risk = expit(rng.normal(np.where(self.truth == NORMAL, -4.5, 0.5), 1.8))
        project.index.risk[1:size] = self.risk[1:]
        is_likely = (self.truth == INCITEMENT) & (rng.random(size) < 0.8)
        project.index.threat_level[np.flatnonzero(is_likely[1:]) + 1] = ThreatLevel.LIKELY
        extend_sample(project)

    def read_posts(self, ids):
        """Give `ids` their true labels and targets, in actions too small to be bulk actions."""
        writer, ids = LabelWriter(self.project, "Rana"), np.asarray(ids)
        targets = np.where(self.truth[ids] == NORMAL, "", self.targets[ids])
        for label_index, target in sorted(set(zip(self.truth[ids], targets, strict=True))):
            group_ids = ids[(self.truth[ids] == label_index) & (targets == target)]
            answers = {"targets": (str(target),)} if target else None
            for start in range(0, len(group_ids), 90):
                label = self.project.task.labels[label_index]
                writer.label_items(group_ids[start : start + 90], label, answers=answers)

    def answer_check_queue(self):
        self.read_posts(get_pending_check_ids(self.project, self.project.index))

    def review_top_posts(self, share=0.05):
        self.read_posts(np.argsort(-self.risk[1:])[: round(share * len(self.risk))] + 1)


def create_topic_months(path, post_count, march_share=0.25):
    task = CODEBOOK.build_task(replace(HATE, name="monitoring"))
    return TopicMonths(Project.create(path, task, CODEBOOK), post_count, march_share)
