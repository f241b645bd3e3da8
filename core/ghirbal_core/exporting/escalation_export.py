"""Exporting escalated posts with their status, reference, context and link."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ghirbal_core.annotation.escalation import Escalation
from ghirbal_core.exporting.exporter import iter_records
from ghirbal_core.formats.writers.export_columns import WriteOptions
from ghirbal_core.formats.writers.file_writer import write_records
from ghirbal_core.project.project import Project


def export_escalations(
    project: Project, path: Path, escalations: Mapping[int, Escalation], *, overwrite: bool = False
) -> int:
    """Write the items of `escalations`, keyed by item id, to `path`. Return the row count."""
    ids = np.array(list(escalations), dtype=np.int64)
    item_records = iter_records(project, ids, include_predictions=False)
    rows = (
        replace(
            record,
            escalation_status=escalation.status.value,
            escalation_reference=escalation.reference or None,
        )
        for record, escalation in zip(item_records, escalations.values(), strict=True)
    )
    options = WriteOptions(include_escalation=True, overwrite=overwrite)
    return write_records(path, rows, project.task, options, [project.path])
