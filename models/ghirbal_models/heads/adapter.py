"""The adapter: the weights that one retraining fits on top of a project's pack."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from ghirbal_models.features.style_classifier import StyleClassifier
from ghirbal_models.features.terms import CUE_COLUMN_OFFSET, TERM_COLUMN_COUNT, build_term_matrix
from ghirbal_models.heads.held_out_scores import HeldOutScores
from ghirbal_models.heads.question_head import QuestionHead
from ghirbal_models.text.forms import TextForm
from ghirbal_models.utils.arrays import (
    add_key_prefix,
    dump_arrays,
    load_arrays,
    select_by_key_prefix,
)
from ghirbal_models.utils.linear_layer import LinearLayer, compute_unit_embeddings
from ghirbal_models.utils.scores import DRAW_COUNT, FloatArray, RiskThresholds, TextFeatures

_TERM_GROUP_COUNT = 64
_NEW_LABEL_BIAS = -1.0


@cache
def build_dropout_masks(unit_count: int) -> FloatArray:
    """Return (DRAW_COUNT, unit_count) fixed dropout masks at rate 0.5, in complementary pairs."""
    keep_mask = np.random.RandomState(0).randint(2, size=(DRAW_COUNT // 2, unit_count))
    return 2 * np.vstack([keep_mask, 1 - keep_mask]).astype(np.float32)


@dataclass(frozen=True)
class Adapter:
    """Linear corrections to the pack's logits. If `thresholds` is None, the pack's apply."""

    term_weights: FloatArray  # (TERM_COLUMN_COUNT, k)
    embedding_mean: FloatArray
    embedding_layer: LinearLayer  # input: `compute_unit_embeddings`
    fast_layer: LinearLayer
    encoder_layer: LinearLayer
    thresholds: RiskThresholds | None = None
    form: TextForm = TextForm.POST
    style_classifier: StyleClassifier | None = None  # per sentence; does not affect the logits
    prior_weight: float = 0.0  # scales the logits of a `PriorHead`, never of an ensemble head
    question_heads: Mapping[str, QuestionHead] = field(default_factory=dict)  # by question id
    held_out_scores: HeldOutScores | None = None  # does not affect the logits

    @property
    def uses_encoder(self) -> bool:
        return len(self.encoder_layer.columns) > 0

    def _iter_dense_inputs(
        self, features: TextFeatures
    ) -> Iterator[tuple[LinearLayer, FloatArray]]:
        yield self.embedding_layer, compute_unit_embeddings(features, self.embedding_mean)
        yield self.fast_layer, features.fast_features
        if features.encoder_features is not None and self.uses_encoder:
            yield self.encoder_layer, features.encoder_features

    def compute_correction(
        self, features: TextFeatures, terms: scipy.sparse.csr_array
    ) -> FloatArray:
        """Return the (n, k) mean correction to the logits. `terms` is from `build_term_matrix`."""
        dense_correction = sum(layer(rows) for layer, rows in self._iter_dense_inputs(features))
        return np.asarray(terms @ self.term_weights + dense_correction)

    def correct_logits(self, logits: FloatArray, features: TextFeatures) -> FloatArray:
        """Return the corrected (n, DRAW_COUNT, k) `logits`, with dropout applied to
        `embedding_layer`.
        """
        terms = build_term_matrix(features.texts, self.form)
        mean_correction = self.compute_correction(features, terms)
        unit_count, label_count = self.embedding_layer.weights.shape
        if not unit_count:
            return np.asarray(
                logits + mean_correction[:, None] + self._compute_term_dropout_noise(terms)
            )
        dropout_weights = (build_dropout_masks(unit_count).T - 1)[
            :, :, None
        ] * self.embedding_layer.weights[:, None]
        output_count = DRAW_COUNT * label_count
        dropout_layer = LinearLayer(
            self.embedding_layer.columns,
            dropout_weights.reshape(unit_count, output_count),
            np.zeros(output_count),
        )
        noise = dropout_layer(compute_unit_embeddings(features, self.embedding_mean)).reshape(
            logits.shape
        )
        return np.asarray(logits + mean_correction[:, None] + noise)

    def _compute_term_dropout_noise(self, terms: scipy.sparse.csr_array) -> FloatArray:
        """Return (n, DRAW_COUNT, k) noise from dropping half of `terms`; used without
        word vectors.
        """
        hashed_terms, text_count = terms[:, :CUE_COLUMN_OFFSET].tocoo(), terms.shape[0]
        coordinates = (
            hashed_terms.row * _TERM_GROUP_COUNT + hashed_terms.col % _TERM_GROUP_COUNT,
            hashed_terms.col,
        )
        grouped_terms = scipy.sparse.csr_array(
            (hashed_terms.data, coordinates), (text_count * _TERM_GROUP_COUNT, TERM_COLUMN_COUNT)
        )
        group_logits = (grouped_terms @ self.term_weights).reshape(
            text_count, _TERM_GROUP_COUNT, self.term_weights.shape[1]
        )
        dropout_layer = LinearLayer(
            np.arange(_TERM_GROUP_COUNT),
            build_dropout_masks(_TERM_GROUP_COUNT).T - 1,
            np.zeros(DRAW_COUNT),
        )
        return np.stack(
            [dropout_layer(label_logits) for label_logits in np.moveaxis(group_logits, 2, 0)],
            axis=2,
        )

    def add_weights(self, other: Adapter) -> Adapter:
        """Return this adapter plus the weights of `other`, which has the same `embedding_mean`."""
        return replace(
            self,
            term_weights=self.term_weights + other.term_weights,
            embedding_layer=self.embedding_layer + other.embedding_layer,
            fast_layer=self.fast_layer + other.fast_layer,
            encoder_layer=self.encoder_layer + other.encoder_layer,
        )

    def reindex_labels(self, labels: Sequence[str], new_labels: Sequence[str]) -> Adapter:
        """Return this adapter, trained on `labels`, with one output for each of `new_labels`."""
        selection = np.equal.outer(np.array(labels), np.array(new_labels)).astype(np.float32)

        def reindex_layer(layer: LinearLayer, new_label_bias: float = 0) -> LinearLayer:
            bias = layer.bias @ selection + new_label_bias * ~selection.any(axis=0)
            return LinearLayer(layer.columns, layer.weights @ selection, bias)

        return replace(
            self,
            term_weights=self.term_weights @ selection,
            embedding_layer=reindex_layer(self.embedding_layer, _NEW_LABEL_BIAS),
            fast_layer=reindex_layer(self.fast_layer),
            encoder_layer=reindex_layer(self.encoder_layer),
            held_out_scores=(scores := self.held_out_scores)
            and replace(scores, probabilities=scores.probabilities @ selection),
        )

    def to_bytes(self) -> bytes:
        buckets = np.flatnonzero(self.term_weights.any(axis=1))
        arrays: dict[str, NDArray[Any]] = {
            "bucket_steps": np.diff(buckets, prepend=0).astype(np.int32),
            "lexical": self.term_weights[buckets].astype(np.float16),
            "centre": self.embedding_mean,
            "form": np.array(self.form.value),
            **add_key_prefix(
                "style", self.style_classifier.to_arrays() if self.style_classifier else {}
            ),
            "thresholds": np.array(self.thresholds.to_list() if self.thresholds else ()),
            **add_key_prefix("meaning", self.embedding_layer.to_arrays()),
            **add_key_prefix("quick", self.fast_layer.to_arrays()),
            **add_key_prefix("encoded", self.encoder_layer.to_arrays()),
            **add_key_prefix(
                "held_out", self.held_out_scores.to_arrays() if self.held_out_scores else {}
            ),
            "prior_weight": np.array(self.prior_weight),
            "questions": np.array(list(self.question_heads), dtype=str),
        }
        for question_index, head in enumerate(self.question_heads.values()):
            arrays |= add_key_prefix(f"question{question_index}", head.to_arrays())
        return dump_arrays(arrays)

    @classmethod
    def from_bytes(cls, data: bytes, *, with_terms: bool = True) -> Adapter:
        """Without its term weights, which are nearly all of its memory, it cannot score."""
        arrays = load_arrays(data)
        shape = TERM_COLUMN_COUNT if with_terms else 0, arrays["lexical"].shape[1]
        term_weights = np.zeros(shape, dtype=np.float32)
        if with_terms:
            term_weights[np.cumsum(arrays["bucket_steps"])] = arrays["lexical"]
        embedding_layer, fast_layer, encoder_layer = (
            LinearLayer.from_arrays(select_by_key_prefix(name, arrays))
            for name in ("meaning", "quick", "encoded")
        )
        threshold_values = arrays["thresholds"].tolist()
        thresholds = RiskThresholds(*threshold_values) if threshold_values else None
        style_classifier = (
            StyleClassifier.from_arrays(style_arrays)
            if (style_arrays := select_by_key_prefix("style", arrays))
            else None
        )
        held_out_arrays = select_by_key_prefix("held_out", arrays)
        form = TextForm(str(arrays.get("form", TextForm.POST)))
        return cls(
            term_weights,
            arrays["centre"],
            embedding_layer,
            fast_layer,
            encoder_layer,
            thresholds,
            form,
            style_classifier,
            float(arrays.get("prior_weight", 0)),
            {
                str(question_id): QuestionHead.from_arrays(
                    select_by_key_prefix(f"question{question_index}", arrays)
                )
                for question_index, question_id in enumerate(arrays.get("questions", ()))
            },
            HeldOutScores.from_arrays(held_out_arrays) if held_out_arrays else None,
        )
