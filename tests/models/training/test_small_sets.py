import numpy as np

from ghirbal_models.training.member import TrainedMember
from ghirbal_models.training.stacking import CalibrationSet, MemberColumns, fit_calibration_layer


def test_the_noise_of_a_member_that_learnt_nothing_is_not_magnified():
    labels = np.arange(300) % 2
    noise = np.random.default_rng(0).normal(0.002 * labels, 0.01)[:, None]
    in_domain_mask = np.ones(300, dtype=bool)
    evidence = CalibrationSet(np.arange(300), labels, np.ones(300), in_domain_mask, ~in_domain_mask)
    layer = fit_calibration_layer([MemberColumns(TrainedMember("encoder", {}, noise), 0)], evidence)
    # The final fit's logits may differ by 0.1 from the held-out logits.
    assert np.abs(layer(noise + 0.1) - layer(noise)).max() < 0.2
