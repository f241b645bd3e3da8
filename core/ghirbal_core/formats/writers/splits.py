"""Train, validation and test splits, with a data card."""

import random
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ghirbal_core.domain.rows import ExportRecord
from ghirbal_core.formats.writers.data_card import (
    CARD_FILENAME,
    PARQUET_DIRECTORY,
    SPLIT_RATIOS,
    DataCardMetadata,
    compute_file_checksum,
    render_data_card,
)
from ghirbal_core.formats.writers.export_columns import WriteOptions
from ghirbal_core.formats.writers.file_writer import FORMATS, resolve_format, write_records
from ghirbal_core.formats.writers.split_directory import (
    replace_split_files,
    validate_split_directory,
)
from ghirbal_models.task import Task
from ghirbal_resources.messages import GhirbalError

# `datasets` reads only these exactly. A set in another format also holds a Parquet copy for it.
_DATASETS_FORMATS = ("parquet", "jsonl")


def assign_splits(labels: Sequence[Hashable], groups: Sequence[Hashable], seed: int) -> list[str]:
    """Return each item's split name, assigning each group to the split most short of its labels.

    Groups are assigned in descending size, so that single items balance the ratios.
    """
    label_counts_by_group: dict[Hashable, Counter[Hashable]] = {}
    for label, group in zip(labels, groups, strict=True):
        label_counts_by_group.setdefault(group, Counter())[label] += 1
    ordered_groups = list(label_counts_by_group)
    random.Random(seed).shuffle(ordered_groups)
    ordered_groups.sort(key=lambda group: -label_counts_by_group[group].total())
    label_totals = Counter(labels)
    label_counts_by_split: dict[str, Counter[Hashable]] = {
        split_name: Counter() for split_name in SPLIT_RATIOS
    }

    def compute_fill_ratio(split_name: str, group_label_counts: Counter[Hashable]) -> float:
        # Counting half of the group is Sainte-Laguë's rule, which favours no size of split.
        return sum(
            count
            * (label_counts_by_split[split_name][label] + count / 2)
            / label_totals[label] ** 2
            / SPLIT_RATIOS[split_name]
            for label, count in group_label_counts.items()
        )

    split_by_group = {}
    for group in ordered_groups:
        _, split_by_group[group] = min(
            (compute_fill_ratio(split_name, label_counts_by_group[group]), split_name)
            for split_name in SPLIT_RATIOS
        )
        label_counts_by_split[split_by_group[group]].update(label_counts_by_group[group])
    return [split_by_group[group] for group in groups]


def write_splits(
    output_directory: Path,
    records: Iterable[ExportRecord],
    groups: Iterable[Hashable],
    task: Task,
    options: WriteOptions,
    metadata: DataCardMetadata,
    seed: int = 0,
    input_paths: Sequence[Path] = (),
) -> dict[str, int]:
    """Write the labelled `records` to `output_directory`. Return the record count of each split.

    The format is `options.format`, or Parquet. `groups` gives each record's near-duplicate group.
    No file is replaced until all are written.
    """
    format_name = resolve_format(Path(CARD_FILENAME), options.format or "parquet")
    options = replace(options, include_labels=True, format=format_name)
    validate_split_directory(
        output_directory,
        input_paths,
        is_masked=options.mask_identifiers,
        overwrite=options.overwrite,
    )
    labelled_pairs = [
        pair for pair in zip(records, groups, strict=True) if pair[0].label is not None
    ]
    if not labelled_pairs:
        raise GhirbalError("There are no labelled posts to split.")
    split_names = assign_splits(
        [record.label for record, _ in labelled_pairs], [group for _, group in labelled_pairs], seed
    )
    splits: dict[str, list[ExportRecord]] = {split_name: [] for split_name in SPLIT_RATIOS}
    for split_name, (record, _) in zip(split_names, labelled_pairs, strict=True):
        splits[split_name].append(record)
    with replace_split_files(output_directory) as staging_directory:
        data_paths, checksums = {}, {}
        for split_name, split_records in splits.items():
            formats_by_path = {split_name + FORMATS[format_name]: format_name}
            if format_name not in _DATASETS_FORMATS:
                formats_by_path[f"{PARQUET_DIRECTORY}/{split_name}.parquet"] = "parquet"
            for relative_path, file_format in formats_by_path.items():
                path = staging_directory / relative_path
                write_records(path, split_records, task, replace(options, format=file_format))
                checksums[relative_path] = compute_file_checksum(path)
            data_paths[split_name] = [*formats_by_path][-1]
        card = render_data_card(splits, data_paths, checksums, task, options, metadata, seed)
        (staging_directory / CARD_FILENAME).write_text(card, encoding="utf-8")
    return {split_name: len(split_records) for split_name, split_records in splits.items()}
