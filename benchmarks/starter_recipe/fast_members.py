"""Cross-fitting of the fast members on the table."""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from ghirbal_models.members.subword_vectors import SubwordVectors
from ghirbal_models.normalise import is_scorable, normalise
from ghirbal_models.training.bilstm import fit_bilstm
from ghirbal_models.training.examples import TrainingExamples
from ghirbal_models.training.lexical import fit_lexical_member
from ghirbal_models.training.member import MemberFit, TrainedMember
from ghirbal_models.training.network import TrainingSchedule
from ghirbal_models.training.soft_vote import fit_soft_vote
from ghirbal_models.training.word_list import fit_word_list
from ghirbal_models.utils.scores import SIGNALS, BoolArray, FloatArray
from starter_recipe.table import FOLD_COUNT, OUTPUTS, RecipeRow

FAST_MEMBER_NAMES = ("lexical", "word list", "vote", "bilstm")
# A fast member cannot tell from a text which corpus it is like, so these also have an output each.
_SIGNAL_BY_CORPUS = {"dangerous": "threat", "sectarian": "hate"}
FAST_OUTPUTS = (*OUTPUTS, *_SIGNAL_BY_CORPUS)
_BILSTM_SCHEDULE = TrainingSchedule(epochs=6, batch_size=256, learning_rate=5e-3)
_NOISY_SOURCES = ("mlma", "alakrot", "written", "dynahate", "arabizi copy")


class FastMemberTrainer:
    """With `teacher_logits` (rows, OUTPUTS), the members also learn from the pool."""

    def __init__(
        self, rows: Sequence[RecipeRow], vectors: SubwordVectors, teacher_logits: FloatArray | None
    ) -> None:
        self._vectors, self._teacher_logits = vectors, teacher_logits
        self._texts = np.array([row.text for row in rows], dtype=object)
        self._sources = np.array([row.source for row in rows])
        self._splits = np.array([row.split for row in rows])
        self._folds = np.array([row.fold for row in rows])
        self._labels = np.full((len(rows), len(FAST_OUTPUTS)), np.nan, dtype=np.float32)
        for index, row in enumerate(rows):
            for output, (target, _) in row.targets.items():
                self._labels[index, OUTPUTS.index(output)] = target
        for corpus, signal in _SIGNAL_BY_CORPUS.items():
            mask = self._sources == corpus
            self._labels[mask, FAST_OUTPUTS.index(corpus)] = self._labels[
                mask, OUTPUTS.index(signal)
            ]
        self._sample_keys = np.random.default_rng(0).random(len(rows))

    def cross_fit(self, name: str) -> TrainedMember:
        output_count = len(FAST_OUTPUTS) + (name == "lexical")
        held_out_logits = np.full((len(self._texts), output_count), np.nan, dtype=np.float32)
        for fold in range(FOLD_COUNT):
            mask = (self._folds == fold) & (self._splits == "train") & (self._sources != "dynahate")
            held_out_logits[mask] = self._fit_member(name, fold).compute_logits(
                self._texts[mask].tolist()
            )
        fit = self._fit_member(name, None)
        return TrainedMember(name, fit.export_files(), held_out_logits, fit.head)

    def _fit_member(self, name: str, held_out_fold: int | None) -> MemberFit:
        sources, sample_keys = self._sources, self._sample_keys
        is_labelled = (self._splits == "train") & (self._folds != held_out_fold)
        is_latin = np.isin(sources, ("dynahate", "arabizi copy"))
        weights = np.where(np.isin(sources, _NOISY_SOURCES), 0.3, 1.0)
        soft_targets, in_pool = self._get_soft_targets(held_out_fold)
        targets = self._labels.copy()
        if name == "word list":
            examples = self._select_examples(
                is_labelled & (sources != "dynahate"), targets, weights
            )
            return fit_word_list(_load_insult_stems(), examples)
        if name == "lexical":
            # Its corpus-specific outputs learn from real labels alone, to differ from the encoder.
            targets[in_pool, : len(SIGNALS)] = soft_targets[in_pool, : len(SIGNALS)]
            targets[is_latin | (sources == "written"), len(SIGNALS) :] = np.nan
            # Half of the English rows are hateful, which would make any English word evidence.
            is_english = sources == "dynahate"
            is_harmless_english = is_english & (targets[:, SIGNALS.index("hate")] == 0)
            targets[is_harmless_english, SIGNALS.index("threat")] = 0
            mask = is_labelled & (~is_english | (sample_keys < 0.07 + 0.3 * is_harmless_english))
            mask |= in_pool
            examples = self._select_examples(mask, targets, np.where(in_pool, 0.2, weights))
            return fit_lexical_member(_add_script_output(examples))
        is_known = np.isfinite(soft_targets)
        targets = np.where(
            np.isnan(targets),
            soft_targets,
            np.where(is_known, (targets + soft_targets) / 2, targets),
        )
        mask = is_labelled & (~is_latin | (sample_keys < 0.1)) | in_pool
        examples = self._select_examples(
            mask, targets, np.where(in_pool, 0.5, weights.clip(min=0.5))
        )
        if name == "vote":
            return fit_soft_vote(self._vectors, examples)
        return fit_bilstm(self._vectors, examples, _BILSTM_SCHEDULE)

    def _get_soft_targets(self, held_out_fold: int | None) -> tuple[FloatArray, BoolArray]:
        """Return the teacher's probabilities, and a sample of the pool that favours high ones."""
        if self._teacher_logits is None:
            return np.full(self._labels.shape, np.nan), np.zeros(len(self._labels), dtype=bool)
        soft_targets = np.full(self._labels.shape, np.nan)
        soft_targets[:, : len(OUTPUTS)] = probabilities = expit(self._teacher_logits)
        in_pool = (self._splits == "pool") & (self._folds != held_out_fold)
        in_pool &= self._sources != "arabizi copy"
        return soft_targets, in_pool & (self._sample_keys < 0.3 + 5 * probabilities.max(axis=1))

    def _select_examples(
        self, mask: BoolArray, targets: FloatArray, weights: FloatArray
    ) -> TrainingExamples:
        return TrainingExamples(
            self._texts[mask].tolist(),
            FAST_OUTPUTS,
            targets[mask].astype(np.float32),
            weights[mask].astype(np.float32),
            self._folds[mask],
        )


def _add_script_output(examples: TrainingExamples) -> TrainingExamples:
    """Let calibration offset Latin-script texts, whose training rows are mostly abusive."""
    is_latin = [
        is_scorable(text, "Latin") and not is_scorable(text, "Arabic") for text in examples.texts
    ]
    return replace(
        examples,
        outputs=(*examples.outputs, "latin script"),
        targets=np.column_stack([examples.targets, is_latin]),
    )


def _load_insult_stems() -> list[list[str]]:
    categories = tomllib.loads(Path(__file__).with_name("insults.toml").read_text("utf-8"))
    return [normalise(stems).split() for stems in categories.values()]
