"""Starting the next period's project from an earlier one, with none of its posts."""

from dataclasses import replace
from pathlib import Path

from ghirbal_core.project.project import Project
from ghirbal_core.retraining.pack_migration import migrate_to_current_pack
from ghirbal_core.search.topics import TOPIC
from ghirbal_core.store import records, reviewers, settings, versions
from ghirbal_core.store.transaction import Transaction
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_resources.messages import GhirbalError


def create_next_project(
    source: Project, path: Path, progress: ProgressCallback = ignore_progress
) -> Project:
    """Create a project at `path` with the codebook, topics, team, settings and model
    of `source`.
    """
    if source.missing_pack_name:
        raise GhirbalError(
            "{path} learnt on the pack “{name}”, which this machine lacks. Load that pack first.",
            path=source.path,
            name=source.missing_pack_name,
        )
    migrate_to_current_pack(source, progress)
    project = Project.create(path, source.task, source.codebook)
    try:
        with project.transaction() as transaction:
            settings.write_config(
                transaction, replace(source.config, assigned_to="", is_blind=False)
            )
            for topic in source.read(records.read_records, TOPIC):
                records.write_record(transaction, TOPIC, topic.subject, topic.value, topic.author)
            for name in source.read(reviewers.read_reviewer_names).values():
                reviewers.register_reviewer(transaction, name)
            _copy_active_version(source, transaction)
    except BaseException:
        project.close_and_delete()
        raise
    return project


def _copy_active_version(source: Project, transaction: Transaction) -> None:
    model = source.get_model()
    if model.weights is None:
        return
    label_count = next(
        record.label_count
        for record in source.read(versions.read_versions)
        if record.number == model.version
    )
    report = {
        "inherited_from": source.path.stem,
        "inherits": True,
        "digest": "",
        "held": 0,
        "pseudo_labels": 0,
    }
    versions.add_version(transaction, model.manifest.id, label_count, report, model.weights)
