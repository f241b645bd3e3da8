import csv

import pytest

from support.synthetic_corpora import (
    flip_labels,
    generate_tweet_pairs,
    generate_weather_pairs,
    write_pairs,
)


@pytest.fixture
def project_path(tmp_path):
    return tmp_path / "own.ghirbal"


def read_csv(file):
    with file.open(encoding="utf-8-sig") as lines:
        return list(csv.DictReader(lines))


def test_retrain_gives_the_version_in_use_and_whether_it_is_new(run_cli, project_path, tmp_path):
    def run_retrain(*options):
        result = run_cli("retrain", project_path, *options)
        return result["version"], result["promoted"], result["held"]

    run_cli(
        "import",
        project_path,
        write_pairs(tmp_path / "a.csv", generate_weather_pairs(100)),
        "--labels",
        "fine,stormy",
    )
    assert run_retrain() == (1, True, 0)
    assert run_retrain() == (1, False, 0)
    run_cli(
        "import",
        project_path,
        write_pairs(tmp_path / "b.csv", flip_labels(generate_weather_pairs(30, seed=1))),
    )
    assert run_retrain() == (1, False, 30)
    assert run_retrain("--confirm-as", "Huda") == (3, True, 0)
    assert run_retrain("--go-back-to", 1) == (1, False, 0)


@pytest.mark.parametrize("options", [(), ("--quarters",)])
def test_refine_writes_every_label_with_the_wrong_ones_first(
    run_cli, project_path, tmp_path, options
):
    pairs = generate_weather_pairs(300)
    mislabelled_pairs = flip_labels(pairs[:10])
    labelled_file = write_pairs(
        tmp_path / "a.csv", [*pairs[10:], *mislabelled_pairs, ("12345", "fine")]
    )
    run_cli("import", project_path, labelled_file, "--labels", "fine,stormy")
    result = run_cli("refine", project_path, "-o", tmp_path / "out.csv", *options)
    assert result["rows"] == 301
    assert 7 <= result["estimated_wrong_worth_reading"] <= result["estimated_wrong"] <= 13
    assert 10 <= result["worth_reading"] <= 30
    rows = read_csv(tmp_path / "out.csv")
    assert list(rows[0])[:5] == ["id", "text", "label", "predicted", "suspicion"]
    assert {(row["text"], row["label"]) for row in rows[:14]} >= set(mislabelled_pairs)
    assert rows[0]["predicted"] != rows[0]["label"]
    suspicions = [float(row["suspicion"]) for row in rows]
    assert suspicions == sorted(suspicions, reverse=True)
    assert (rows[-1]["text"], rows[-1]["predicted"]) == ("12345", "")


@pytest.mark.parametrize("count", [0, 1])
def test_refine_handles_zero_or_one_label(run_cli, project_path, tmp_path, count):
    run_cli(
        "import",
        project_path,
        write_pairs(tmp_path / "a.csv", [*generate_tweet_pairs(count), ("صباح الخير", "")]),
    )
    result = run_cli("refine", project_path, "-o", tmp_path / "out.csv")
    assert (result["rows"], result["estimated_wrong"]) == (count, None)


@pytest.fixture
def run_simulate(run_cli, tmp_path):
    def run_command(*options, test=None, **run_options):
        pool_file = write_pairs(tmp_path / "pool.csv", generate_tweet_pairs(200))
        test_file = write_pairs(tmp_path / "test.csv", test or generate_tweet_pairs(60, start=300))
        return run_cli("simulate", pool_file, "--test", test_file, *options, **run_options)

    return run_command


def test_a_cold_simulation_starts_from_fifty_labels_and_ends_at_its_budget(run_simulate):
    curve = run_simulate("--cold", "--budget", 90)["curve"]
    assert [point["labels"] for point in curve] == [50, 75, 90]
    assert curve[-1]["macro_f1"] > 0.95
    assert run_simulate("--cold", "--budget", 90)["curve"] == curve


@pytest.mark.parametrize("strategy", ["published", "bald", "random"])
def test_a_simulation_with_the_pack_starts_from_no_labels(run_simulate, strategy):
    curve = run_simulate("--budget", 12, "--strategy", strategy)["curve"]
    assert (curve[0]["labels"], curve[-1]["labels"]) == (0, 12)


def test_test_rows_that_the_expert_labelled_are_left_out(run_simulate):
    result = run_simulate("--cold", "--budget", 1000, test=generate_tweet_pairs(40, start=180))
    assert (result["curve"][-1]["labels"], result["tested"], result["left_out"]) == (200, 20, 20)


def test_a_test_file_with_one_label_is_refused(run_simulate):
    assert "test.csv" in run_simulate(
        "--budget", 9, test=generate_tweet_pairs(1), expect_error=True
    )
