"""A project of invented posts with known labels and stubbed scores."""

import numpy as np
from scipy.special import expit

from ghirbal_core.annotation.check_drawing import extend_sample, get_pending_check_ids
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.project import scoring
from ghirbal_core.project.item_index import ScoringStage
from support.synthetic_corpora import generate_weather_pairs, import_pairs


class StubMonth:
    """For a task with the labels normal, a common flagged label and a rare one.

    The model is blind to `blind_share` of the rare label.
    """

    def __init__(self, project, blind_share=0.0):
        self.project, self._blind_share = project, blind_share
        self._rng = np.random.default_rng(0)
        self.truth, self.risk = np.zeros(1, dtype=int), np.full(1, np.nan)

    def import_posts(self, count, *, is_drawn=True):
        rng, pairs = self._rng, generate_weather_pairs(count, seed=len(self.truth))
        ids = np.array(import_pairs(self.project, pairs, labelled=False))
        risk = expit(rng.normal(-5, 4, count))
        truth = (rng.random(count) < risk) * rng.choice([1, 2], count, p=[0.8, 0.2])
        risk[(truth == 2) & (rng.random(count) < self._blind_share)] = 0.001
        risk[::50] = np.nan
        self.truth = np.append(np.resize(self.truth, ids[0]), truth)
        self.risk = np.append(np.resize(self.risk, ids[0]), risk)
        index = scoring.sync_index_with_model(self.project)[1]
        index.risk[ids], index.stage[ids] = risk, ScoringStage.FINAL
        index.group[ids] = [
            scoring.get_text_group(self.project.task.normalise_input(text)) for text, _ in pairs
        ]
        if is_drawn:
            extend_sample(self.project)
        return ids

    def read_posts(self, ids):
        """Give `ids` their true labels, in actions too small to be bulk actions."""
        writer, ids = LabelWriter(self.project, "Rana"), np.asarray(ids)
        for label_index, label in enumerate(self.project.task.labels):
            label_ids = ids[self.truth[ids] == label_index]
            for start in range(0, len(label_ids), 90):
                writer.label_items(label_ids[start : start + 90], label)

    def answer_check_queue(self, count=None):
        self.read_posts(get_pending_check_ids(self.project, self.project.index)[:count])
