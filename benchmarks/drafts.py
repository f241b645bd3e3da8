"""ROC AUC on dev rows of draft scores, beside that of all fast members.

python benchmarks/drafts.py [PACK]
"""

import sys
from collections.abc import Sequence

import corpora
import numpy as np
from pack_evaluation import print_table
from sklearn.metrics import roc_auc_score

from ghirbal_models.normalise import normalise
from ghirbal_models.pack import Pack
from ghirbal_models.scorer import Scorer
from ghirbal_models.task import HATE
from ghirbal_models.utils.scores import TextFeatures
from ghirbal_resources import STARTER_PACK


def compute_aucs(pack: Pack, raw_texts: Sequence[str], is_positive: Sequence[bool]) -> list[float]:
    """Return the AUC of the risk from draft features, then from all fast members."""
    texts, scorer = list(map(normalise, raw_texts)), Scorer(pack, HATE)
    risks = (
        scorer.score_features(TextFeatures(texts, compute_features(texts), None)).risk
        for compute_features in (pack.compute_draft_features, pack.compute_fast_features)
    )
    return [roc_auc_score(is_positive, np.nan_to_num(risk)) for risk in risks]


def print_report(pack: Pack) -> None:
    table_rows = []
    for name in ("lhs", "l-hsab", "osact4", "osact5"):
        rows = corpora.LABELLED_CORPORA[name]().dev
        is_flagged = [label != "normal" for label in rows.labels]
        table_rows.append([f"`{name}`", *compute_aucs(pack, rows.texts, is_flagged)])
    cases = corpora.load_hatecheck()
    aucs = compute_aucs(pack, [case.text for case in cases], [case.is_hateful for case in cases])
    print_table("ROC AUC", ["", "Draft", "All fast members"], [*table_rows, ["HateCheck", *aucs]])


if __name__ == "__main__":
    print_report(Pack.load(sys.argv[1] if len(sys.argv) > 1 else STARTER_PACK))
