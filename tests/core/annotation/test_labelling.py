import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.codebook import Codebook
from ghirbal_core.domain.decisions import ConsensusStatus, DecisionDetails
from ghirbal_core.project.codebook_changes import revise_codebook
from ghirbal_core.project.project import Project
from ghirbal_resources.messages import GhirbalError
from support.codebooks import CODEBOOK
from support.tweets import get_labels, get_targets, import_tweets

SECT = {"targets": ("sect",)}


def get_consensus(project, item_id=1):
    return project.get_consensus([item_id])[item_id]


def test_a_decision_is_in_the_file_as_soon_as_it_is_made(project):
    import_tweets(project, 2)
    LabelWriter(project, "A").label_items([2], "hate")
    with Project(project.path, writable=False) as reader:
        assert get_labels(reader) == [None, "hate"]


def test_a_decision_overrides_an_imported_label_until_it_is_undone(project):
    import_tweets(project, 1, ["hate"])
    labelling = LabelWriter(project, "A")
    labelling.label_items([1], "normal")
    assert (get_consensus(project).label, get_consensus(project).label_source) == (
        "normal",
        "reviewer",
    )
    labelling.undo_action()
    assert (get_consensus(project).label, get_consensus(project).label_source) == (
        "hate",
        "imported",
    )


def test_undo_and_redo_work_across_restarts_and_remove_no_decision(tmp_path):
    path = tmp_path / "p.ghirbal"
    with Project.create(path) as project:
        import_tweets(project, 3)
        LabelWriter(project, "A").label_items(
            [1, 2], "hate", DecisionDetails("a note"), answers=SECT
        )
    with Project(path) as project:
        assert LabelWriter(project, "B").undo_action() == []
        assert LabelWriter(project, "A").undo_action() == [1, 2]
        assert get_labels(project) == [None] * 3
        assert get_targets(project, 2) == ()
    with Project(path) as project:
        assert LabelWriter(project, "A").redo_action() == [1, 2]
        assert get_consensus(project, 2).details == DecisionDetails("a note")
        assert get_targets(project, 2) == ("sect",)
        assert len(project.get_decisions(1)) == 3


def test_each_question_has_its_own_consensus(project):
    import_tweets(project, 1)
    revise_codebook(
        project, Codebook((*project.codebook.questions, CODEBOOK.find_question("tone")))
    )
    project.update_config(experts=("E",))
    LabelWriter(project, "A").label_items([1], "hate", answers=SECT)
    LabelWriter(project, "B").label_items([1], "hate", answers={"targets": ("women",)})
    targets = project.get_consensus([1], "targets")[1]
    assert (targets.status, targets.options) == (ConsensusStatus.DISPUTED, ("sect", "women"))
    LabelWriter(project, "E").answer_items([1], {"targets": ("women",), "tone": "joking"})
    assert get_targets(project, 1) == ("women",)
    assert project.get_consensus([1], "tone")[1].label == "joking"
    assert (get_consensus(project).label, get_consensus(project).reviewers) == ("hate", ("A", "B"))


def test_undo_leaves_a_later_experts_ruling(project):
    import_tweets(project, 1)
    LabelWriter(project, "A").mark_unsure([1])
    LabelWriter(project, "E").label_items([1], "hate")
    LabelWriter(project, "F").label_items([1], "normal")
    LabelWriter(project, "E").undo_action()
    assert get_labels(project) == ["normal"]


def test_skipping_never_removes_a_label(project):
    import_tweets(project, 2, ["hate"])
    assert LabelWriter(project, "A").skip_items([1, 2]) == [2]
    assert [get_consensus(project, item_id).status for item_id in (1, 2)] == [
        ConsensusStatus.LABELLED,
        ConsensusStatus.SKIPPED,
    ]


def test_only_an_expert_resolves_what_another_could_not_tell(project):
    import_tweets(project, 1)
    project.update_config(experts=("E",))
    LabelWriter(project, "A").mark_unsure([1])
    LabelWriter(project, "B").label_items([1], "hate")
    assert get_consensus(project).status == ConsensusStatus.UNSURE
    expert = LabelWriter(project, "E")
    expert.label_items([1], "normal")
    assert (get_consensus(project).label, get_consensus(project).reviewers) == ("normal", ("E",))
    expert.undo_action()
    assert get_consensus(project).status == ConsensusStatus.UNSURE


def test_a_corrected_text_stays_with_its_own_item(project):
    import_tweets(project, 2)
    LabelWriter(project, "A").label_items(
        [2, 1], "normal", DecisionDetails(None, "نص مصحح"), answers=SECT
    )
    assert get_consensus(project, 2).details == DecisionDetails(None, "نص مصحح")
    assert get_targets(project, 2) == ()
    assert get_consensus(project, 1).details == DecisionDetails()


def test_a_change_of_label_keeps_the_note_and_the_corrected_text(project):
    import_tweets(project, 2)
    LabelWriter(project, "A").label_items(
        [2], "hate", DecisionDetails("a note", "نص مصحح"), answers=SECT
    )
    LabelWriter(project, "B").label_items([1, 2], "normal")
    assert get_consensus(project, 2).details == DecisionDetails("a note", "نص مصحح")
    assert get_targets(project, 2) == ()


def test_an_unknown_label_or_a_blank_name_is_refused(project):
    import_tweets(project, 1)
    with pytest.raises(GhirbalError, match="spam"):
        LabelWriter(project, "A").label_items([1], "spam")
    with pytest.raises(GhirbalError, match="name"):
        LabelWriter(project, "  ")
    assert project.get_decisions(1) == []


action_strategy = st.one_of(
    st.tuples(
        st.sampled_from(["hate", "normal", "unsure"]), st.sets(st.integers(1, 3), min_size=1)
    ),
    st.tuples(st.sampled_from(["undo", "redo"]), st.none()),
)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(action_strategy, max_size=12))
def test_undo_and_redo_behave_like_a_stack_of_states(tmp_path_factory, script):
    with Project.create(tmp_path_factory.mktemp("undo") / "p.ghirbal") as project:
        import_tweets(project, 3, ["hate"])
        labelling = LabelWriter(project, "A")
        states, position = [["hate", None, None]], 0
        for action, ids in script:
            if ids is None:
                getattr(labelling, f"{action}_action")()
                position = (
                    max(0, position - 1) if action == "undo" else min(len(states) - 1, position + 1)
                )
            else:
                label = None if action == "unsure" else action
                labelling.label_items(ids, label) if label else labelling.mark_unsure(ids)
                next_state = [
                    label if item_id in ids else old_label
                    for item_id, old_label in enumerate(states[position], 1)
                ]
                states, position = [*states[: position + 1], next_state], position + 1
            assert get_labels(project) == states[position]
            assert project.index.labelled_ids.tolist() == [
                item_id for item_id, item_label in enumerate(states[position], 1) if item_label
            ]
            assert (labelling.can_undo(), labelling.can_redo()) == (
                position > 0,
                position < len(states) - 1,
            )
