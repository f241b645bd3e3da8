"""The order in which a project's items get their scores."""

from dataclasses import replace

import numpy as np
import pytest

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.inference.packs import load_pack
from ghirbal_core.project import scoring
from ghirbal_core.project.item_index import ScoringStage
from ghirbal_core.project.queues import ReviewQueue, assign_queues
from ghirbal_models.normalise import normalise
from ghirbal_models.pack_format.manifest import (
    DRAFT_FILE,
    PackManifest,
    compute_checksum,
    read_pack,
    write_pack,
)
from ghirbal_models.training.draft_fitting import fit_draft_layer
from ghirbal_models.utils.arrays import dump_arrays
from ghirbal_models.utils.scores import RiskThresholds
from ghirbal_resources import STARTER_PACK
from support.tweets import TEXTS, import_tweets

DRAFT_TEXTS = [
    *(f"الطقس حلو اليوم والحرارة {degrees}" for degrees in range(20)),
    "123",
    "انت غبي وحمار وتافه يا كلب",
]


def run_scoring_stages(project):
    """Run every scoring batch, as the background scheduler does. Return the stage of each."""
    completed_stages = []
    while batch := scoring.get_next_scoring_job(project, encode_first=True):
        scoring.store_scores(project, batch.compute_scores())
        completed_stages.append(batch.stage)
    return completed_stages


def test_a_pack_with_no_encoder_reads_each_item_once(project, monkeypatch):
    monkeypatch.setattr(PackManifest, "has_encoder", False)
    import_tweets(project, 10)
    assert run_scoring_stages(project) == [ScoringStage.FINAL]


def test_an_encoder_follows_the_ranking_and_leaves_the_groups_alone(project, encoder_pack):
    project.set_pack(encoder_pack)
    import_rows(
        project, "a.csv", [InputRow(TEXTS[0]), InputRow(f"RT @a {TEXTS[0]}"), InputRow(TEXTS[1])]
    )
    LabelWriter(project, "Rana").label_items([1], "normal")
    assert run_scoring_stages(project) == [ScoringStage.PROVISIONAL, ScoringStage.FINAL]
    assert project.index.get_near_duplicates(1).tolist() == [2]
    assert project.index.group_answered[1:].tolist() == [True, True, False]


def test_an_item_round_trips_whatever_its_text(project):
    texts = ['a\0b "c" \\u0041 \\', "[1, 2]", "null", "\u2028🌞\n\t\x7f", "0012"]
    import_rows(project, "odd.csv", [InputRow(text, source_id=text) for text in texts])
    items = project.get_items([5, 4, 99, 3, 2, 1, 1])
    assert [item.text for item in items] == [*texts[::-1], texts[0]]
    assert all(item.source_id == item.text for item in items)


@pytest.fixture(scope="module")
def draft_pack(tmp_path_factory):
    """The starter, with a draft layer fitted on the test posts."""
    manifest, files = read_pack(STARTER_PACK)
    layer = fit_draft_layer(load_pack(STARTER_PACK), list(map(normalise, DRAFT_TEXTS)))
    files[DRAFT_FILE] = dump_arrays(layer.to_arrays())
    checksums = {**manifest.checksums, DRAFT_FILE: compute_checksum(files[DRAFT_FILE])}
    path = tmp_path_factory.mktemp("packs") / "draft"
    write_pack(path, replace(manifest, checksums=checksums), files)
    return path


@pytest.fixture
def drafted_project(project, draft_pack, monkeypatch):
    """A project whose first 2 items are ranked, and whose other items have drafts."""
    monkeypatch.setattr(scoring, "FIRST_BATCH_SIZE", 2)
    monkeypatch.setattr(scoring, "QUICK_BATCH_SIZE", 8)
    project.set_pack(draft_pack)
    import_rows(project, "a.csv", list(map(InputRow, DRAFT_TEXTS)))
    assert run_next_job(project).stage == ScoringStage.PROVISIONAL
    while len(scoring.find_ids_to_draft(project)):
        assert run_next_job(project).stage == ScoringStage.UNREAD
    return project


def run_next_job(project):
    score_batch = scoring.get_next_scoring_job(project, encode_first=True).compute_scores()
    scoring.store_scores(project, score_batch)
    return score_batch


def test_a_draft_queues_an_insult_and_clears_nothing(drafted_project):
    index = drafted_project.index
    item_queues = assign_queues(index, drafted_project.get_model().thresholds)
    assert np.isfinite(index.draft_risk[3:]).all()
    assert item_queues[-1] in (ReviewQueue.UNCERTAIN, ReviewQueue.FLAGGED)
    assert np.isnan(index.risk[item_queues == ReviewQueue.UNREAD]).sum() > len(DRAFT_TEXTS) / 2
    assert ReviewQueue.CLEARED not in assign_queues(index, RiskThresholds(1, 1, 1))[3:]
    assert (index.stage[3:] == ScoringStage.UNREAD).all()


def test_all_fast_members_replace_the_drafts_highest_first(drafted_project):
    assert len(DRAFT_TEXTS) in run_next_job(drafted_project).ids
    assert ScoringStage.UNREAD not in run_scoring_stages(drafted_project)
    index, model = drafted_project.index, drafted_project.get_model()
    assert np.isnan(index.draft_risk).all()
    np.testing.assert_array_equal(
        index.risk[1:], model.score_batch(list(map(normalise, DRAFT_TEXTS))).risk
    )


def test_a_small_backlog_gets_no_drafts(project, draft_pack, monkeypatch):
    monkeypatch.setattr(scoring, "FIRST_BATCH_SIZE", 2)
    project.set_pack(draft_pack)
    import_rows(project, "a.csv", list(map(InputRow, DRAFT_TEXTS)))
    assert ScoringStage.UNREAD not in run_scoring_stages(project)
