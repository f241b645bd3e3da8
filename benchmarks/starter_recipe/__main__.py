"""Build the starter pack from the public corpora. A stopped build resumes after its last stage."""

import argparse
import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import corpora
import numpy as np

from ghirbal_models.heads.dialect_classifier import DIALECT_FILE
from ghirbal_models.members.ensemble_members import VECTORS_FILE
from ghirbal_models.members.subword_vectors import SubwordVectors
from ghirbal_models.normalise import normalise
from ghirbal_models.text.word_segmentation import SEGMENTER_FILE, WordSegmenter
from ghirbal_models.training.member import TrainedMember
from ghirbal_models.utils.atomic_write import write_atomically
from starter_recipe import encoder, table, word_files
from starter_recipe.assembly import export_encoder, write_starter
from starter_recipe.checkpoints import STUDENT_ID, TEACHER_ID, write_checkpoints
from starter_recipe.fast_members import FAST_MEMBER_NAMES, FastMemberTrainer
from starter_recipe.rows import build_rows
from starter_recipe.token_table import TokenTable, write_token_table

_TEACHER_SECONDS = (170, 60)  # of adaptation and of fine-tuning, on one H100


def run_stage(path: Path, build: Callable[[], bytes]) -> bytes:
    """Return the content of `path`, calling `build` for it if the file does not exist."""
    if not path.exists():
        print(f"Building {path.name}", file=sys.stderr)
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(build())
    return path.read_bytes()


def build_starter(directory: Path, use_teacher: bool, seconds: float) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    files = {SEGMENTER_FILE: run_stage(directory / SEGMENTER_FILE, word_files.build_segmenter_file)}
    segmenter = WordSegmenter(files[SEGMENTER_FILE])
    files[VECTORS_FILE] = run_stage(
        directory / VECTORS_FILE, partial(word_files.build_vectors_file, segmenter)
    )
    vectors = SubwordVectors.from_bytes(files[VECTORS_FILE])
    files[DIALECT_FILE] = run_stage(
        directory / DIALECT_FILE, partial(word_files.build_dialect_file, vectors)
    )
    run_stage(directory / table.SPELLINGS_FILE, _build_spellings_file)
    run_stage(
        directory / table.ROWS_FILE,
        lambda: table.dump_rows(build_rows(lambda text: segmenter.segment_text(normalise(text)))),
    )
    rows = table.load_table(directory)

    def train_encoder() -> bytes:
        hub_ids = {"student_init": STUDENT_ID} | (
            {"teacher_init": TEACHER_ID} if use_teacher else {}
        )
        write_checkpoints(directory, [row.text for row in rows if row.split != "dev"], hub_ids)
        write_token_table(directory, rows)
        tokens = TokenTable(directory)
        teacher = None
        if use_teacher:
            teacher = encoder.train_teacher(directory, tokens, *_TEACHER_SECONDS)
        encoder.train_student(directory, tokens, teacher, seconds)
        return export_encoder(directory).to_bytes()

    member_files = [run_stage(directory / "encoder", train_encoder)]
    teacher_logits = np.load(directory / encoder.TEACHER_LOGITS_FILE) if use_teacher else None
    trainer = FastMemberTrainer(rows, vectors, teacher_logits)
    member_files += [
        run_stage(directory / name, lambda name=name: trainer.cross_fit(name).to_bytes())
        for name in FAST_MEMBER_NAMES
    ]
    members = list(map(TrainedMember.from_bytes, member_files))
    write_starter(directory / "starter", rows, members, files)


def _build_spellings_file() -> bytes:
    pairs = ((normalise(arabic), arabizi) for arabic, arabizi in corpora.load_arabizi_word_pairs())
    return json.dumps(table.merge_spellings(pairs), ensure_ascii=False).encode()


parser = argparse.ArgumentParser(prog="starter_recipe", description=__doc__)
parser.add_argument("directory", type=Path, help="for the finished stages, and for the pack")
parser.add_argument("--seconds", type=float, default=3600, help="training time of the encoder")
parser.add_argument(
    "--teacher", action="store_true", help="distil XLM-R large instead; needs a GPU"
)
options = parser.parse_args()
build_starter(options.directory, options.teacher, options.seconds)
print(options.directory / "starter")
