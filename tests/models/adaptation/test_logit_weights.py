"""The bounded fit of weights on logits, against SciPy's optimiser."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from ghirbal_models.adaptation.logit_weights import WeightedLogits, fit_logit_weights


@pytest.mark.parametrize("seed", range(20))
def test_the_weights_minimise_the_penalised_loss_within_their_bounds(seed):
    rng = np.random.default_rng(seed)
    row_count, label_count = rng.choice([3, 30, 400]), rng.integers(2, 5)
    labels = rng.integers(label_count, size=row_count)
    first, second = (
        rng.choice([0.3, 3, 10]) * rng.normal(size=(row_count, label_count))
        + rng.uniform(-2, 6) * np.eye(label_count)[labels]
        for _ in range(2)
    )

    def compute_loss(parameters):
        logits = parameters[0] * first + parameters[1] * second + parameters[2:]
        penalty = (
            (parameters[0] - 1) ** 2 / 0.09 + parameters[1] ** 2 + (parameters[2:] ** 2).sum() / 4
        )
        return penalty / 2 - log_softmax(logits, axis=1)[np.arange(row_count), labels].sum()

    bounds = [(0.5, 2), (0, 2), *[(None, None)] * label_count]
    start = [1, 0, *[0] * label_count]
    expected = minimize(compute_loss, start, bounds=bounds, tol=1e-13).x[:2]
    inputs = [WeightedLogits(first, 1, 0.3, (0.5, 2)), WeightedLogits(second, 0, 1, (0, 2))]
    assert fit_logit_weights(inputs, labels) == pytest.approx(expected, abs=1e-3)
