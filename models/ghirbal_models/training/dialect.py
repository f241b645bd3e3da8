"""Training of the dialect classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import logit

from ghirbal_models.members.ensemble_members import MEMBER_FILES
from ghirbal_models.members.subword_vectors import SubwordVectors
from ghirbal_models.training.bilstm import fit_bilstm
from ghirbal_models.training.calibration import choose_thresholds
from ghirbal_models.training.examples import LabelledCorpus, merge_corpora
from ghirbal_models.training.lexical import fit_lexical_member
from ghirbal_models.training.member import cross_fit_member
from ghirbal_models.training.stacking import (
    CalibrationSet,
    MemberColumns,
    compute_held_out_logits,
    fit_calibration_layer,
)
from ghirbal_models.utils.arrays import add_key_prefix, dump_arrays, load_arrays
from ghirbal_models.utils.linear_layer import softmax


def fit_dialect_classifier(
    vectors: SubwordVectors, corpora: Sequence[LabelledCorpus], corpus_weights: Mapping[str, float]
) -> bytes:
    """Return the content of `DIALECT_FILE`, from `corpora` whose flagged label is Levantine.

    The output layer is fitted on the corpora in `corpus_weights`, and its threshold on
    `corpora[0]`.
    """
    examples = merge_corpora(corpora)
    lexical = cross_fit_member("lexical", fit_lexical_member, examples)
    bilstm = cross_fit_member("bilstm", partial(fit_bilstm, vectors), examples)
    member_columns = MemberColumns(lexical, 0), MemberColumns(bilstm, lexical.feature_count)
    calibration_set = CalibrationSet.from_parts(
        CalibrationSet.from_corpus(
            examples, corpus, corpus.is_flagged, corpus_weights[corpus.name], corpus is corpora[0]
        )
        for corpus in corpora
        if corpus.name in corpus_weights
    )
    output_layer = fit_calibration_layer(member_columns, calibration_set)
    probabilities = softmax(compute_held_out_logits(output_layer, member_columns, calibration_set))[
        calibration_set.is_primary, 1
    ]
    threshold = choose_thresholds(
        probabilities, calibration_set.labels[calibration_set.is_primary] > 0
    ).predict
    output_layer = replace(output_layer, bias=output_layer.bias - [0, logit(threshold)])
    return dump_arrays(
        {
            **add_key_prefix("lexical", load_arrays(lexical.files[MEMBER_FILES["lexical"]])),
            "bilstm": np.frombuffer(bilstm.files[MEMBER_FILES["bilstm"]], dtype=np.uint8),
            **add_key_prefix("verdict", output_layer.to_arrays()),
        }
    )
