"""A portable, read-only model: trained members, and an ensemble head for each task."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from ghirbal_models.heads.dialect_classifier import DIALECT_FILE, DialectClassifier
from ghirbal_models.heads.ensemble_head import EnsembleHead
from ghirbal_models.heads.prior_head import PriorHead
from ghirbal_models.heads.signals import SignalHead
from ghirbal_models.members.ensemble_members import EnsembleMembers
from ghirbal_models.normalise import compute_group_key, is_scorable
from ghirbal_models.pack_format.manifest import (
    DRAFT_FILE,
    SIGNALS_FILE,
    PackFiles,
    PackManifest,
    translate_pack_errors,
)
from ghirbal_models.task import ABUSE, HATE, Task
from ghirbal_models.text.symbols import EMOJI
from ghirbal_models.utils.arrays import NamedArrays, load_arrays, select_by_key_prefix
from ghirbal_models.utils.linear_layer import LinearLayer, softmax
from ghirbal_models.utils.parallel import split_into_batches
from ghirbal_models.utils.scores import SIGNALS, BoolArray, FloatArray, IntArray, TextFeatures
from ghirbal_resources.messages import GhirbalError

ENSEMBLE_HEADS_FILE = "committees.npz"
TRAINING_KEYS_FILE = "seen.npz"
SELF_TEST_FILE = "self-test.npz"

# CPUs round int8 arithmetic differently, which changes probabilities slightly.
_SELF_TEST_TOLERANCE = 0.05
_BATCH_SIZE = 1024  # bounds the temporary arrays


class Pack:
    """Thread-safe. Every method takes normalised texts.

    The members, which take most of the memory, load on first use.
    """

    def __init__(self, manifest: PackManifest, files: Mapping[str, bytes]) -> None:
        self.manifest = manifest
        self.id = manifest.id
        self.name = manifest.name
        self.tasks = {task.name: task for task in manifest.tasks}
        self.script = manifest.tasks[0].script
        self._files = files
        self._members: EnsembleMembers | None = None
        self._members_lock = threading.RLock()
        self.signal_head = (
            SignalHead.from_arrays(load_arrays(files[SIGNALS_FILE]))
            if SIGNALS_FILE in files
            else None
        )
        head_arrays = load_arrays(files[ENSEMBLE_HEADS_FILE])
        self._heads = {
            task: EnsembleHead.from_arrays(
                select_by_key_prefix(str(task_index), head_arrays), self.signal_head
            )
            for task_index, task in enumerate(manifest.tasks)
        }
        self._dialect_data = files.get(DIALECT_FILE)
        self._training_keys = load_arrays(files[TRAINING_KEYS_FILE])["keys"]

    @classmethod
    def open(cls, path: Path | str) -> Self:
        """Load the heads of the directory or zip file `path`."""
        files = PackFiles(Path(path))
        with translate_pack_errors(files.path):
            return cls(files.manifest, files)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Load all of the directory or zip file `path`.

        Raise `GhirbalError` if a checksum or the self-test fails.
        """
        pack = cls.open(path)
        for name in pack._files:
            pack._files[name]  # verifies even a file that no member reads
        pack.load_members()
        return pack

    def load_members(self) -> None:
        """Load the members unless they are loaded. A stored pack must pass its self-test."""
        with self._members_lock:
            if self._members:
                return
            if not isinstance(self._files, PackFiles):
                self._members = EnsembleMembers(self._files)
                return
            path, files, passed_self_test = self._files.path, self._files, False
            try:
                with translate_pack_errors(path):
                    self._members = EnsembleMembers(files)
                    passed_self_test = self._passes_self_test(load_arrays(files[SELF_TEST_FILE]))
            finally:
                self._members = self._members if passed_self_test else None
        if not passed_self_test:
            raise GhirbalError(
                "The pack {path} failed its self-test: it scores differently on this machine.",
                path=path,
            )

    @property
    def members(self) -> EnsembleMembers:
        Pack.load_members(self)
        assert self._members is not None
        return self._members

    def call_with_members[T](self, function: Callable[..., T], *arguments: object) -> T:
        """Return `function(pack, *arguments)`, where `function` uses `pack.members`.

        A subclass may call it in another process, so all of them must be picklable.
        """
        return function(self, *arguments)

    @cached_property
    def embedding_columns(self) -> IntArray:
        """The unsupervised columns of `TextFeatures.fast_features`: the mean word vector."""
        return np.arange(self.compute_embeddings([]).shape[1])

    @cached_property
    def idf(self) -> FloatArray | None:
        """The lexical member's inverse document frequencies, or None if it has no such member."""
        return self.call_with_members(_get_idf)

    def supports_task(self, task: Task) -> bool:
        """Return whether `task` has the preprocessing that the members were trained with."""
        return task.has_same_preprocessing(self.manifest.tasks[0])

    def is_scorable(self, text: str, task: Task) -> bool:
        """Return whether `text` is in the script of `task`, or is another kind that the
        pack reads.
        """
        if is_scorable(text, task.script):
            return True
        if not (self.manifest.extra_scripts and self.supports_task(task)):
            return False
        if sum(map(str.isalpha, text)) < 2:
            return EMOJI.search(text) is not None
        return any(is_scorable(text, script) for script in self.manifest.extra_scripts)

    def get_scorable_mask(self, texts: Sequence[str], task: Task) -> BoolArray:
        return np.array([self.is_scorable(text, task) for text in texts], dtype=bool)

    def compute_signals(
        self, features: TextFeatures, scorable_mask: BoolArray | None = None
    ) -> FloatArray:
        """Return (n, signals) probabilities; NaN for unscorable texts, or if it has no signals."""
        if not self.signal_head:
            return np.full((len(features), len(SIGNALS)), np.nan, dtype=np.float32)
        signals = self.signal_head.compute_probabilities(features)
        if scorable_mask is None:
            scorable_mask = self.get_scorable_mask(features.texts, self.manifest.tasks[0])
        signals[~scorable_mask] = np.nan
        return signals

    def find_ensemble_head(self, task: Task) -> EnsembleHead | None:
        """Return the head with the labels and preprocessing of `task`, ignoring its name,
        or None.

        The heads of built-in tasks yield to keywords, which only a `PriorHead` applies.
        """
        if task.labels in (HATE.labels, ABUSE.labels) and any(hint.keywords for hint in task.hints):
            return None
        for pack_task, head in self._heads.items():
            is_compatible = pack_task.labels == task.labels and pack_task.has_same_preprocessing(
                task
            )
            if is_compatible and pack_task.flagged_indices == task.flagged_indices:
                return head
        return None

    def build_prior_head(self, task: Task) -> PriorHead | None:
        """Return the head that `task` starts from, if the pack has no ensemble head for it.

        It is None unless the texts are Arabic posts or a label has keywords.
        """
        is_arabic_post = task.language == HATE.language and task.has_same_preprocessing(HATE)
        harm_head = self.find_ensemble_head(HATE) if is_arabic_post else None
        has_keywords = any(hint.keywords for hint in task.hints)
        if self.find_ensemble_head(task) or not (harm_head or has_keywords):
            return None
        return PriorHead(task, harm_head, self.signal_head)

    def get_training_overlap_mask(self, texts: Sequence[str]) -> BoolArray:
        """Return whether each of `texts`, or a near-duplicate, is in the pack's labelled training
        data.
        """
        keys = np.array([compute_group_key(text) for text in texts], dtype=np.int64)
        insertion_indices = np.searchsorted(self._training_keys, keys).clip(
            max=len(self._training_keys) - 1
        )
        overlap_mask: BoolArray = self._training_keys[insertion_indices] == keys
        return overlap_mask

    def compute_fast_features(self, texts: Sequence[str]) -> FloatArray:
        return _compute_in_batches(self.members.compute_fast_blocks, texts)

    def compute_draft_features(self, texts: Sequence[str]) -> FloatArray:
        """Return an estimate of the fast features, at about a sixth of their cost.

        Requires `manifest.has_draft_layer`.
        """
        return self.call_with_members(_compute_draft_features, texts)

    @cached_property
    def _draft_layer(self) -> LinearLayer:
        return LinearLayer.from_arrays(load_arrays(self._files[DRAFT_FILE]))

    def compute_embeddings(self, texts: Sequence[str]) -> FloatArray:
        """Return the `embedding_columns` of the fast features, without running the members."""
        vectors, segment_texts = self.members.vectors, self.members.segment_texts
        return _compute_in_batches(
            lambda batch: (
                [vectors.embed_texts(segment_texts(batch)).mean_vectors] if vectors else []
            ),
            texts,
        )

    def compute_encoder_features(self, texts: Sequence[str]) -> FloatArray:
        return _compute_in_batches(self.members.compute_encoder_blocks, texts)

    def compute_features(self, texts: Sequence[str], use_encoder: bool = True) -> TextFeatures:
        encoder_features = self.compute_encoder_features(texts) if use_encoder else None
        return TextFeatures(texts, self.compute_fast_features(texts), encoder_features)

    def levantine(self, features: TextFeatures) -> FloatArray | None:
        """Return (n,) probabilities of Levantine (best threshold 0.5), or None with no dialect
        classifier.
        """
        classifier, vectors = self._dialect_classifier, self.members.vectors
        if classifier is None or vectors is None:
            return None
        batches = split_into_batches(features.texts, _BATCH_SIZE)
        probabilities = [
            classifier.predict_levantine(batch, vectors.embed_texts(batch)) for batch in batches
        ]
        return np.concatenate([np.empty(0, dtype=np.float32), *probabilities])

    @cached_property
    def _dialect_classifier(self) -> DialectClassifier | None:
        return DialectClassifier(self._dialect_data) if self._dialect_data else None

    def compute_reference_scores(self, raw_texts: Sequence[str]) -> FloatArray:
        """Return the probabilities of all tasks and signals, by column, for the self-test."""
        features = self.compute_features(
            list(map(self.manifest.tasks[0].normalise_input, raw_texts))
        )
        draws = [softmax(head.compute_logits(features)) for head in self._heads.values()]
        signals = [self.signal_head.compute_probabilities(features)] if self.signal_head else []
        return np.hstack([*(task_draws.mean(axis=1) for task_draws in draws), *signals])

    def _passes_self_test(self, reference: NamedArrays) -> bool:
        scores = self.compute_reference_scores(reference["texts"].tolist())
        return bool(np.abs(scores - reference["scores"]).max() <= _SELF_TEST_TOLERANCE)


def _get_idf(pack: Pack) -> FloatArray | None:
    return pack.members.lexical.idf if pack.members.lexical else None


def _compute_draft_features(pack: Pack, texts: Sequence[str]) -> FloatArray:
    return pack._draft_layer(pack.members.compute_draft_inputs(texts))


def _compute_in_batches(
    compute_blocks: Callable[[Sequence[str]], list[FloatArray]], texts: Sequence[str]
) -> FloatArray:
    if not len(texts):
        return _compute_in_batches(compute_blocks, [""])[:0]
    blocks_by_batch = (
        [np.empty((len(batch), 0)), *compute_blocks(batch)]
        for batch in split_into_batches(texts, _BATCH_SIZE)
    )
    return np.vstack(
        [np.hstack(batch_blocks, dtype=np.float16) for batch_blocks in blocks_by_batch]
    )
