"""Comparison of a new pack with the default pack, which a few hundred labels seldom outperform."""

from itertools import compress

import numpy as np
from sklearn.metrics import average_precision_score

from ghirbal_core.inference.packs import get_default_pack_path
from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_models.pack import Pack
from ghirbal_models.training.examples import LabelledCorpus
from ghirbal_resources.messages import Message

# Below this ratio of unseen texts, the two AP values describe different rows.
_MIN_UNSEEN_RATIO = 0.9


def compare_with_default_pack(pack: Pack, corpus: LabelledCorpus) -> Message | None:
    """Return a warning if the default pack's AP on `corpus` exceeds the cross-validated AP of
    `pack`.
    """
    default_model = ScoringModel(get_default_pack_path(), corpus.task)
    unseen_mask = ~default_model.pack.get_training_overlap_mask(corpus.texts)
    if (
        not default_model.pack.find_ensemble_head(corpus.task)
        or np.mean(unseen_mask) < _MIN_UNSEEN_RATIO
    ):
        return None
    risk = default_model.score_batch(list(compress(corpus.texts, unseen_mask))).risk
    default_ap = average_precision_score(corpus.is_flagged[unseen_mask], risk)
    new_pack_ap = pack.manifest.metrics[corpus.task.name]["average_precision"]
    if default_ap <= new_pack_ap:
        return None
    return Message(
        "On these texts the pack “{name}” ranks better than the new one (AP {theirs:.2f} against "
        "{ours:.2f}). Retraining a project on top of it will probably serve you better.",
        name=default_model.pack.name,
        theirs=default_ap,
        ours=new_pack_ap,
    )
