"""A project's model versions, their validation outcomes, and activating an earlier version."""

from dataclasses import dataclass, replace

from ghirbal_core.annotation.training_status import TrainingStatus
from ghirbal_core.project.project import Project
from ghirbal_core.store import training_state, versions
from ghirbal_core.store.transaction import Transaction
from ghirbal_core.store.versions import VersionRecord
from ghirbal_models.active_learning.training_iteration import ValidationOutcome
from ghirbal_resources.messages import GhirbalError, Message


@dataclass(frozen=True)
class VersionSummary:
    number: int
    time: int | None  # None for version 0, which has no adapter
    label_count: int
    promoted: bool
    is_active: bool
    can_activate: bool  # it was promoted, and its weights are still stored
    reason: Message
    quarantined_count: int = 0  # labels that it sent to Refine
    pseudo_label_count: int = 0


def _describe_outcome(record: VersionRecord) -> Message:
    report = record.report
    if record.is_inherited:
        return Message("Carried over from {name}.", name=report["inherited_from"])
    message_arguments = {name: report[name] for name in ("replaces", "tested", "held")}
    match ValidationOutcome(report["verdict"]):
        case ValidationOutcome.BETTER:
            return Message(
                "Promoted: better than version {replaces} on labels that neither was trained on "
                "({tested:,}).",
                **message_arguments,
            )
        case ValidationOutcome.NO_WORSE if report["tested"]:
            return Message(
                "Promoted: it has the newest labels, and is no worse than version {replaces} on "
                "labels that neither was trained on ({tested:,}).",
                **message_arguments,
            )
        case ValidationOutcome.NO_WORSE:
            return Message("Promoted: it has the newest labels. None was new enough to test it on.")
        case ValidationOutcome.WORSE:
            return Message(
                "Rolled back: worse than version {replaces} on labels that neither was trained on "
                "({tested:,}). Labels that wait in Refine, out of training until confirmed: "
                "{held:,}.",
                **message_arguments,
            )
        case ValidationOutcome.WRONG_LABELS:
            return Message(
                "Rolled back: far more of the new labels contradict the model than its own "
                "mistakes explain. Labels that wait in Refine, out of training until confirmed: "
                "{held:,}.",
                **message_arguments,
            )


def build_version_summary(record: VersionRecord, active_version: int) -> VersionSummary:
    return VersionSummary(
        record.number,
        record.time,
        record.label_count,
        record.promoted,
        record.number == active_version,
        record.has_weights,
        _describe_outcome(record),
        record.report["held"],
        record.report["pseudo_labels"],
    )


def list_versions(project: Project) -> list[VersionSummary]:
    """Return the current pack's versions, newest first, ending with version 0.

    Versions of an earlier starter pack are included but cannot be activated.
    """
    model = project.get_model()
    records = [
        record if record.pack_id == model.manifest.id else replace(record, has_weights=False)
        for record in project.read(versions.read_versions)
        if record.pack_id in model.pack_id_history
    ]
    base_reason = Message("The pack alone, before any of this project's labels.")
    base_version = VersionSummary(0, None, 0, True, model.version == 0, True, base_reason)
    return [
        *(build_version_summary(record, model.version) for record in reversed(records)),
        base_version,
    ]


def activate_version(project: Project, version_number: int) -> None:
    """Activate `version_number`.

    The labels that only other versions learnt are quarantined, so that the next retraining does
    not learn them again. Pseudo-labels are deleted, since another version predicted them.
    """
    with project.lock:
        available_numbers = [
            summary.number for summary in list_versions(project) if summary.can_activate
        ]
        if version_number not in available_numbers:
            raise GhirbalError(
                "Version {number} cannot be used. These can: {numbers}.",
                number=version_number,
                numbers=", ".join(map(str, available_numbers)),
            )
        pack_id = project.get_model().manifest.id
        with project.transaction() as transaction:
            versions.set_active_version(transaction, pack_id, version_number)
            training_state.replace_pseudo_labels(transaction, {})
            _update_quarantine(project, transaction, version_number)


def _update_quarantine(project: Project, transaction: Transaction, active_number: int) -> None:
    """Quarantine the labels that `active_number` did not learn, and release those that it did."""
    pack_ids = project.get_model().pack_id_history
    records = {
        record.number: record
        for record in versions.read_versions(transaction.connection)
        if record.promoted and record.pack_id in pack_ids
    }
    excluded_numbers = records[active_number].report.get("excluded", ()) if active_number else ()
    learnt_numbers = {number for number in records if number <= active_number} - {*excluded_numbers}
    training_state.set_status_by_version(transaction, learnt_numbers, TrainingStatus.TRAINED)
    training_state.set_status_by_version(
        transaction, records.keys() - learnt_numbers, TrainingStatus.QUARANTINED
    )
