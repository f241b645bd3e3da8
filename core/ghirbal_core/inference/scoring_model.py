"""A pack, a task and a version: the inputs of scoring, small enough to send to a worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ghirbal_core.domain.codebook import Question, format_probability_column
from ghirbal_core.inference.packs import (
    get_default_pack_path,
    get_pack_id_history,
    load_manifest,
    load_pack,
)
from ghirbal_core.store.cache import FeatureCache
from ghirbal_models.normalise import hash_text
from ghirbal_models.pack_format.manifest import PackManifest
from ghirbal_models.task import Task
from ghirbal_models.utils.scores import (
    FloatArray,
    RiskThresholds,
    Scores,
    TextFeatures,
    compute_threat_levels,
    retain_threats,
)
from ghirbal_resources import STARTER_PACK
from ghirbal_resources.messages import GhirbalError

if TYPE_CHECKING:
    from ghirbal_models.features.style_classifier import StyleClassifier
    from ghirbal_models.heads.held_out_scores import HeldOutScores
    from ghirbal_models.heads.question_head import QuestionScorer, QuestionSpec
    from ghirbal_models.pack import Pack
    from ghirbal_models.scorer import Scorer

ENCODER_BATCH_SIZE = 512


@dataclass(frozen=True)
class ScoringModel:
    """Version 0 is the pack with no adapter.

    If `cache_directory` is None, scoring writes no files.
    """

    pack_path: Path
    task: Task
    version: int = 0
    weights: bytes | None = field(default=None, repr=False)
    threshold_override: RiskThresholds | None = None
    cache_directory: Path | None = None
    questions: tuple[Question, ...] = ()  # the codebook's further questions

    @property
    def pack(self) -> Pack:
        return load_pack(self.pack_path)

    @property
    def manifest(self) -> PackManifest:
        return load_manifest(self.pack_path)

    @property
    def pack_id_history(self) -> tuple[str, ...]:
        return get_pack_id_history(self.pack_path)

    @property
    def scorer(self) -> Scorer:
        return _build_scorer(self.pack, self.task, self.weights, self.threshold_override)

    @property
    def thresholds(self) -> RiskThresholds:
        return self._outline.thresholds

    @property
    def is_trained(self) -> bool:
        return self._outline.is_trained

    @property
    def held_out_scores(self) -> HeldOutScores | None:
        adapter = self._outline.adapter if self.weights else None
        return adapter.held_out_scores if adapter else None

    @property
    def _outline(self) -> Scorer:
        """A scorer that cannot score, since it lacks the term weights. Review needs no more."""
        return _build_outline(self.pack, self.task, self.weights, self.threshold_override)

    @property
    def signal_thresholds(self) -> tuple[RiskThresholds, ...]:
        """The thresholds of each of `SIGNALS`; empty if the task's texts get no signals."""
        model = self._signal_model
        signal_head = model.pack.signal_head if model else None
        return signal_head.thresholds if signal_head else ()

    @property
    def _signal_model(self) -> ScoringModel | None:
        """The model that gives the signals: this one, or the starter for a pack that has none."""
        if self.manifest.has_signals and self._is_pack_compatible:
            return self
        starter_manifest = load_manifest(STARTER_PACK)
        starter_task = starter_manifest.tasks[0]
        if starter_manifest.has_signals and self.task.has_same_preprocessing(starter_task):
            return ScoringModel(STARTER_PACK, starter_task, cache_directory=self.cache_directory)
        return None

    @property
    def style_model(self) -> StyleClassifier | None:
        """The version's sentence classifier for essays, or None if it has none usable on this
        machine.
        """
        style = self._outline.adapter.style_classifier if self._outline.adapter else None
        return style if style and style.is_usable else None

    @property
    def _is_pack_compatible(self) -> bool:
        """Whether the pack preprocesses text as the task does. An incompatible pack is not run."""
        return self.task.has_same_preprocessing(self.manifest.tasks[0])

    @cached_property
    def fingerprint(self) -> str:
        """A string that is equal for models that assign every text the same scores."""
        digest = blake2b((self.weights or b"") + self.codebook_digest, digest_size=8)
        return f"{self.manifest.id} {digest.hexdigest()}"

    @property
    def codebook_digest(self) -> bytes:
        """A hash of those parts of the codebook that affect scores."""
        task = self.task
        questions = [
            (question.id, [(option.id, question.get_hint(option)) for option in options])
            for question in self.questions
            if (options := question.unmerged_options)
        ]
        content = repr((task.labels, task.flagged_indices, task.hints, task.retired, questions))
        return blake2b(content.encode(errors="replace"), digest_size=8).digest()

    @property
    def question_specs(self) -> list[QuestionSpec]:
        from ghirbal_models.heads.question_head import QuestionSpec

        return [
            QuestionSpec(
                question.id,
                tuple(option.id for option in question.unmerged_options),
                tuple(map(question.get_hint, question.unmerged_options)),
                question.is_multiple,
            )
            for question in self.questions
        ]

    def get_answer_probabilities(self, scores: Scores) -> dict[str, FloatArray]:
        """Return the (n,) probabilities of each option of the further questions, by column."""
        return {
            format_probability_column(question.id, option.id): scores.answers[question.id][:, index]
            for question in self.questions
            for index, option in enumerate(question.unmerged_options)
        }

    def is_scorable(self, normalised_text: str) -> bool:
        return self.pack.is_scorable(normalised_text, self.task)

    def score_features(self, features: TextFeatures) -> Scores:
        """Return the scores of `features`, in which no threat is cleared."""
        scores = self._add_starter_signals(self.scorer.score_features(features), features)
        threat_levels = compute_threat_levels(scores.signals, self.signal_thresholds)
        scores = replace(scores, queue=retain_threats(scores.queue, threat_levels))
        if not self.questions:
            return scores
        answers = _build_question_scorer(self).score_features(features, scores.signals)
        unscorable_rows = [
            row
            for row in np.flatnonzero(np.isnan(scores.risk)).tolist()
            if not self.is_scorable(features.texts[row])
        ]
        for probabilities in answers.values():
            probabilities[unscorable_rows] = np.nan
        return replace(scores, answers=answers)

    def _add_starter_signals(self, scores: Scores, features: TextFeatures) -> Scores:
        """Return `scores`, with the starter's signals if the pack has none."""
        if (signal_model := self._signal_model) is None or signal_model is self:
            return scores
        signal_features = (
            signal_model.compute_features(features.texts, final=False)
            if scores.is_provisional
            else signal_model.compute_final_features(features.texts)
        )
        return replace(scores, signals=signal_model.pack.compute_signals(signal_features))

    def score_texts(self, model_inputs: Sequence[str]) -> Scores:
        """Return final scores for unnormalised `model_inputs`.

        Bypasses the cache, whose lock costs more than scoring a few items.
        """
        return self.pack.call_with_members(
            _score_model_inputs, replace(self, cache_directory=None), model_inputs
        )

    def score_batch(self, normalised_texts: Sequence[str]) -> Scores:
        """Return final scores for `normalised_texts`, using the cache.

        `members` may lack the encoder's output.
        """
        return self.score_features(self.compute_final_features(normalised_texts))

    def compute_final_features(self, normalised_texts: Sequence[str]) -> TextFeatures:
        """Return features for final scores, running the encoder only where it affects
        the result.
        """
        if not self._is_pack_compatible:
            return self.compute_features(normalised_texts)
        encode = partial(self._get_cached_features, "encoded", self.pack.compute_encoder_features)
        return self.scorer.add_encoder_features(
            self.compute_features(normalised_texts, final=False), encode
        )

    def compute_features(self, normalised_texts: Sequence[str], final: bool = True) -> TextFeatures:
        """Return features for `normalised_texts`, including the encoder's if `final`.

        Each distinct text is computed once and cached.
        """
        if not self._is_pack_compatible:
            empty_features = np.zeros((len(normalised_texts), 0), dtype=np.float16)
            return TextFeatures(normalised_texts, empty_features, empty_features if final else None)
        quick_features = self._get_cached_features(
            "quick", self.pack.compute_fast_features, normalised_texts
        )
        encoder_features = (
            self._get_cached_features(
                "encoded", self.pack.compute_encoder_features, normalised_texts
            )
            if final
            else None
        )
        return TextFeatures(normalised_texts, quick_features, encoder_features)

    def delete_outdated_features(self) -> None:
        """Delete the feature caches of earlier starter packs, which are unused and can approach 1
        GB.
        """
        for pack_id in self.pack_id_history[1:] if self.cache_directory else ():
            for kind in ("quick", "encoded"):
                self._get_feature_cache(pack_id, kind).delete_file()

    def _get_feature_cache(self, pack_id: str, kind: str) -> FeatureCache:
        assert self.cache_directory is not None
        return FeatureCache(self.cache_directory / f"features-{pack_id}-{kind}.sqlite")

    def _get_cached_features(
        self, kind: str, compute: Callable[[Sequence[str]], FloatArray], texts: Sequence[str]
    ) -> FloatArray:
        if not texts:
            return compute(texts)
        keys = [hash_text(text) for text in texts]
        cache = self.cache_directory and self._get_feature_cache(self.pack.id, kind)
        features_by_key = cache.read_features(keys) if cache else {}
        if missing_texts := {
            text_key: text
            for text_key, text in zip(keys, texts, strict=True)
            if text_key not in features_by_key
        }:
            rows = compute(list(missing_texts.values()))
            new_features = {
                key: row.tobytes() for key, row in zip(missing_texts, rows, strict=True)
            }
            if cache:
                cache.write_features(new_features)
            features_by_key |= new_features
        flat_features = np.frombuffer(
            b"".join(features_by_key[key] for key in keys), dtype=np.float16
        )
        return flat_features.reshape(len(keys), len(flat_features) // len(keys))


def _score_model_inputs(_: Pack, model: ScoringModel, model_inputs: Sequence[str]) -> Scores:
    texts = list(map(model.task.normalise_input, model_inputs))
    return model.score_features(model.compute_features(texts))


def _create_scorer(
    pack: Pack,
    task: Task,
    weights: bytes | None,
    thresholds: RiskThresholds | None,
    *,
    with_terms: bool,
) -> Scorer:
    from ghirbal_models.heads.adapter import Adapter
    from ghirbal_models.scorer import Scorer

    adapter = Adapter.from_bytes(weights, with_terms=with_terms) if weights else None
    return Scorer(pack, task, adapter, thresholds)


_build_scorer = lru_cache(maxsize=1)(partial(_create_scorer, with_terms=True))  # about 10 MB
_build_outline = lru_cache(maxsize=2)(partial(_create_scorer, with_terms=False))


@lru_cache(maxsize=1)
def _build_question_scorer(model: ScoringModel) -> QuestionScorer:
    from ghirbal_models.heads.question_head import QuestionScorer

    adapter = model.scorer.adapter
    return QuestionScorer(
        model.question_specs, model.task, adapter.question_heads if adapter else {}
    )


def load_pack_model(path: Path | None, task_name: str | None) -> ScoringModel:
    """Return version 0 of the pack at `path` (default pack if None) for `task_name` (first task if
    None).
    """
    path = path or get_default_pack_path()
    pack = load_pack(path)
    pack.load_members()  # a damaged pack fails before any input is read
    tasks = pack.tasks
    name = task_name or next(iter(tasks))
    if name not in tasks:
        raise GhirbalError(
            "This pack has no task called “{name}”. Its tasks are: {names}.",
            name=name,
            names=", ".join(tasks),
        )
    return ScoringModel(path, tasks[name])
