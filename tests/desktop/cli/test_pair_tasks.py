import numpy as np
import pytest

from ghirbal_core.formats.writers.file_writer import FORMATS
from ghirbal_core.project.grouping import get_group_keys
from ghirbal_core.project.project import Project
from ghirbal_models.metrics.stance_score import compute_fnc1_score
from ghirbal_models.task import HATE
from ghirbal_models.templates.catalogue import STANCE_TEMPLATE
from support.template_data import CLAIMS, PAIRS, read_table, write_table

HEADER = ("claim", "headline", "label")
HEADLINE = f"امروز {CLAIMS[0]}"
TWO_CLAIMS = [(CLAIMS[0], HEADLINE, "agree"), ("قیمت پسته دو برابر شد", HEADLINE, "unrelated")]


@pytest.fixture
def run_import(run_cli, tmp_path):
    def import_table(rows, *options, header=HEADER):
        table = write_table(tmp_path / "pairs.csv", header, rows)
        return run_cli("import", tmp_path / "pairs.ghirbal", table, *options)

    return import_table


@pytest.fixture
def trained_project_path(run_cli, run_import, tmp_path):
    """A project trained with `--labels` only, with no option that declares a pair task."""
    run_import(PAIRS[4:120], "--labels", "agree,disagree,discuss,unrelated")
    run_cli("retrain", tmp_path / "pairs.ghirbal")
    return tmp_path / "pairs.ghirbal"


def test_one_text_under_two_claims_is_two_items_in_two_groups(run_import, tmp_path):
    report = run_import([*TWO_CLAIMS, TWO_CLAIMS[0]], "--template", "persian-stance")
    assert (report["added"], report["duplicates"], report["conflicts"]) == (2, 1, 0)
    with Project(tmp_path / "pairs.ghirbal") as project:
        assert len(set(get_group_keys(project, project.index.ids))) == 2


def test_a_task_of_single_texts_shows_a_claim_but_does_not_count_it(run_import, tmp_path):
    assert run_import([row[:2] for row in TWO_CLAIMS], header=HEADER[:2])["added"] == 1
    with Project(tmp_path / "pairs.ghirbal") as project:
        (item,) = project.get_items([1])
    assert (item.model_input, item.details.context) == (HEADLINE, CLAIMS[0])


def test_a_row_with_no_claim_is_rejected_and_any_column_can_be_the_claim(run_import):
    options = ("--template", "persian-stance", "--claim-column", "rumour")
    report = run_import(
        [*TWO_CLAIMS, (" ", HEADLINE, "")], *options, header=("rumour", *HEADER[1:])
    )
    assert report["added"] == 2
    assert report["rejected_lines"] == [
        {"file": "pairs.csv", "line": 4, "reason": "It has no claim."}
    ]


def test_a_text_is_scored_against_its_own_claim(run_cli, trained_project_path, tmp_path):
    table = write_table(tmp_path / "new.csv", HEADER, [*TWO_CLAIMS, ("", HEADLINE, "")])
    run_cli("score", table, "--project", trained_project_path, "-o", tmp_path / "scores.csv")
    rows = read_table(tmp_path / "scores.csv")
    assert [row["predicted"] for row in rows] == ["agree", "unrelated", ""]
    assert [row["claim"] for row in rows[:2]] == [claim for claim, *_ in TWO_CLAIMS]


def test_a_task_that_the_pack_cannot_read_has_a_posterior_whatever_the_batch(trained_project_path):
    with Project(trained_project_path) as project:
        model_inputs = [item.model_input for item in project.get_items(range(1, 9))]
        batch_scores = project.get_model().score_texts(model_inputs)
        single_draws = np.vstack(
            [project.get_model().score_texts([model_input]).draws for model_input in model_inputs]
        )
    assert (batch_scores.spread > 0.001).all()
    assert np.array_equal(batch_scores.draws, single_draws)


def test_scoring_texts_that_have_no_claims_is_refused(run_cli, trained_project_path, tmp_path):
    table = write_table(tmp_path / "new.csv", ["text"], [[HEADLINE]])
    score_arguments = (
        "score",
        table,
        "--project",
        trained_project_path,
        "-o",
        tmp_path / "scores.csv",
    )
    assert "--claim-column" in run_cli(*score_arguments, expect_error=True)


def test_a_known_text_under_a_new_claim_counts_as_new(run_cli, trained_project_path, tmp_path):
    table = write_table(tmp_path / "test.csv", HEADER, PAIRS[116:])
    result = run_cli("evaluate", table, "--project", trained_project_path)
    assert (result["rows"], result["left_out"]["seen_by_project"]) == (24, 4)
    assert min(result["accuracy"], result["fnc1"]) > 0.9


def test_refinement_finds_a_wrong_stance(run_cli, run_import, tmp_path):
    claim, text, _ = PAIRS[1]
    run_import([(claim, text, "agree"), *PAIRS[2:]], "--template", "persian-stance")
    run_cli("refine", tmp_path / "pairs.ghirbal", "-o", tmp_path / "suspects.csv")
    first_row = read_table(tmp_path / "suspects.csv")[0]
    assert (first_row["claim"], first_row["text"], first_row["predicted"]) == (
        claim,
        text,
        "disagree",
    )


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_reimports_onto_the_same_pairs(run_cli, run_import, tmp_path, format):
    run_import(TWO_CLAIMS, "--template", "persian-stance")
    project, path = tmp_path / "pairs.ghirbal", tmp_path / f"out{FORMATS[format]}"
    run_cli("export", project, "-o", path, "--format", format)
    report = run_cli("import", project, path)
    assert (report["added"], report["duplicates"], report["relabelled"]) == (0, 2, 0)


def test_fnc1_gives_a_quarter_for_the_side_and_the_rest_for_the_stance():
    labels, y_pred = np.array([[0, 0, 1, 2, 3], [0, 1, 1, 3, 0]])
    assert (
        compute_fnc1_score(STANCE_TEMPLATE.task, labels, y_pred) == (0.25 + 0 + 1 + 0.25 + 0) / 3.5
    )
    assert compute_fnc1_score(HATE, labels, y_pred) is None
