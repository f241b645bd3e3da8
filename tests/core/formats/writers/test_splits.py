import errno
import json
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal_core.domain.rows import ExportRecord
from ghirbal_core.formats.writers.data_card import SPLIT_RATIOS, DataCardMetadata
from ghirbal_core.formats.writers.export_columns import WriteOptions
from ghirbal_core.formats.writers.file_writer import FORMATS
from ghirbal_core.formats.writers.splits import assign_splits, write_splits
from ghirbal_models.task import HATE
from ghirbal_resources.messages import GhirbalError

CARD_FACTS = DataCardMetadata(
    "رصد: <b>", {"week|1.csv": 100}, reviewer_count=2, shared_item_count=30, agreement=0.714
)


LABELS = ["normal", "hate"] * 15


def export_splits(directory, labels=LABELS, seed=0, **options):
    records = [
        ExportRecord(f"@some_one نص {index}", f"0{index}", 0, label, label and "imported")
        for index, label in enumerate(labels)
    ]
    groups = range(len(labels))
    return write_splits(directory, records, groups, HATE, WriteOptions(**options), CARD_FACTS, seed)


def read_directory(directory):
    paths = filter(Path.is_file, directory.rglob("*"))
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def read_card_header(directory):
    lines = (directory / "README.md").read_text(encoding="utf-8").split("---\n")[1].splitlines()
    return {key: json.loads(value) for key, value in (line.split(": ", 1) for line in lines)}


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 20))), st.integers(0, 9))
def test_a_group_is_never_divided(items, seed):
    labels, groups = [label for label, _ in items], [group for _, group in items]
    splits = assign_splits(labels, groups, seed)
    assert len(set(zip(groups, splits, strict=True))) == len(set(groups))


def test_each_label_is_distributed_in_proportion_despite_large_groups():
    labels = ["hate" if index % 25 == 0 else "normal" for index in range(2000)]
    groups = [index // 50 if index < 600 else index for index in range(2000)]
    counts = Counter(zip(assign_splits(labels, groups, 0), labels, strict=True))
    for (split, label), count in counts.items():
        assert count == pytest.approx(SPLIT_RATIOS[split] * labels.count(label), abs=1)
    assert len(counts) == 6


def test_the_seed_decides_the_splits():
    first, repeated, other = (assign_splits([0] * 50, range(50), seed) for seed in (1, 1, 2))
    assert first == repeated != other


def test_the_card_describes_the_files_beside_it(tmp_path, read_path):
    counts = export_splits(tmp_path, ["normal"] * 90 + ["hate"] * 10 + [None])
    assert counts == {"train": 80, "validation": 10, "test": 10}
    for entry in read_card_header(tmp_path)["configs"][0]["data_files"]:
        assert len(read_path(tmp_path / entry["path"]).rows) == counts[entry["split"]]
    card = (tmp_path / "README.md").read_text(encoding="utf-8")
    for part in ("| test | 10 | 9 | 1 |", r"| week\|1.csv | 100 |", "0.71", r"# رصد: \<b\>"):
        assert part in card


def test_the_card_lists_no_empty_split(tmp_path):
    export_splits(tmp_path, ["normal", "hate"])
    assert [entry["split"] for entry in read_card_header(tmp_path)["configs"][0]["data_files"]] == [
        "train"
    ]


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - {"jsonl"}))
def test_the_card_gives_datasets_exact_parquet_files(tmp_path, format):
    export_splits(tmp_path, format=format)
    rows = [
        row
        for entry in read_card_header(tmp_path)["configs"][0]["data_files"]
        for row in pq.read_table(tmp_path / entry["path"]).to_pylist()
    ]
    assert {(row["id"], row["text"], row["time"]) for row in rows} == {
        (f"0{index}", f"@some_one نص {index}", "1970-01-01T00:00:00Z") for index in range(30)
    }
    assert (tmp_path / f"train{FORMATS[format]}").exists()


def test_the_card_of_json_lines_declares_the_time_zone(tmp_path):
    export_splits(tmp_path, format="jsonl")
    features = read_card_header(tmp_path)["dataset_info"]["features"]
    assert {"name": "time", "dtype": "timestamp[s, tz=UTC]"} in features


@pytest.mark.parametrize("name", ["README.md", "train.csv", "test.xlsx", "parquet/test.parquet"])
@pytest.mark.parametrize("has_earlier_export", [False, True])
def test_a_file_that_the_user_wrote_or_edited_is_kept(tmp_path, name, has_earlier_export):
    if has_earlier_export:
        export_splits(tmp_path, format="csv")
    (tmp_path / "parquet").mkdir(exist_ok=True)
    with (tmp_path / name).open("ab") as stream:
        stream.write(b"mine")
    expected = read_directory(tmp_path)
    with pytest.raises(GhirbalError, match="empty directory"):
        export_splits(tmp_path, format="csv")
    assert read_directory(tmp_path) == expected
    export_splits(tmp_path, format="csv", overwrite=True)
    assert not any(content.endswith(b"mine") for content in read_directory(tmp_path).values())


def test_a_set_without_checksums_from_an_earlier_release_is_replaced(tmp_path):
    export_splits(tmp_path, format="jsonl")
    card = tmp_path / "README.md"
    card.write_bytes(card.read_bytes().partition(b"## Files")[0])
    export_splits(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} == {".md", ".parquet"}


@pytest.mark.parametrize("earlier_format", ["jsonl", "csv"])
def test_a_masked_set_leaves_no_unmasked_file_or_file_name(tmp_path, earlier_format):
    export_splits(tmp_path, format=earlier_format)
    export_splits(tmp_path, mask_identifiers=True)
    files = read_directory(tmp_path)
    assert set(files) == {"README.md", *(f"{name}.parquet" for name in SPLIT_RATIOS)}
    assert not any(name in files["README.md"].decode() for name in ("week", "رصد"))
    (tmp_path / "all.csv").write_text("@some_one")
    with pytest.raises(GhirbalError, match=r"all\.csv"):
        export_splits(tmp_path, mask_identifiers=True)
    export_splits(tmp_path)
    assert (tmp_path / "all.csv").exists()


@pytest.mark.parametrize("failing_move_index", range(8))
def test_a_failure_never_mixes_two_sets(tmp_path, monkeypatch, failing_move_index):
    export_splits(tmp_path, format="jsonl")
    expected, rename, move_indices = read_directory(tmp_path), Path.rename, iter(range(100))

    def rename_or_fail(source, target):
        is_old = {path.read_bytes() == expected[path.name] for path in tmp_path.glob("[!.]*")}
        assert len(is_old) <= 1  # what a kill at this point would leave
        if next(move_indices) == failing_move_index:
            raise OSError(errno.EBUSY, "The file is open in another program")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", rename_or_fail)
    with pytest.raises(GhirbalError, match="another program"):
        export_splits(tmp_path, seed=1, format="jsonl")
    assert read_directory(tmp_path) == expected


def test_splitting_needs_labels(tmp_path):
    with pytest.raises(GhirbalError, match="no labelled posts"):
        export_splits(tmp_path, [None])
