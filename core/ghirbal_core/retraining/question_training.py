"""Training the models of further questions, as a part of each retraining."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ghirbal_core.annotation.answers import read_answers
from ghirbal_core.annotation.corrected_texts import get_corrected_inputs
from ghirbal_core.inference.learner_inputs import compute_group_keys
from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_core.project.project import Project
from ghirbal_models.adaptation.question_fitting import fit_question_head
from ghirbal_models.heads.question_head import QuestionHead
from ghirbal_models.utils.scores import SIGNALS, BoolArray

MAX_ANSWER_COUNT = 10_000  # for each question; the latest items are used


@dataclass(frozen=True)
class AnswerSet:
    texts: Sequence[str]
    selection_mask: BoolArray  # (texts, options)


def collect_answer_sets(project: Project, excluded_mask: BoolArray) -> dict[str, AnswerSet]:
    """Return the undisputed answers by question id, omitting the item ids of `excluded_mask`."""
    answer_sets = {}
    for question in project.codebook.further_questions:
        answers = read_answers(project, question)
        answered_ids = np.flatnonzero(answers.answered_mask[: len(excluded_mask)] & ~excluded_mask)
        ids, texts = get_corrected_inputs(project, answered_ids[-MAX_ANSWER_COUNT:])
        if len(ids):
            selection_mask = np.column_stack([mask[ids] for mask in answers.option_masks.values()])
            answer_sets[question.id] = AnswerSet(texts, selection_mask)
    return answer_sets


def serialise_answer_sets(answer_sets: Mapping[str, AnswerSet]) -> bytes:
    """Return bytes that differ whenever `answer_sets` do, for a job's digest."""
    return b"".join(
        "\0".join([question_id, *answers.texts]).encode(errors="replace")
        + answers.selection_mask.tobytes()
        for question_id, answers in answer_sets.items()
    )


def fit_question_heads(
    model: ScoringModel,
    answer_sets: Mapping[str, AnswerSet],
    inherited_heads: Mapping[str, QuestionHead],
) -> dict[str, QuestionHead]:
    """Fit a head for each question in `answer_sets`. Copies with one answer count once."""
    heads = dict(inherited_heads)
    for spec in model.question_specs:
        if (answers := answer_sets.get(spec.id)) is None:
            continue
        texts = list(map(model.task.normalise_input, answers.texts))
        keys = np.column_stack([compute_group_keys(texts), answers.selection_mask])
        distinct_rows = np.unique(keys, axis=0, return_index=True)[1]
        if not (rows := [row for row in distinct_rows if model.is_scorable(texts[row])]):
            continue
        texts = [texts[row] for row in rows]
        signals = (
            model.score_batch(texts).signals
            if any(hint.signals for hint in spec.hints)
            else np.full((len(texts), len(SIGNALS)), np.nan)
        )
        features = model.compute_features(texts, final=False)
        heads[spec.id] = fit_question_head(
            model.pack,
            model.task,
            spec,
            features,
            signals,
            answers.selection_mask[rows],
            inherited_heads.get(spec.id),
        )
    return heads
