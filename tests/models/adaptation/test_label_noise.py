import numpy as np
import pytest
from scipy.special import softmax

from ghirbal_models.adaptation.label_noise import compute_error_probabilities, fit_label_noise

ROW_COUNT = 6000


def simulate_labels(class_count, error_rate, temperature):
    """Return a miscalibrated model's probabilities, noisy labels, and which of those are wrong."""
    rng = np.random.default_rng(0)
    logits = 4 * rng.normal(size=(ROW_COUNT, class_count))
    true_labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    is_wrong = rng.random(ROW_COUNT) < error_rate
    labels = (true_labels + is_wrong * rng.integers(1, class_count, ROW_COUNT)) % class_count
    return softmax(logits / temperature + np.eye(class_count)[0] / 2, axis=1), labels, is_wrong


@pytest.mark.parametrize("temperature", [0.6, 2])
@pytest.mark.parametrize("error_rate", [0, 0.05, 0.2])
@pytest.mark.parametrize("class_count", [2, 4])
def test_error_probabilities_sum_to_the_number_of_wrong_labels(
    class_count, error_rate, temperature
):
    probabilities, labels, is_wrong = simulate_labels(class_count, error_rate, temperature)
    model = fit_label_noise(probabilities, labels)
    errors = compute_error_probabilities(
        model.calibrate_probabilities(probabilities), labels, model.error_rate
    )
    for mask in (errors >= 0, errors > 0.1):
        assert errors[mask].sum() == pytest.approx(is_wrong[mask].sum(), rel=0.2, abs=25)


def test_no_labels_leave_the_probabilities_unchanged():
    model = fit_label_noise(np.empty((0, 2)), np.empty(0, dtype=np.int64))
    probabilities = np.array([[0.2, 0.8]])
    assert model.calibrate_probabilities(probabilities) == pytest.approx(probabilities)
