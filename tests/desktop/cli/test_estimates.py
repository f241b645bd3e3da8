import csv

import pytest

from support.synthetic_corpora import generate_weather_pairs

PAIRS = generate_weather_pairs(600, stormy_every=5)


@pytest.fixture
def project_path(run_cli, tmp_path):
    """Two weeks of unlabelled posts for a task that the model does not know."""
    with (posts_path := tmp_path / "posts.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [
            (row, text, f"2025-03-{3 + row // 300 * 7:02}") for row, (text, _) in enumerate(PAIRS)
        ]
        csv.writer(file).writerows([("id", "text", "time"), *rows])
    run_cli("import", path := tmp_path / "work.ghirbal", posts_path, "--labels", "fine,stormy")
    return path


@pytest.fixture
def answer_check_export(run_cli, project_path, tmp_path):
    def answer_rows(*options):
        run_cli(
            "export",
            project_path,
            "--queue",
            "check",
            "-o",
            sheet_path := tmp_path / "check.csv",
            "--overwrite",
            *options,
        )
        with sheet_path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        assert not any(row["label"] or "predicted" in row for row in rows)
        with sheet_path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows({**row, "label": PAIRS[int(row["id"])][1]} for row in rows)
        assert run_cli("import", project_path, sheet_path, "--reviewer", "Rana")["added"] == 0
        return len(rows)

    return answer_rows


def test_the_answered_check_export_gives_status_its_figures(
    run_cli, project_path, answer_check_export
):
    status = run_cli("status", project_path)
    assert (status["prevalence"], status["recall"], status["safe_to_stop"]) == (None, None, False)
    assert answer_check_export() == 50
    status = run_cli("status", project_path)
    assert status["prevalence"]["low"] < 0.2 < status["prevalence"]["high"]
    assert status["recall"]["low"] < status["found"] / 120 < status["recall"]["high"]
    assert status["labels"] == {
        "fine": None,
        "stormy": {key: status[key] for key in ("prevalence", "recall", "found", "safe_to_stop")},
    }
    assert answer_check_export("--draw", 200) == 200
    narrower = run_cli("status", project_path)["prevalence"]
    assert narrower["high"] - narrower["low"] < 0.1


def test_a_filtered_check_export_holds_the_answers_that_its_period_needs(
    run_cli, project_path, answer_check_export
):
    answer_check_export("--since", "2025-03-10")
    week = run_cli("status", project_path, "--since", "2025-03-10")
    assert week["posts"] == 300
    assert week["prevalence"]["low"] < 0.2 < week["prevalence"]["high"]
    periods = run_cli("trends", project_path, "--by", "week")["periods"]
    assert [period["estimate"] for period in periods] == [None, week["prevalence"]]


def test_a_labelled_file_from_an_earlier_month_is_no_trend(
    run_cli, project_path, answer_check_export, tmp_path
):
    with (path := tmp_path / "february.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [
            (*pair, "2025-02-10") for pair in generate_weather_pairs(100, seed=1, stormy_every=2)
        ]
        csv.writer(file).writerows([("text", "label", "time"), *rows])
    run_cli("import", project_path, path)
    answer_check_export()
    february, march = run_cli("trends", project_path, "--by", "month")["periods"]
    assert february["estimate"] is None
    assert march["estimate"] == run_cli("status", project_path)["prevalence"]


def test_the_check_export_refuses_scores(run_cli, project_path, tmp_path):
    arguments = ("export", project_path, "-o", tmp_path / "check.csv")
    assert "--predictions" in run_cli(
        *arguments, "--queue", "check", "--predictions", expect_error=True
    )
    assert "--queue check" in run_cli(*arguments, "--draw", 5, expect_error=True)
