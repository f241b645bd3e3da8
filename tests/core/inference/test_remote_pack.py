"""Scoring in a process that keeps the pack's members in the worker."""

import shutil

import numpy as np
import pytest

from ghirbal_core.inference.packs import install_pack, keep_members_in_worker, load_pack
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.review.evidence import compute_evidence
from ghirbal_core.review.label_issues import find_label_issues
from ghirbal_core.review.session import ReviewSession
from ghirbal_core.search.suggestions import suggest_words
from ghirbal_core.utils.worker import get_shared_worker
from ghirbal_models import pack as pack_module
from ghirbal_resources import STARTER_PACK
from ghirbal_resources.messages import GhirbalError
from support.synthetic_corpora import generate_tweet_pairs, import_pairs

TEXTS = ["صباح الخير يا جماعة", "الطقس اليوم حلو"]


@pytest.fixture
def remote_members(monkeypatch):
    """Keep the members in the worker, and fail if this process loads them."""
    load_pack(STARTER_PACK).load_members()
    monkeypatch.setattr(pack_module, "EnsembleMembers", lambda _: pytest.fail("loaded locally"))
    keep_members_in_worker()
    yield
    keep_members_in_worker(False)
    get_shared_worker().close()


def test_scores_equal_those_of_local_members(project, remote_members):
    import_pairs(project, generate_tweet_pairs(4), labelled=False)
    remote_scores = project.get_model().score_texts(TEXTS)
    keep_members_in_worker(False)
    local_features = load_pack(STARTER_PACK).compute_features(
        list(map(project.task.normalise_input, TEXTS))
    )
    assert np.array_equal(
        remote_scores.draws, project.get_model().score_features(local_features).draws
    )


def test_review_search_and_refine_load_no_member(project, remote_members):
    import_pairs(project, generate_tweet_pairs(60))
    finish_scoring(project)
    review_item = ReviewSession(project, "Rana").open_selection(project.index.ids)
    assert compute_evidence(project, review_item).similar_items
    suggest_words(project, review_item.item.text.split()[0])
    assert len(find_label_issues(project)) == 60


def test_a_damaged_member_is_reported(remote_members, tmp_path):
    path = shutil.copytree(STARTER_PACK, tmp_path / "damaged")
    (path / "encoder.onnx").write_bytes(b"x")
    for load in (install_pack, lambda path: load_pack(path).load_members()):
        with pytest.raises(GhirbalError, match=r"encoder\.onnx is missing or has changed"):
            load(path)
