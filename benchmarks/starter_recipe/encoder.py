"""The stages that train the starter's encoder, and the files that they leave."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from starter_recipe.classifier import PooledClassifier, predict_logits, print_dev_metrics
from starter_recipe.student import distil_teacher, fine_tune_student
from starter_recipe.teacher import adapt_teacher, fine_tune_teacher
from starter_recipe.token_table import TokenTable

TEACHER_LOGITS_FILE, HELD_OUT_LOGITS_FILE = "teacher.npy", "student.npy"
STUDENT_FILE = "student.safetensors"


def train_teacher(
    directory: Path, table: TokenTable, adaptation_seconds: float, fine_tuning_seconds: float
) -> PooledClassifier:
    """Also store its logits, which are NaN for the transfer texts that are not respelt copies."""
    torch.backends.cuda.enable_cudnn_sdp(False)  # It builds a new plan for every batch shape.
    body = adapt_teacher(directory / "teacher_init", table, adaptation_seconds)
    teacher = fine_tune_teacher(body, table, fine_tuning_seconds)
    is_original = table.origins == np.arange(len(table.origins))
    logits = predict_logits(teacher, table, is_original & (table.splits != "transfer"))
    np.save(directory / TEACHER_LOGITS_FILE, logits[table.origins])
    print_dev_metrics("Teacher", logits, table)
    return teacher


def train_student(
    directory: Path, table: TokenTable, teacher: PooledClassifier | None, seconds: float
) -> None:
    """Without a `teacher`, the student learns from the labels alone."""
    checkpoint = directory / "student_init"
    if teacher is None:
        student, held_out_logits = fine_tune_student(checkpoint, table, seconds)
    else:
        teacher_logits = np.load(directory / TEACHER_LOGITS_FILE)
        student, held_out_logits = distil_teacher(
            checkpoint, teacher, teacher_logits, table, seconds
        )
    save_file(student.half().state_dict(), directory / STUDENT_FILE)
    np.save(directory / HELD_OUT_LOGITS_FILE, held_out_logits)
