import numpy as np
import pytest

from ghirbal_models.heads.held_out_scores import HeldOutScores


def test_trained_texts_get_held_out_scores_and_rows_in_no_fold_borrow_them():
    held_out, fitted = (
        np.column_stack([1 - np.array(risk), risk])
        for risk in ([0.25, 0.75, np.nan, 0.5], [0.7, 0.99, 0.6, 0.1])
    )
    scores = HeldOutScores.from_folds(
        np.array([9, 3, 5, 7]), np.array([1, 1, 1, 0]), held_out, fitted
    )
    replaced = scores.replace_scores(np.full(5, 0.9), np.array([3, 4, 5, 7, 10]), [1])
    assert replaced == pytest.approx([0.75, 0.9, 0.25, 0.5, 0.9])
