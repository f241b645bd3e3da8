import pytest

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.config import PackReference, ProjectConfig
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows
from ghirbal_models.utils.scores import RiskThresholds


def test_a_subscriber_gets_one_change_set_after_the_index_is_updated(project):
    import_rows(project, "a", [InputRow("نص أول"), InputRow("نص ثان")])
    assert not len(project.index.labelled_ids)
    events = []
    project.subscribe(
        lambda changes: events.append((changes.kinds, project.index.labelled_ids.tolist()))
    )
    with project.transaction():
        LabelWriter(project, "Rana").label_items([2], "normal")
        project.update_config(guide="Ask the group")
    assert events == [(ChangeKind.DECISIONS | ChangeKind.SETTINGS, [2])]


def test_a_failed_transaction_stores_and_publishes_nothing(project):
    events = []
    project.subscribe(events.append)

    def write_and_fail():
        with project.transaction():
            project.update_config(guide="Ask the group")
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        write_and_fail()
    project.update_config(experts=("Huda",))
    assert (project.config.guide, len(events)) == ("", 1)


def test_the_configuration_survives_serialisation():
    thresholds = {"a": RiskThresholds(0.1, 0.5, 0.9), "b": None}
    config = ProjectConfig(
        ("Huda",), "g", PackReference("a", "A"), thresholds, "bald", 0.8, "R", True
    )
    assert ProjectConfig.from_settings(config.to_settings()) == config
