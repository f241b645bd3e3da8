import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ghirbal_models.pack import SELF_TEST_FILE, Pack
from ghirbal_models.pack_format.manifest import (
    MANIFEST_FILE,
    PACK_FORMAT_VERSION,
    compute_checksum,
    read_manifest,
    read_pack,
    write_pack,
)
from ghirbal_models.scorer import Scorer
from ghirbal_models.task import HATE
from ghirbal_models.utils.arrays import dump_arrays, load_arrays
from ghirbal_resources import STARTER_PACK
from ghirbal_resources.messages import GhirbalError


@pytest.fixture
def pack_copy(tmp_path):
    return shutil.copytree(STARTER_PACK, tmp_path / "حزمة")


def replace_pack_file(directory, name, data):
    """Replaces a file and its checksum."""
    manifest, files = read_pack(directory)
    checksums = {**manifest.checksums, name: compute_checksum(data)}
    write_pack(directory, replace(manifest, checksums=checksums), files | {name: data})


def test_a_zipped_directory_is_the_same_pack(starter_pack, pack_copy, tmp_path):
    archive = shutil.make_archive(tmp_path / "sent", "zip", tmp_path, pack_copy.name)
    assert Pack.load(archive).id == starter_pack.id == read_manifest(pack_copy).id


@pytest.mark.parametrize("number", range(1, PACK_FORMAT_VERSION + 1))
def test_a_pack_of_every_format_scores_as_it_did_when_it_was_written(number):
    path = Path(__file__).parents[1] / "fixtures" / "packs" / f"format-{number}.pack"
    risks = json.loads(path.with_suffix(".json").read_text("utf-8"))
    scores = Scorer(Pack.load(path), HATE).score_texts(list(risks))
    assert scores.risk == pytest.approx(list(risks.values()), abs=0.01)


def test_a_changed_file_is_named(pack_copy):
    (pack_copy / "vote.onnx").write_bytes(b"other")
    with pytest.raises(GhirbalError, match=r"vote\.onnx is missing or has changed"):
        Pack.load(pack_copy)


def test_a_member_that_cannot_run_is_refused(pack_copy):
    replace_pack_file(pack_copy, "vote.onnx", b"no graph")
    with pytest.raises(GhirbalError, match="damaged or cannot be read"):
        Pack.load(pack_copy)


def test_a_pack_that_scores_differently_here_is_refused(pack_copy):
    reference = load_arrays((pack_copy / SELF_TEST_FILE).read_bytes())
    replace_pack_file(
        pack_copy, SELF_TEST_FILE, dump_arrays({**reference, "scores": 1 - reference["scores"]})
    )
    with pytest.raises(GhirbalError, match="self-test"):
        Pack.load(pack_copy)


def test_a_pack_of_a_later_format_is_refused(pack_copy):
    fields = json.loads((pack_copy / MANIFEST_FILE).read_bytes())
    (pack_copy / MANIFEST_FILE).write_text(json.dumps(fields | {"format": 99}))
    with pytest.raises(GhirbalError, match="another release"):
        Pack.load(pack_copy)


@pytest.mark.parametrize("read", [Pack.load, read_manifest])
@pytest.mark.parametrize(
    ("name", "cause"), [("absent", "no pack"), (MANIFEST_FILE, "not a pack"), ("", "damaged")]
)
def test_what_is_not_a_pack_is_refused_with_the_cause(tmp_path, read, name, cause):
    (tmp_path / MANIFEST_FILE).write_text("{half")
    with pytest.raises(GhirbalError, match=cause):
        read(tmp_path / name)


def test_scoring_needs_no_training_library():
    code = (
        "import sys; from ghirbal_models.scorer import Pack; Pack.load(sys.argv[1]);"
        "print({'sklearn', 'torch'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code, STARTER_PACK], text=True)
    assert output.strip() == "set()"


def test_embeddings_equal_the_first_columns_of_the_fast_features(starter_pack):
    texts = ["صباح الخير", "الجو جميلاليوم!", ""]
    expected = starter_pack.compute_fast_features(texts)[:, starter_pack.embedding_columns]
    assert np.array_equal(starter_pack.compute_embeddings(texts), expected)
