"""Atomic import of rows into a project, and undoing an import."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, groupby, islice
from pathlib import Path

import numpy as np

from ghirbal_core.annotation.labelling import normalise_reviewer_name
from ghirbal_core.domain.item import ImportRecord
from ghirbal_core.domain.rows import FileNotice, InputRow, ItemMetadata, ReadOptions, RejectedLine
from ghirbal_core.formats.readers.file_reader import read_files
from ghirbal_core.formats.values.row_adaptation import adapt_rows_to_task
from ghirbal_core.importing.answer_parsing import adapt_read_options
from ghirbal_core.importing.imported_answers import ImportedAnswers, LabelCounts
from ghirbal_core.inference.dialect import detect_levantine_texts
from ghirbal_core.project.locks import item_write_lock
from ghirbal_core.project.project import Project
from ghirbal_core.store import deletion, imports, items
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_resources.messages import GhirbalError, Message

# Each batch is one transaction, which blocks a reviewer's next decision.
BATCH_SIZE = 5000
MAX_REPORTED_LINES = 1000
# An archive can hold one file for each post. Further files share one import.
MAX_SEPARATE_FILES = 200


@dataclass
class FileImport:
    """The counts of one file, which is an import of its own and can be undone alone."""

    record: ImportRecord
    added_count: int = 0
    duplicate_count: int = 0
    rejected_count: int = 0

    def to_record(self) -> ImportRecord:
        return replace(
            self.record,
            added_count=self.added_count,
            duplicate_count=self.duplicate_count,
            rejected_count=self.rejected_count,
        )


@dataclass
class ImportReport(LabelCounts):
    """Counts for the files that were imported together.

    `duplicate_lines` and `rejections` hold at most `MAX_REPORTED_LINES` entries.
    """

    files: list[FileImport] = field(default_factory=list)
    non_levantine_count: int = 0
    duplicate_lines: list[tuple[str, int]] = field(default_factory=list)
    rejections: list[RejectedLine] = field(default_factory=list)
    notices: list[FileNotice] = field(default_factory=list)

    @property
    def import_id(self) -> int:
        """The import number of the first file."""
        return self.files[0].record.id

    @property
    def added_count(self) -> int:
        return sum(file.added_count for file in self.files)

    @property
    def duplicate_count(self) -> int:
        return sum(file.duplicate_count for file in self.files)

    @property
    def rejected_count(self) -> int:
        return sum(file.rejected_count for file in self.files)


def import_files(
    project: Project,
    paths: Sequence[Path],
    options: ReadOptions = ReadOptions(),
    reviewer: str | None = None,
    progress: ProgressCallback = ignore_progress,
    *,
    levantine_only: bool = False,
) -> ImportReport:
    name = ", ".join(path.name for path in paths)
    options = replace(options, time_zone=options.time_zone or project.config.time_zone)
    lines = read_files(paths, project.task, adapt_read_options(options, project.codebook))
    return import_rows(project, name, lines, reviewer, progress, levantine_only=levantine_only)


def import_rows(
    project: Project,
    name: str,
    lines: Iterable[InputRow | RejectedLine | FileNotice],
    reviewer: str | None = None,
    progress: ProgressCallback = ignore_progress,
    *,
    levantine_only: bool = False,
) -> ImportReport:
    """Import `lines` atomically, as one import for each of their files.

    If there is only one, it is called `name`. Labels are attributed to `reviewer`, or stored as
    imported labels if it is None.
    """
    reviewer = None if reviewer is None else normalise_reviewer_name(reviewer)
    with item_write_lock:
        job = _ImportJob(project, name, reviewer, levantine_only)
        try:
            remaining_lines = adapt_rows_to_task(project.task, lines)
            while batch := list(islice(remaining_lines, BATCH_SIZE)):
                progress(job.add_lines(batch), None)
            return job.finish_import(progress)
        except BaseException:
            with project.transaction() as transaction:
                imports.delete_unfinished_imports(transaction)
            raise


def _validate_row(row: InputRow) -> InputRow | RejectedLine:
    if not row.text.strip():
        return RejectedLine(row.file, row.line, Message("It has no text."))
    if row.details.claim is not None and not row.details.claim.strip():
        return RejectedLine(row.file, row.line, Message("It has no claim."))
    return row


def _replace_surrogates(name: str) -> str:
    return name.encode(errors="replace").decode()


class _ImportJob:
    def __init__(
        self, project: Project, name: str, reviewer: str | None, levantine_only: bool
    ) -> None:
        self._project, self._reviewer, self._levantine_only = project, reviewer, levantine_only
        self._name = _replace_surrogates(name)
        self._report = ImportReport()
        self._answers = ImportedAnswers(project, reviewer, self._report)
        self._files: dict[str, FileImport] = {}

    def _get_file(self, file_name: str) -> FileImport:
        if file_name not in self._files and len(self._files) >= MAX_SEPARATE_FILES:
            file_name = ""
        if file_name not in self._files:
            with self._project.transaction() as transaction:
                import_name = _replace_surrogates(file_name) or self._name
                record = imports.begin_import(transaction, import_name, self._reviewer)
            self._files[file_name] = FileImport(record)
            self._report.files.append(self._files[file_name])
        return self._files[file_name]

    def _reject_line(self, line: RejectedLine) -> None:
        self._get_file(line.file).rejected_count += 1
        if len(self._report.rejections) < MAX_REPORTED_LINES:
            self._report.rejections.append(line)

    def add_lines(self, lines: Iterable[InputRow | RejectedLine | FileNotice]) -> int:
        """Store one batch. Return the number of lines so far."""
        report, rows = self._report, []
        for line in lines:
            if isinstance(line, FileNotice):
                report.notices.append(line)
                continue
            self._get_file(line.file)  # numbers the files in their order
            result = _validate_row(line) if isinstance(line, InputRow) else line
            if isinstance(result, RejectedLine):
                self._reject_line(result)
            else:
                rows.append(result)
        rows = self._remove_erased_content(rows)
        if self._levantine_only:
            is_levantine = detect_levantine_texts(
                self._project.get_model(), [row.text for row in rows]
            )
            report.non_levantine_count += int(np.count_nonzero(~is_levantine))
            rows = list(compress(rows, is_levantine))
        with self._project.transaction() as transaction:
            for file_name, group in groupby(rows, lambda row: row.file):
                file, file_rows = self._get_file(file_name), list(group)
                results = items.add_items(transaction, file.record.id, file_rows)
                for row, (item_id, is_new) in zip(file_rows, results, strict=True):
                    self._count_row(file, row, item_id, is_new)
        return (
            report.added_count
            + report.duplicate_count
            + report.rejected_count
            + report.non_levantine_count
        )

    def _remove_erased_content(self, rows: Sequence[InputRow]) -> list[InputRow]:
        clean_rows = self._project.read(deletion.remove_erased_content, rows)
        for row, clean_row in zip(rows, clean_rows, strict=True):
            if clean_row is None:
                reason = Message("It was erased for good.")
                self._reject_line(RejectedLine(row.file, row.line, reason))
        return [row for row in clean_rows if row is not None]

    def _count_row(self, file: FileImport, row: InputRow, item_id: int, is_new: bool) -> None:
        self._answers.add_row(item_id, file.record.id, row)
        file.added_count += is_new
        file.duplicate_count += not is_new
        if not is_new and len(self._report.duplicate_lines) < MAX_REPORTED_LINES:
            self._report.duplicate_lines.append((row.file, row.line))

    def finish_import(self, progress: ProgressCallback) -> ImportReport:
        report = self._report
        if len(report.files) < 2:
            only_file = report.files[0] if report.files else self._get_file("")
            only_file.record = replace(only_file.record, name=self._name)
        import_records = {file.record.id: file.to_record() for file in report.files}
        self._answers.stage_decisions(import_records, progress)
        with self._project.transaction() as transaction:
            imports.finish_imports(transaction, list(import_records.values()))
            self._answers.update_consensus(transaction)
        if report.unattributed_count:
            message = Message(
                "Labels that came unchanged from an export, and so are not credited to "
                "{reviewer}: {number:,}.",
                reviewer=self._reviewer,
                number=report.unattributed_count,
            )
            report.notices.append(FileNotice(self._name, message))
        return report


def undo_import(project: Project, import_id: int, author: str | None = None) -> int:
    """Delete the labels of `import_id`, and the items that no other import holds.

    Return the number of items retained because they have a decision. A merge undoes the import in
    the other copy too.
    """
    with item_write_lock:
        import_record = next(
            (record for record in project.get_imports() if record.id == import_id), None
        )
        if import_record is None:
            raise GhirbalError("The project has no import number {number}.", number=import_id)
        project.create_backup()
        with project.transaction() as transaction:
            return imports.undo_import(transaction, import_record, author)


def add_example(project: Project, text: str, claim: str | None = None) -> int:
    """Import one manually entered `text` and return its item id."""
    row = InputRow(text, details=ItemMetadata(claim=claim), file="typed", line=1)
    report = import_rows(project, "typed", [row])
    if report.rejections:
        reason = report.rejections[0].reason
        raise GhirbalError("The example was not added. {reason}", reason=reason)
    return project.read(items.find_item_id, row)
