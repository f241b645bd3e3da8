"""The data card of a set of splits. Hugging Face `datasets` loads the directory from its header."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ghirbal_core.domain.rows import ExportRecord
from ghirbal_core.formats.writers.export_columns import (
    ExportColumn,
    WriteOptions,
    build_export_columns,
)
from ghirbal_core.formats.writers.output_signatures import is_ghirbal_output
from ghirbal_models.task import Task

CARD_FILENAME = "README.md"
PARQUET_DIRECTORY = "parquet"
SPLIT_RATIOS = {"train": 0.8, "validation": 0.1, "test": 0.1}
_CARD_SIGNATURE = "Exported by Ghirbal."
_CHECKSUMS_HEADING = "## Files"
_MASKED_SET_NAME = "Masked data set"
_MARKDOWN_SPECIAL_CHARACTER = re.compile(r"[\\`*_{}\[\]<>()#!|&~$]")
_COLUMN_DESCRIPTIONS = {
    "id": "The id that the source gave, if any",
    "text": "The text",
    "label": "A person's label",
    "label_source": "`reviewer` if decided in the project, `imported` if it came with a file",
    "predicted": "A model's guess, which is no label",
    "time": "When the text was posted, in UTC",
    "context": "The quoted or parent text",
    "claim": "What the text is judged against",
}


@dataclass(frozen=True)
class DataCardMetadata:
    """Project statistics for the data card that cannot be derived from the records."""

    name: str
    item_counts_by_source: Mapping[str, int] = field(
        default_factory=dict
    )  # items from each imported file
    reviewer_count: int = 0
    shared_item_count: int = 0  # labelled by two or more reviewers
    agreement: float | None = None  # Krippendorff's alpha over the shared items


def render_data_card(
    splits: Mapping[str, Sequence[ExportRecord]],
    data_paths: Mapping[str, str],
    checksums: Mapping[str, str],
    task: Task,
    options: WriteOptions,
    metadata: DataCardMetadata,
    seed: int,
) -> str:
    """Return the card's Markdown.

    `data_paths` gives the file that `datasets` loads for each split, and `checksums` the SHA-256 of
    each file of the set.
    """
    columns = build_export_columns(task, options)
    if options.mask_identifiers:
        metadata = _remove_file_names(metadata)
    header = {
        "pretty_name": metadata.name,
        "language": [task.language],
        "task_categories": ["text-classification"],
        "configs": [
            {
                "config_name": "default",
                # `datasets` refuses a split with no rows.
                "data_files": [
                    {"split": name, "path": data_paths[name]} for name in splits if splits[name]
                ],
            }
        ],
        "dataset_info": {
            "features": [
                {"name": column.name, "dtype": _get_feature_dtype(column, options)}
                for column in columns
            ]
        },
    }
    label_counts = {
        name: Counter(record.label for record in split_records)
        for name, split_records in splits.items()
    }
    label_source_counts = Counter(
        record.label_source for split_records in splits.values() for record in split_records
    )
    sections = [
        # JSON is valid YAML, and quotes every string.
        "\n".join(
            [
                "---",
                *(f"{key}: {_format_yaml_value(value)}" for key, value in header.items()),
                "---",
            ]
        ),
        f"# {_escape_markdown(metadata.name)}",
        f"{_CARD_SIGNATURE} The texts may be offensive. Every label is a person's: "
        f"{label_source_counts['reviewer']:,} were decided in the project and "
        f"{label_source_counts['imported']:,} imported."
        + (
            " Handles, links, email addresses and phone numbers are masked, and ids and notes are "
            "left out."
            if options.mask_identifiers
            else ""
        ),
        "## Splits",
        f"Stratified by label, with seed {seed}. Near-duplicates share a split.",
        _format_markdown_table(
            ["Split", "Items", *map(_escape_markdown, task.labels)],
            (
                [name, f"{count.total():,}", *(f"{count[label]:,}" for label in task.labels)]
                for name, count in label_counts.items()
            ),
        ),
        "## Sources",
        _format_markdown_table(
            ["File", "Items"],
            (
                [_escape_markdown(name), f"{count:,}"]
                for name, count in metadata.item_counts_by_source.items()
            ),
        ),
        "## Agreement",
        _format_agreement(metadata),
        "## Columns",
        _format_markdown_table(
            ["Column", "Holds"],
            (
                [column.name, _COLUMN_DESCRIPTIONS[column.name]]
                for column in columns
                if column.name in _COLUMN_DESCRIPTIONS
            ),
        ),
        _CHECKSUMS_HEADING,
        _format_markdown_table(["File", "SHA-256"], map(list, checksums.items())),
    ]
    return _append_checksum("\n\n".join(sections) + "\n\n")


def _get_feature_dtype(column: ExportColumn, options: WriteOptions) -> str:
    # Arrow's JSON reader parses times, and casting one back to a string drops its zone.
    is_parsed_time = column.name == "time" and options.format == "jsonl"
    return "timestamp[s, tz=UTC]" if is_parsed_time else column.dtype


def _remove_file_names(metadata: DataCardMetadata) -> DataCardMetadata:
    """Return `metadata` without project and file names, which often name an account."""
    counts = enumerate(metadata.item_counts_by_source.values(), 1)
    return replace(
        metadata,
        name=_MASKED_SET_NAME,
        item_counts_by_source={f"Source {number}": count for number, count in counts},
    )


def _append_checksum(body: str) -> str:
    return f"{body}<!-- {hashlib.sha256(body.encode()).hexdigest()} -->\n"


def compute_file_checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_data_card(directory: Path) -> str | None:
    """Return the card in `directory`, or None if it has no README.md that Ghirbal wrote."""
    path = directory / CARD_FILENAME
    card = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    return card if _CARD_SIGNATURE in card else None


def is_listed_unchanged(card: str, directory: Path, file_name: str) -> bool:
    """Return whether the file `file_name` in `directory` is as the export of `card` wrote it."""
    if _CHECKSUMS_HEADING not in card:  # release 0.2.0 wrote no checksums
        return file_name == CARD_FILENAME or is_ghirbal_output(directory / file_name)
    if file_name == CARD_FILENAME:
        return card == _append_checksum(card.rpartition("<!-- ")[0])
    return f"| {file_name} | {compute_file_checksum(directory / file_name)} |" in card


def _format_yaml_value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _escape_markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL_CHARACTER.sub(r"\\\g<0>", " ".join(text.split()))


def _format_markdown_table(column_names: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(
        f"| {' | '.join(cells)} |" for cells in [column_names, ["---"] * len(column_names), *rows]
    )


def _format_agreement(metadata: DataCardMetadata) -> str:
    summary = (
        f"Reviewers: {metadata.reviewer_count:,}. "
        f"Items that they share: {metadata.shared_item_count:,}."
    )
    if metadata.agreement is None:
        return f"{summary} That is too little to measure agreement."
    return f"{summary} Krippendorff's alpha on those items is {metadata.agreement:.2f}."
