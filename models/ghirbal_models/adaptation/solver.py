"""A solver for softmax regression with per-row logit offsets and per-column prior variances.

scikit-learn supports neither.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from ghirbal_models.text.ngrams import SparseMatrix
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import FloatArray, IntArray

_MAX_ITERATIONS = 60
# Held-out accuracy settles long before the weights do, so large problems stop early.
_LARGE_ROW_COUNT, _MAX_LARGE_ITERATIONS = 30_000, 18
_TOLERANCE = 1e-4  # on the preconditioned squared gradient norm, per unit of row weight
_TYPICAL_CURVATURE = 0.1  # of one row's loss; sets the diagonal preconditioner
_MAX_LINE_SEARCH_ITERATIONS = 12
_LINE_SEARCH_TOLERANCE = 0.1
_MAX_LOGIT_STEP = 8  # in logits
_EPSILON = 1e-12


@dataclass(frozen=True)
class DesignMatrix:
    """The float32 columns of `sparse_block`, followed by those of `dense_block`.

    Products take one vector at a time: SciPy's sparse kernel for several is slower per vector.
    """

    sparse_block: SparseMatrix
    dense_block: FloatArray

    @cached_property
    def _transposed_sparse_block(self) -> scipy.sparse.csc_array:
        return self.sparse_block.T

    @cached_property
    def mean_squares(self) -> FloatArray:
        """The mean square of each column."""
        block = self.sparse_block
        squares = scipy.sparse.csr_array((block.data**2, block.indices, block.indptr), block.shape)
        row_shares = np.full(block.shape[0], 1 / block.shape[0], dtype=np.float32)
        return np.concatenate([row_shares @ squares, row_shares @ self.dense_block**2])

    def compute_gram_matrix(self, column_weights: FloatArray) -> FloatArray:
        """Return the (n, n) products of the rows, with each column weighted."""
        sparse_weights, dense_weights = np.split(column_weights, [self.sparse_block.shape[1]])
        sparse_products = (
            self.sparse_block @ scipy.sparse.diags_array(sparse_weights) @ self.sparse_block.T
        )
        dense_products = self.dense_block * dense_weights @ self.dense_block.T
        return np.asarray(sparse_products.toarray() + dense_products)

    def multiply_weights(self, weights: FloatArray) -> FloatArray:
        """Map (m, columns) `weights` to (m, n) outputs."""
        split = self.sparse_block.shape[1]
        return np.stack(
            [self.sparse_block @ row[:split] + self.dense_block @ row[split:] for row in weights]
        )

    def multiply_residuals(self, residuals: FloatArray) -> FloatArray:
        """Map (m, n) `residuals` to (m, columns) gradients."""
        return np.stack(
            [
                np.concatenate([self._transposed_sparse_block @ row, row @ self.dense_block])
                for row in residuals
            ]
        )


def build_contrast_matrix(label_count: int) -> FloatArray:
    """Return (k - 1, k) Helmert contrasts, scaled so that a unit prior applies to the log odds."""
    return np.asarray(scipy.linalg.helmert(label_count) / np.sqrt(2), dtype=np.float32)


def _compute_dot_product(left: FloatArray, right: FloatArray) -> float:
    return float(np.vdot(left, right))


class _SoftmaxLoss:
    """The weighted log loss of logits with shape (k, n)."""

    def __init__(self, labels: IntArray, class_count: int, row_weights: FloatArray) -> None:
        self.targets = np.eye(class_count, dtype=np.float32)[:, labels]
        self.row_weights = row_weights.astype(np.float32)

    @staticmethod
    def _compute_probabilities(logits: FloatArray) -> FloatArray:
        exponentials = np.exp(logits - logits.max(axis=0))
        return np.asarray(exponentials / exponentials.sum(axis=0))

    def compute_gradient(self, logits: FloatArray) -> FloatArray:
        return np.asarray((self._compute_probabilities(logits) - self.targets) * self.row_weights)

    def find_step_size(
        self, logits: FloatArray, direction: FloatArray, prior_slope: float, prior_curvature: float
    ) -> float:
        """Return the step along `direction` that minimises the loss plus the prior's penalty."""
        step, low, high = 0.0, 0.0, np.inf
        target_direction = (self.targets * direction).sum(axis=0)
        max_step = _MAX_LOGIT_STEP / (float(np.abs(direction).max()) + _EPSILON)
        slopes = []
        for _ in range(_MAX_LINE_SEARCH_ITERATIONS):
            weighted_direction = self._compute_probabilities(logits + step * direction) * direction
            mean = weighted_direction.sum(axis=0)
            variance = np.maximum((weighted_direction * direction).sum(axis=0) - mean * mean, 0)
            slope = prior_slope + step * prior_curvature
            slope += _compute_dot_product(self.row_weights, mean - target_direction)
            curvature = prior_curvature + _compute_dot_product(self.row_weights, variance)
            # Where the model is confident the loss is flat, and Newton's step can overshoot.
            newton_step = step + min(-slope / (curvature + _EPSILON), max_step)
            low, high = (step, high) if slope < 0 else (low, step)
            step = newton_step if low <= newton_step <= high else (low + high) / 2
            slopes.append(abs(slope))
            if slopes[-1] <= _LINE_SEARCH_TOLERANCE * slopes[0] + _EPSILON:
                break
        return step


def solve_softmax_regression(
    design: DesignMatrix,
    offsets: FloatArray,
    labels: IntArray,
    row_weights: FloatArray,
    prior_variances: FloatArray,
    progress: ProgressCallback = ignore_progress,
) -> tuple[FloatArray, FloatArray]:
    """Fit by preconditioned Polak-Ribière conjugate gradients, from (n, k) `offsets`.

    Return the (columns, k) weights and the (n, k) logits. A row with weight 0 is held out, and a
    column with variance 0 is unused.
    """
    basis = build_contrast_matrix(offsets.shape[1])
    loss = _SoftmaxLoss(labels, offsets.shape[1], row_weights)
    total_weight = float(row_weights.sum())
    precisions = (1 / (prior_variances + _EPSILON)).astype(np.float32)
    preconditioner = 1 / (precisions + _TYPICAL_CURVATURE * total_weight * design.mean_squares)
    logits = np.array(offsets.T, dtype=np.float32, order="C")
    weights = np.zeros((len(basis), len(precisions)), dtype=np.float32)
    direction = np.zeros_like(weights)
    previous_gradient: FloatArray = np.zeros_like(weights)
    previous_squared_norm = np.inf
    for _ in range(_MAX_LARGE_ITERATIONS if len(labels) > _LARGE_ROW_COUNT else _MAX_ITERATIONS):
        progress(0, None)  # lets the caller cancel
        prior_gradient = weights * precisions
        gradient = design.multiply_residuals(basis @ loss.compute_gradient(logits)) + prior_gradient
        scaled_gradient = gradient * preconditioner
        squared_norm = _compute_dot_product(gradient, scaled_gradient)
        if squared_norm <= _TOLERANCE * (1 + total_weight):
            break
        overlap = _compute_dot_product(scaled_gradient, previous_gradient)
        beta = max(0, (squared_norm - overlap) / previous_squared_norm)
        is_descent = beta * _compute_dot_product(gradient, direction) < squared_norm
        direction = beta * is_descent * direction - scaled_gradient
        logit_direction = basis.T @ design.multiply_weights(direction)
        step = loss.find_step_size(
            logits,
            logit_direction,
            _compute_dot_product(direction, prior_gradient),
            _compute_dot_product(direction, direction * precisions),
        )
        weights += step * direction
        logits += step * logit_direction
        previous_gradient, previous_squared_norm = gradient, squared_norm
    return weights.T @ basis, logits.T
