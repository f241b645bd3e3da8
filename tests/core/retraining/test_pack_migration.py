"""Migration of a project that was trained on the starter of an earlier release."""

import csv
import shutil
from pathlib import Path

import pytest

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.annotation.training_status import read_label_training_state
from ghirbal_core.inference import packs
from ghirbal_core.project.project import Project
from ghirbal_core.retraining import orchestration, version_history
from ghirbal_core.retraining.pack_migration import migrate_to_current_pack
from ghirbal_core.team.splitting import SplitPlan, split_project
from ghirbal_models.utils.scores import NO_LABEL, RiskThresholds
from ghirbal_resources.messages import GhirbalError
from support.synthetic_corpora import WEATHER_TASK, generate_weather_pairs, import_pairs

TESTS_DIRECTORY = Path(__file__).parents[2]
CUSTOM_THRESHOLDS = RiskThresholds(0.2, 0.3, 0.7)


@pytest.fixture
def legacy_project_path(tmp_path, monkeypatch, encoder_pack):
    """The path of a custom-task project, trained on a starter that is no longer installed."""
    with monkeypatch.context() as patch:
        patch.setattr(packs, "STARTER_PACK", encoder_pack)
        with Project.create(tmp_path / "earlier.ghirbal", WEATHER_TASK) as project:
            import_pairs(project, generate_weather_pairs(60))
            assert orchestration.retrain_model(project).promoted
            project.override_thresholds(CUSTOM_THRESHOLDS)
    monkeypatch.setattr(packs, "PREVIOUS_STARTER_PACK_IDS", (packs.load_manifest(encoder_pack).id,))
    return project.path


def test_migration_retrains_once_and_keeps_its_history_and_thresholds(legacy_project_path):
    with Project(legacy_project_path) as project:
        migrate_to_current_pack(project)
        migrate_to_current_pack(project)
        summaries = version_history.list_versions(project)
        assert [
            (summary.number, summary.is_active, summary.can_activate) for summary in summaries
        ] == [
            (2, True, True),
            (1, False, False),
            (0, False, True),
        ]
        assert summaries[0].label_count == summaries[1].label_count
        assert project.get_model().thresholds == CUSTOM_THRESHOLDS
        with pytest.raises(GhirbalError, match="cannot be used"):
            version_history.activate_version(project, 1)
        version_history.activate_version(project, 0)
        assert not project.pending_migration_version


def test_the_earlier_starters_features_leave_the_cache(legacy_project_path):
    with Project(legacy_project_path) as project:
        project.cache_directory.mkdir(parents=True, exist_ok=True)
        (
            outdated_cache := project.cache_directory
            / f"features-{project.get_model().pack_id_history[1]}-quick.sqlite"
        ).touch()
        migrate_to_current_pack(project)
        assert not outdated_cache.exists()


def test_labels_given_since_still_have_to_pass_validation(legacy_project_path):
    with Project(legacy_project_path) as project:
        ids = import_pairs(project, generate_weather_pairs(5, seed=1), labelled=False)
        LabelWriter(project, "Rana").label_items(ids, "stormy")
        migrate_to_current_pack(project)
        assert (read_label_training_state(project, project.index).label[ids] == NO_LABEL).all()
        assert version_history.list_versions(project)[0].label_count == 60


def test_commands_that_only_read_score_with_it_and_leave_the_file_alone(
    legacy_project_path, run_cli, tmp_path
):
    expected, original_bytes = (
        dict(generate_weather_pairs(20, seed=2)),
        legacy_project_path.read_bytes(),
    )
    (tmp_path / "new.txt").write_text("\n".join(expected), encoding="utf-8")
    run_cli(
        "score", tmp_path / "new.txt", "-o", tmp_path / "out.csv", "--project", legacy_project_path
    )
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert {row["text"]: row["predicted"] for row in csv.DictReader(file)} == expected
    assert run_cli("status", legacy_project_path)["version"] == 1
    assert legacy_project_path.read_bytes() == original_bytes


def test_a_reviewers_copy_is_retrained_from_the_labels_that_it_holds(
    legacy_project_path, tmp_path, monkeypatch, encoder_pack
):
    with monkeypatch.context() as patch:
        patch.setattr(packs, "STARTER_PACK", encoder_pack)
        with Project(legacy_project_path) as project:
            import_pairs(project, generate_weather_pairs(10, seed=1), labelled=False)
            migrate_to_current_pack(project)
            (copy,) = split_project(project, tmp_path, SplitPlan(["Rana"]))
    with Project(copy.path) as project:
        migrate_to_current_pack(project)
        assert project.get_model().weights


def test_a_project_of_the_first_release_is_migrated_to_a_new_version(tmp_path):
    path = shutil.copy(TESTS_DIRECTORY / "fixtures" / "projects" / "format-1.ghirbal", tmp_path)
    with Project(Path(path)) as project:
        assert project.pending_migration_version == 1
        migrate_to_current_pack(project)
        assert (project.get_model().version, project.pending_migration_version) == (2, 0)
