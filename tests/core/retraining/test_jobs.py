import pickle
from dataclasses import replace

import pytest

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.decisions import ConsensusStatus, DecisionDetails
from ghirbal_core.retraining import orchestration, version_history
from ghirbal_core.retraining.retraining_job import NoTrainingDataError
from ghirbal_core.retraining.schedule import RetrainingSchedule
from ghirbal_core.store import training_state
from support.erasure import erase_items
from support.synthetic_corpora import generate_weather_pairs, import_pairs


def get_pseudo_labels(project):
    return project.read(training_state.read_pseudo_labels)


def test_a_retraining_job_can_run_in_another_process(custom_task_project):
    import_pairs(custom_task_project, generate_weather_pairs(40))
    job = orchestration.prepare_job(custom_task_project)
    result = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(job)).train_adapter()))
    assert orchestration.record_result(custom_task_project, job, result).is_active


def test_disputed_items_are_out_of_training_and_a_corrected_text_is_in(custom_task_project):
    ids = import_pairs(custom_task_project, generate_weather_pairs(20), labelled=False)
    custom_task_project.update_config(experts=("Huda",))
    LabelWriter(custom_task_project, "Rana").label_items(
        ids[:2], "stormy", DecisionDetails(corrected_text="a gale blows")
    )
    LabelWriter(custom_task_project, "Sami").label_items(ids[1:3], "fine")
    labelled_set = orchestration.prepare_job(custom_task_project).labelled_set
    assert labelled_set.ids.tolist() == [ids[0], ids[2]]
    assert labelled_set.texts[0] == "a gale blows"


def test_near_duplicates_count_as_one_label(custom_task_project):
    pairs = generate_weather_pairs(20)
    import_pairs(
        custom_task_project,
        pairs + [(f"{pairs[0][0]} {index}!", pairs[0][1]) for index in range(30)],
    )
    assert orchestration.retrain_model(custom_task_project).label_count == 20


@pytest.mark.parametrize(
    ("pairs", "reason"),
    [([], "no labels"), ([("calm day", "fine")], "two labels"), ([("123", "fine")], "learn from")],
)
def test_labels_that_cannot_make_a_version_say_why(custom_task_project, pairs, reason):
    import_pairs(custom_task_project, pairs)
    with pytest.raises(NoTrainingDataError, match=reason):
        orchestration.retrain_model(custom_task_project)


def test_two_labels_are_enough_to_start(custom_task_project):
    import_pairs(custom_task_project, generate_weather_pairs(2))
    assert orchestration.retrain_model(custom_task_project).promoted


def test_what_was_learnt_from_an_item_erased_meanwhile_is_dropped(custom_task_project):
    ids = import_pairs(custom_task_project, generate_weather_pairs(20))
    job = orchestration.prepare_job(custom_task_project)
    result = job.train_adapter()
    erase_items(custom_task_project, ids[-1:])
    with pytest.raises(orchestration.StaleResultError):
        orchestration.record_result(custom_task_project, job, result)
    assert custom_task_project.get_model().version == 0


def test_pseudo_labels_have_no_reviewer_and_are_deleted_by_a_decision_or_a_revert(
    custom_task_project,
):
    import_pairs(custom_task_project, generate_weather_pairs(20))
    first_id, second_id = import_pairs(
        custom_task_project, generate_weather_pairs(2, seed=1), labelled=False
    )
    job = orchestration.prepare_job(custom_task_project)
    predictions = {first_id: "fine", second_id: "fine"}
    orchestration.record_result(
        custom_task_project, job, replace(job.train_adapter(), pseudo_labels=predictions)
    )
    assert custom_task_project.count_by_status(ConsensusStatus.LABELLED) == 20
    assert custom_task_project.get_consensus([first_id])[first_id].label is None
    LabelWriter(custom_task_project, "Rana").label_items([first_id], "stormy")
    assert get_pseudo_labels(custom_task_project) == {second_id: "fine"}
    version_history.activate_version(custom_task_project, 0)
    assert get_pseudo_labels(custom_task_project) == {}


def test_a_retraining_is_due_after_a_batch_of_changes(custom_task_project):
    schedule = RetrainingSchedule(custom_task_project)
    ids = import_pairs(custom_task_project, generate_weather_pairs(24))
    assert not schedule.is_due()
    import_pairs(custom_task_project, generate_weather_pairs(1, seed=1))
    assert schedule.is_due()
    orchestration.retrain_model(custom_task_project)
    schedule.reset_state()
    LabelWriter(custom_task_project, "Rana").label_items(ids[:2], "stormy")  # the first already was
    assert schedule.count_new_labels() == 1


def test_old_weights_are_pruned(custom_task_project):
    for seed in range(13):
        import_pairs(custom_task_project, generate_weather_pairs(4, seed))
        orchestration.retrain_model(custom_task_project)
    assert [
        summary.number
        for summary in version_history.list_versions(custom_task_project)
        if not summary.can_activate
    ] == [3, 2]
