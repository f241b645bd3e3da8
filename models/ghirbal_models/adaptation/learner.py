"""The base scores and the input features that a pack provides to an adapter for one task."""

from dataclasses import dataclass

import numpy as np
import scipy

from ghirbal_models.features.terms import build_term_matrix
from ghirbal_models.heads.adapter import Adapter
from ghirbal_models.heads.prior_head import COLD_START_THRESHOLDS
from ghirbal_models.pack import Pack
from ghirbal_models.scorer import compute_risk
from ghirbal_models.task import Task
from ghirbal_models.text.ngrams import SparseMatrix
from ghirbal_models.utils.linear_layer import softmax
from ghirbal_models.utils.scores import (
    DRAW_COUNT,
    BoolArray,
    FloatArray,
    IntArray,
    RiskThresholds,
    TextFeatures,
)

_BATCH_SIZE = 1024


@dataclass(frozen=True)
class PreparedTexts:
    """The adapter-independent inputs for some texts, computed once."""

    features: TextFeatures
    terms: SparseMatrix
    base_logits: FloatArray  # (n, k): the pack's log probabilities, or zeros
    in_pack_training: BoolArray  # if true, the text's `base_logits` are optimistically biased

    def __len__(self) -> int:
        return len(self.base_logits)

    def select_rows(self, rows: IntArray) -> PreparedTexts:
        return PreparedTexts(
            self.features.select_rows(rows),
            self.terms[rows],
            self.base_logits[rows],
            self.in_pack_training[rows],
        )

    def __add__(self, other: PreparedTexts) -> PreparedTexts:
        first, second = self.features, other.features
        encoder_features = None
        if first.encoder_features is not None and second.encoder_features is not None:
            encoder_features = np.vstack([first.encoder_features, second.encoder_features])
        return PreparedTexts(
            TextFeatures(
                [*first.texts, *second.texts],
                np.vstack([first.fast_features, second.fast_features]),
                encoder_features,
            ),
            scipy.sparse.vstack([self.terms, other.terms], format="csr"),
            np.vstack([self.base_logits, other.base_logits]),
            np.concatenate([self.in_pack_training, other.in_pack_training]),
        )


class AdapterLearner:
    """With `cold_start`, no supervised component of `pack` is used.

    `inherited` is an earlier project's adapter. Fits are then shrunk towards it instead of zero.
    """

    def __init__(
        self, pack: Pack, task: Task, *, cold_start: bool = False, inherited: Adapter | None = None
    ) -> None:
        self.pack = pack
        self.task = task
        self.inherited = inherited
        self.flagged_mask: BoolArray = np.isin(np.arange(len(task.labels)), task.flagged_indices)
        self.head = None if cold_start else pack.find_ensemble_head(task)
        self.prior = None if cold_start else pack.build_prior_head(task)
        self.base_head = self.head or self.prior
        is_supported = pack.supports_task(task)
        self.embedding_dimension = len(pack.embedding_columns) if is_supported else 0
        self.uses_members = is_supported and not cold_start
        # An ensemble head's logits already include the encoder, and skip it for most texts.
        self.uses_encoder = self.uses_members and not (
            self.base_head and self.base_head.encoder_gate
        )
        self.idf = pack.idf if is_supported else None

    def prepare_texts(self, features: TextFeatures) -> PreparedTexts:
        """`features` must include the encoder's if `uses_members` is true."""
        base_logits = np.zeros((len(features), len(self.task.labels)), dtype=np.float32)
        in_pack_training = np.zeros(len(features), dtype=bool)
        if self.head:
            in_pack_training = self.pack.get_training_overlap_mask(features.texts)
        if self.base_head:
            for start in range(0, len(features), _BATCH_SIZE):
                rows = np.arange(start, min(start + _BATCH_SIZE, len(features)))
                base_logits[rows] = np.log(
                    self.sample_posterior(None, features.select_rows(rows)).mean(axis=1) + 1e-9
                )
        return PreparedTexts(
            features,
            build_term_matrix(features.texts, self.task.form),
            base_logits,
            in_pack_training,
        )

    def get_thresholds(self, adapter: Adapter | None) -> RiskThresholds:
        adapter = adapter or self.inherited
        adapter_thresholds = adapter.thresholds if adapter else None
        return adapter_thresholds or (
            self.base_head.thresholds if self.base_head else COLD_START_THRESHOLDS
        )

    @property
    def class_weights(self) -> FloatArray:
        return self.head.class_weights if self.head else np.ones(len(self.task.labels))

    def predict_probabilities(self, adapter: Adapter | None, texts: PreparedTexts) -> FloatArray:
        """Return (n, k) probabilities, without sampling the posterior."""
        correction = adapter.compute_correction(texts.features, texts.terms) if adapter else 0
        return softmax(self._get_base_weight(adapter) * texts.base_logits + correction)

    def _get_base_weight(self, adapter: Adapter | None) -> float:
        return adapter.prior_weight if adapter and not self.head else 1.0

    def predict_risk(self, adapter: Adapter | None, texts: PreparedTexts) -> FloatArray:
        return compute_risk(self.predict_probabilities(adapter, texts), self.task)

    def sample_posterior(self, adapter: Adapter | None, features: TextFeatures) -> FloatArray:
        """Return (n, DRAW_COUNT, k) probabilities."""
        logits: FloatArray = np.zeros(
            (len(features), DRAW_COUNT, len(self.task.labels)), dtype=np.float32
        )
        if self.base_head:
            logits = self._get_base_weight(adapter) * self.base_head.compute_logits(features)
        return softmax(adapter.correct_logits(logits, features) if adapter else logits)
