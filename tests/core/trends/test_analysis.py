import random
from datetime import date

import numpy as np
import pytest

from ghirbal.cli.app import execute_command
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows, undo_import
from ghirbal_core.project.project import Project
from ghirbal_core.trends import word_cache
from ghirbal_core.trends.analysis import analyse_trends
from ghirbal_core.trends.periods import PeriodUnit
from ghirbal_core.trends.snapshot import MixedScoresError
from ghirbal_models.task import Task
from ghirbal_models.utils.progress import JobCancelledError
from support.check_samples import add_check_items
from support.erasure import erase_items
from support.streams import (
    MONDAY_TIMESTAMP,
    NEW_WORD,
    WEEK_SECONDS,
    generate_text,
    generate_weeks,
    import_weeks,
    stub_scores,
)


def generate_injected_weeks(seed=0, word=NEW_WORD):
    return generate_weeks(seed, 10, 50, word=word, start=8, rate=12)


@pytest.mark.parametrize("weekday", [0, 3])
@pytest.mark.parametrize("term", [NEW_WORD, "#ارحلوا_عنا", "شلة الزرنبوعة الخضراء"])
def test_an_alert_names_its_term_its_first_day_and_its_tweets(term, weekday, project):
    import_weeks(project, generate_injected_weeks(word=term), MONDAY_TIMESTAMP + weekday * 86_400)
    stub_scores(project)
    (alert,) = analyse_trends(project).alerts
    assert (alert.term, alert.count, alert.is_ongoing) == (term, pytest.approx(24, abs=1), True)
    assert 0 <= (alert.start - date(2025, 3, 3 + weekday)).days <= 1
    assert [term in item.text for item in project.get_items(alert.ids)] == [True] * alert.count


def test_a_word_that_rises_only_among_cleared_tweets_raises_no_alert(project):
    import_weeks(project, generate_injected_weeks())
    stub_scores(project, lambda item: "cleared" if NEW_WORD in item.text else "uncertain")
    assert analyse_trends(project).alerts == ()


def test_reviewing_the_early_weeks_does_not_make_the_later_ones_look_changed(project):
    import_weeks(project, generate_weeks(0, 10, 50, word=NEW_WORD, start=0, rate=15))
    stub_scores(project)
    early_ids = [item.id for item in project.get_items(range(1, 401)) if NEW_WORD in item.text]
    LabelWriter(project, "Rana").label_items(early_ids, "normal")
    assert analyse_trends(project).alerts == ()


def test_reviewing_only_the_late_weeks_does_not_make_them_look_changed(project):
    import_weeks(project, generate_weeks(0, 10, 50, word=NEW_WORD, start=0, rate=15))
    stub_scores(project, lambda item: "cleared" if NEW_WORD in item.text else "flagged")
    late_ids = [item.id for item in project.get_items(range(401, 501)) if NEW_WORD in item.text]
    LabelWriter(project, "Rana").label_items(late_ids, "hate")
    assert analyse_trends(project).alerts == ()


def test_scores_from_two_versions_are_never_compared(project):
    import_weeks(project, generate_injected_weeks())
    stub_scores(project)
    project.index.stale[1:100] = True
    with pytest.raises(MixedScoresError, match="99"):
        analyse_trends(project)


def test_shares_distinguish_human_labels_from_predictions_and_count_copies_once(project):
    texts = generate_weeks(0, 1, 10)[0]
    import_weeks(project, [[*texts, f"RT @someone: {texts[0]}", "no arabic here"]])
    queues = {1: "flagged", 2: "flagged", 3: "flagged", 4: "uncertain", 5: "uncertain"}
    stub_scores(
        project, lambda item: (queues | {11: "flagged", 12: "unscored"}).get(item.id, "cleared")
    )
    labelling = LabelWriter(project, "Rana")
    labelling.label_items([11, 4, 6], "hate")
    labelling.label_items([2], "normal")
    shares = analyse_trends(project, PeriodUnit.WEEK).shares
    flagged, uncertain = shares.flagged, shares.uncertain
    assert np.ravel(
        [flagged.totals, flagged.decided_counts, flagged.predicted_counts]
    ).tolist() == [10, 3, 1]
    assert np.ravel([uncertain.decided_counts, uncertain.predicted_counts]).tolist() == [1, 1]
    assert flagged.get_period_item_ids(0).tolist() == [3, 4, 6, 11]


def test_a_reviewers_target_is_confirmed_and_overrides_the_keyword_prediction(project):
    import_weeks(project, [["حديث عن النساء", "كلام عن اللاجئين", "رأي باللاجئين", "خبر عن الطقس"]])
    stub_scores(project)
    labelling = LabelWriter(project, "Rana")
    labelling.label_items([1], "hate", answers={"targets": ("sect",)})
    labelling.label_items([2], "hate")
    counts = {
        target: (shares.flagged.decided_counts.sum(), shares.flagged.predicted_counts.sum())
        for target, shares in analyse_trends(project).shares_by_target.items()
    }
    assert counts == {"sect": (1, 0), "nationality": (0, 2)}


def test_tweets_with_no_time_are_followed_by_import(project):
    for week_index, week in enumerate(generate_injected_weeks()):
        import_weeks(project, [week], week_index, dated=False)
    stub_scores(project)
    trends = analyse_trends(project)
    assert (trends.unit, len(trends.periods)) == (PeriodUnit.IMPORT, 10)
    assert [alert.term for alert in trends.alerts] == [NEW_WORD]


def test_an_undated_training_set_beside_a_stream_is_not_a_trend(project):
    import_weeks(project, generate_weeks(0, 10, 50))
    import_weeks(
        project, generate_weeks(1, 1, 100, word=NEW_WORD, start=0, rate=50), 0, dated=False
    )
    stub_scores(project)
    trends = analyse_trends(project)
    assert (trends.alerts, trends.drifts, trends.excluded_count) == ((), (), 100)


def test_themes_come_from_the_uncertain_tweets_that_still_wait(project):
    rng = random.Random(0)
    texts = [generate_text(rng, *pair) for pair in [("خبز", "فرن")] * 30 + [("ملعب", "حكم")] * 30]
    import_weeks(project, [texts + generate_weeks(0, 1, 60)[0]])
    stub_scores(project, lambda item: "uncertain")
    LabelWriter(project, "Rana").label_items(range(31, 61), "normal")
    themes = analyse_trends(project).themes
    assert set(themes[0].words[:2]) == {"خبز", "فرن"}
    assert all("خبز" in example for example in themes[0].examples)
    assert not any("ملعب" in theme.words for theme in themes)


def test_items_whose_scores_are_hidden_are_counted_but_never_listed(project):
    import_weeks(project, generate_injected_weeks())
    stub_scores(project, lambda item: "uncertain")
    add_check_items(project, project.index.ids[1::2])
    trends = analyse_trends(project)
    assert (trends.alerts[0].count, trends.shares.uncertain.counts.sum()) == (24, 500)
    for finding in (*trends.alerts, *trends.themes, trends.shares.uncertain):
        assert set(finding.ids % 2) == {1}


def test_a_blind_copy_gives_no_trends_and_no_report(project, run_cli, tmp_path):
    project.update_config(is_blind=True)
    assert "blind" in run_cli("trends", project.path, expect_error=True)
    assert "blind" in run_cli("report", project.path, "-o", tmp_path / "r.html", expect_error=True)


def test_words_are_read_once_even_across_a_cancellation(project, monkeypatch):
    import_weeks(project, generate_injected_weeks())
    stub_scores(project)
    original_read, sizes = word_cache._compute_item_word_keys, []
    monkeypatch.setattr(word_cache, "_BATCH_SIZE", 200)
    monkeypatch.setattr(
        word_cache,
        "_compute_item_word_keys",
        lambda read_project, ids: sizes.append(len(ids)) or original_read(read_project, ids),
    )

    def cancel_analysis(done, total):
        if done:
            raise JobCancelledError

    with pytest.raises(JobCancelledError):
        analyse_trends(project, progress=cancel_analysis)
    assert [analyse_trends(project).alerts[0].term for _ in range(2)] == [NEW_WORD] * 2
    assert sizes == [200, 200, 100]


def test_words_of_items_that_are_gone_do_not_pass_to_new_ones(project):
    import_weeks(project, generate_injected_weeks())
    stub_scores(project)
    analyse_trends(project)
    undo_import(project, 1)
    import_weeks(project, generate_injected_weeks(1, "شنقلوب"))
    stub_scores(project)
    (alert,) = analyse_trends(project).alerts
    assert alert.term == "شنقلوب"
    erase_items(project, alert.ids)
    assert analyse_trends(project).alerts == ()


def test_the_command_finds_a_word_among_imported_labels_of_a_users_own_task(run_cli, tmp_path):
    path, task = tmp_path / "own.ghirbal", Task("own", ("fine", "rude"), ("rude",))
    rows = [
        InputRow(entry, time=MONDAY_TIMESTAMP + week_index * WEEK_SECONDS + index, label="rude")
        for week_index, week in enumerate(generate_injected_weeks())
        for index, entry in enumerate(week)
    ]
    with Project.create(path, task) as project:
        import_rows(project, "stream", rows)
    result = run_cli("trends", path)
    assert [(entry["term"], entry["start"]) for entry in result["alerts"]] == [
        (NEW_WORD, "2025-03-03")
    ]
    assert result["periods"][0]["flagged"]["confirmed"] == 50
    assert [entry["name"] for entry in result["classes"]] == ["rude"]


def test_the_command_handles_an_empty_project(run_cli, project, capsys):
    assert run_cli("trends", project.path)["alerts"] == []
    assert execute_command(["trends", str(project.path)]) == 0
    assert "alerts: 0" in capsys.readouterr().out
