"""Changing a project's codebook. No decision is ever rewritten, so every change is reversible."""

from dataclasses import replace

from ghirbal_core.domain.codebook import Codebook
from ghirbal_core.domain.codebook_history import CODEBOOK_ENTRY, flatten_codebook
from ghirbal_core.domain.codebook_validation import complete_revision
from ghirbal_core.project.locks import item_write_lock
from ghirbal_core.project.project import Project
from ghirbal_core.store import codebook as codebook_store
from ghirbal_core.store.records import write_record
from ghirbal_core.store.transaction import Transaction
from ghirbal_models.task import BUILT_IN_TASKS, Task


def revise_codebook(project: Project, revised: Codebook, author: str | None = None) -> bool:
    """Make `revised` the project's codebook, retiring the entries that it omits.

    Return whether anything changed.
    """
    with item_write_lock, project.transaction() as transaction:
        previous = codebook_store.read_codebook(transaction.connection)
        previous_values = flatten_codebook(previous)
        for subject, value in flatten_codebook(complete_revision(previous, revised)).items():
            if value != previous_values.get(subject):
                write_record(transaction, CODEBOOK_ENTRY, subject, value, author)
        return update_derived_data(transaction, previous)


def adopt_missing_entries(transaction: Transaction, other: Codebook) -> None:
    """Add the questions and options that only `other` has, which a project of another
    origin can.
    """
    values = flatten_codebook(codebook_store.read_codebook(transaction.connection))
    for subject, value in flatten_codebook(other).items():
        if subject not in values:
            write_record(transaction, CODEBOOK_ENTRY, subject, value, None)


def update_derived_data(transaction: Transaction, previous: Codebook) -> bool:
    """Bring the consensus and the versions in line with the records, which were `previous`.

    Return whether the codebook changed.
    """
    if (current := codebook_store.read_codebook(transaction.connection)) == previous:
        return False
    codebook_store.apply_aliases(transaction, previous, current)
    initial_task = codebook_store.read_initial_task(transaction.connection)
    task, new_task = previous.build_task(initial_task), current.build_task(initial_task)
    if task != new_task:
        codebook_store.convert_weights(
            transaction, lambda weights: _convert_weights(weights, task, new_task)
        )
    return True


def _convert_weights(weights: bytes, task: Task, new_task: Task) -> bytes:
    from ghirbal_models.heads.adapter import Adapter  # slow to import

    adapter = Adapter.from_bytes(weights)
    if task in BUILT_IN_TASKS.values():  # the adapter corrects the pack's full logits
        adapter = replace(adapter, prior_weight=1.0)
    return adapter.reindex_labels(task.labels, new_task.labels).to_bytes()
