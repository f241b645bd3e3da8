"""Agreement between reviewers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from ghirbal_models.metrics.agreement import compute_cohen_kappa, compute_krippendorff_alpha


def test_alpha_matches_krippendorffs_worked_example():
    # "Computing Krippendorff's Alpha-Reliability" (2011), example C: four coders, missing values.
    coders = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    units = [[label for label in unit if label != "."] for unit in zip(*coders, strict=True)]
    assert compute_krippendorff_alpha(units) == pytest.approx(0.743, abs=5e-4)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc")), min_size=1))
def test_kappa_matches_scikit_learn(pairs):
    if len({label for pair in pairs for label in pair}) == 1:
        assert compute_cohen_kappa(pairs) is compute_krippendorff_alpha(pairs) is None
    else:
        assert compute_cohen_kappa(pairs) == pytest.approx(
            cohen_kappa_score(*zip(*pairs, strict=True))
        )
