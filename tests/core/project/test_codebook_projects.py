"""Projects with a codebook: priors, further questions, threats and changes."""

import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.annotation.question_statistics import compute_question_statistics
from ghirbal_core.domain.decisions import ConsensusStatus
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_core.project.codebook_changes import revise_codebook
from ghirbal_core.project.project import Project
from ghirbal_core.project.queues import ReviewQueue, assign_queues
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.retraining.orchestration import retrain_model
from ghirbal_core.review.option_queues import build_revisit_offers, rank_undecided_items
from ghirbal_core.review.session import ReviewSession
from ghirbal_core.team.merging import merge_copies
from ghirbal_core.team.splitting import SplitPlan, split_project
from ghirbal_models.task import HATE, Task
from ghirbal_models.utils.scores import RiskQueue, RiskThresholds, ThreatLevel
from ghirbal_resources import STARTER_PACK
from support.codebooks import CODEBOOK, CODEBOOK_TOML, add_option, update_option
from support.tweets import TEXTS

POSTS = [
    "صباح الخير يا جماعة",
    "اسكت يا حمار يا غبي",
    "اجتماع عن أوضاع اللاجئين",
    "اربح جائزة الآن",
]
GREETING, INSULT, REFUGEES, PRIZE = 1, 2, 3, 4


@pytest.fixture
def coded(tmp_path):
    with Project.create(
        tmp_path / "coded.ghirbal", replace(HATE, name="custom"), CODEBOOK
    ) as project:
        import_rows(project, "posts", map(InputRow, POSTS))
        finish_scoring(project)
        yield project


@pytest.fixture
def copy_path(coded, tmp_path):
    """The path of a copy of `coded` that was made before any decision or change."""

    return split_project(coded, tmp_path / "copies", SplitPlan(["Omar"], experts=["Lead"]))[0].path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize(
    "task", [CODEBOOK.build_task(HATE), Task("custom", ("ok", "x", "y"), ("x", "y"))]
)
def test_own_labels_have_the_risk_of_the_built_in_task_before_any_label(task):
    expected = ScoringModel(STARTER_PACK, HATE).score_texts(POSTS)
    scores = ScoringModel(STARTER_PACK, task).score_texts(POSTS)
    assert scores.risk == pytest.approx(expected.risk, abs=1e-4)
    assert scores.queue.tolist() == expected.queue.tolist()


def test_keywords_rank_an_option_and_match_with_affixes(coded):
    probabilities = coded.index.get_probabilities("p_targets_refugees")
    assert probabilities[REFUGEES] > 0.5 > probabilities[GREETING]
    assert np.isnan(coded.index.get_probabilities("p_tone_joking")).all()
    revise_codebook(
        coded, add_option(CODEBOOK, "label", "spam", is_flagged=True, keywords=("اربح",))
    )
    finish_scoring(coded)
    assert rank_undecided_items(coded, "p_spam")[0] == PRIZE


def test_labels_outweigh_a_prior_that_is_wrong(tmp_path):
    task = Task("custom", ("other", "weather"), ("weather",))
    rows = [
        InputRow(
            f"{text} {'مطر وثلج' if row % 2 else 'يا حمار يا غبي'}", label=task.labels[row % 2]
        )
        for row, text in enumerate(TEXTS[::7][:60])
    ]
    with Project.create(tmp_path / "weather.ghirbal", task) as project:
        import_rows(project, "rows", rows)
        assert retrain_model(project).promoted
        risk = project.get_model().score_texts(["بكرا مطر وثلج", POSTS[INSULT - 1]]).risk
    assert risk[0] > 0.5 > risk[1]


def test_likely_threat_leads_review_and_is_never_cleared(coded):
    index, session = coded.index, ReviewSession(coded, "Rana")
    assert assign_queues(index, coded.get_model().thresholds)[GREETING] == ReviewQueue.CLEARED
    index.threat_level[GREETING], index.signals[GREETING] = ThreatLevel.LIKELY, 1
    assert assign_queues(index, coded.get_model().thresholds)[GREETING] == ReviewQueue.UNCERTAIN
    assert session.count_by_queue()[ReviewQueue.URGENT] == 1
    assert session.show_next_item().item.id == GREETING
    session.label_item("normal")
    assert session.count_by_queue()[ReviewQueue.URGENT] == 0


def test_scored_threat_is_not_cleared_under_any_threshold():
    model = ScoringModel(STARTER_PACK, HATE, threshold_override=RiskThresholds(1.1, 1.2, 1.3))
    scores = model.score_texts(["والله لاقتلك واذبحك 🔪", POSTS[0]])
    assert scores.queue.tolist() == [RiskQueue.UNCERTAIN, RiskQueue.CLEARED]


def test_review_asks_each_question_and_stores_no_suggestion(coded):
    session = ReviewSession(coded, "Rana")
    session.open_selection([REFUGEES, GREETING])
    targets, tone = session.label_item("hatred").pending_questions
    assert (targets.suggested_options, tone.suggested_options) == (("refugees",), ())
    assert coded.get_consensus([REFUGEES])[REFUGEES].label == "hatred"
    session.answer_question(None)
    assert not coded.get_decisions(REFUGEES, "targets")
    assert session.answer_question(("joking",)).item.id == GREETING
    assert session.undo_action().pending_questions[0].question.id == "tone"
    session.answer_question(("serious",))
    assert coded.get_consensus([REFUGEES], "tone")[REFUGEES].label == "serious"
    assert session.label_item("normal") is None


def test_dispute_on_one_question_leaves_the_others_settled(coded, copy_path):
    with Project(copy_path) as copy:
        LabelWriter(copy, "Omar").label_items(
            [INSULT], "insult", answers={"tone": "joking", "targets": ("other",)}
        )
    LabelWriter(coded, "Rana").label_items(
        [INSULT], "insult", answers={"tone": "serious", "targets": ("other",)}
    )
    merge_copies(coded, [copy_path])
    targets, tone = compute_question_statistics(coded)
    assert (targets.answered_count, targets.shared_item_count, tone.disputed_count) == (1, 1, 1)
    session = ReviewSession(coded, "Lead")
    (pending,) = session.open_queue(ReviewQueue.DISPUTED).pending_questions
    assert pending.question.id == "tone"
    assert session.answer_question(("joking",)) is None
    assert coded.get_consensus([INSULT], "tone")[INSULT].label == "joking"


def test_older_copy_loses_no_decision_on_merged_or_retired_options(coded, copy_path):
    with Project(copy_path) as copy:
        LabelWriter(copy, "Omar").label_items(
            [INSULT], "insult", answers={"targets": ("women", "other")}
        )
        LabelWriter(copy, "Omar").label_items([PRIZE], "incitement")
    LabelWriter(coded, "Rana").label_items([INSULT], "hatred")
    revised = update_option(CODEBOOK, "label", "insult", merged_into="hatred")
    revised = update_option(revised, "label", "incitement", is_retired=True)
    revise_codebook(
        coded, revised := update_option(revised, "targets", "women", merged_into="other")
    )
    merge_copies(coded, [copy_path])
    assert coded.codebook == revised
    assert [coded.task.labels[index] for index in coded.index.label[[INSULT, PRIZE]]] == [
        "hatred",
        "incitement",
    ]
    assert coded.get_consensus([INSULT], "targets")[INSULT].options == ("other",)
    revise_codebook(coded, CODEBOOK)
    assert coded.index.status[INSULT] == ConsensusStatus.DISPUTED
    assert coded.get_consensus([INSULT], "targets")[INSULT].options == ("women", "other")


def test_concurrent_changes_merge_alike_in_both_directions(coded, copy_path, tmp_path):
    ours = update_option(CODEBOOK, "label", "insult", merged_into="hatred")
    copy_codebook = update_option(CODEBOOK, "label", "hatred", merged_into="insult")
    revise_codebook(coded, add_option(ours, "label", "spam", is_flagged=True, key="S"))
    with Project(copy_path) as copy:
        revise_codebook(copy, add_option(copy_codebook, "label", "scam", is_flagged=True, key="S"))
        LabelWriter(copy, "Omar").label_items([PRIZE], "scam")
    merge_copies(coded, [shutil.copy(copy_path, tmp_path / "returned.ghirbal")])
    with Project(copy_path) as copy:
        merge_copies(copy, [coded.path])
        assert copy.codebook == coded.codebook
    assert {"spam", "scam", "insult", "hatred"} < set(coded.task.active_labels)
    assert coded.task.labels[coded.index.label[PRIZE]] == "scam"


def test_trained_version_survives_a_new_option_which_is_offered_for_revisit(project):
    import_rows(
        project,
        "posts",
        [InputRow(text, label="hate" if row == 1 else "normal") for row, text in enumerate(POSTS)],
    )
    retrain_model(project)
    previous, risk = project.codebook, project.get_model().score_texts(POSTS).risk
    revise_codebook(
        project, add_option(previous, "label", "spam", is_flagged=True, keywords=("جائزة",))
    )
    scores = project.get_model().score_texts(POSTS)
    assert project.get_model().version == 1
    assert scores.risk[:2] == pytest.approx(risk[:2], abs=0.05)
    (offer,) = build_revisit_offers(project, previous)
    assert (offer.option.id, offer.ids.tolist()) == ("spam", [PRIZE])


def test_command_line_learns_a_question_and_round_trips_its_column(run_cli, tmp_path):
    project, codebook, rows = (tmp_path / name for name in ("a.ghirbal", "book.toml", "rows.csv"))
    codebook.write_text(CODEBOOK_TOML, encoding="utf-8")
    endings = [("يا غبي", "Women; other", "serious"), ("يا حمار هههه", "other", "joking")]
    with rows.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["text", "label", "targets", "tone"])
        for row, text in enumerate(TEXTS[::7][:40]):
            writer.writerow([f"{text} {endings[row % 2][0]}", "insult", *endings[row % 2][1:]])
    run_cli("import", project, rows, "--codebook", codebook)
    run_cli("retrain", project)
    run_cli(
        "export",
        project,
        "--all",
        "--predictions",
        "--sort",
        "p_tone_joking",
        "-o",
        tmp_path / "out.csv",
    )
    run_cli("score", rows, "--project", project, "-o", tmp_path / "scores.csv")
    first, *_, last = read_csv(tmp_path / "out.csv")
    assert (first["tone"], last["targets"]) == ("joking", "women; other")
    assert float(first["p_tone_joking"]) > 0.7 > 0.3 > float(last["p_tone_joking"])
    assert (
        {"p_targets_women", "p_insult"}
        < read_csv(tmp_path / "scores.csv")[0].keys()
        <= first.keys()
    )

    run_cli("codebook", project, "-o", tmp_path / "written.toml")
    assert not run_cli("codebook", project, "--set", tmp_path / "written.toml")["changed"]
    codebook.write_text(
        CODEBOOK_TOML.replace('"insult" }', '"insult", merged_into = "hatred" }'), encoding="utf-8"
    )
    assert run_cli("codebook", project, "--set", codebook)["changed"]
    assert run_cli("import", project, rows)["relabelled"] == 0
    assert run_cli("export", project, "--label", "hatred", "-o", tmp_path / "out.csv")["rows"] == 40
    assert run_cli("export", project, "--queue", "urgent", "-o", tmp_path / "out.csv")["rows"] == 0
    rows.write_text("text,label,tone\nمرحبا يا غبي,hatred,angry\n", encoding="utf-8")
    assert "line 2: “angry”" in run_cli("import", project, rows, expect_error=True)
