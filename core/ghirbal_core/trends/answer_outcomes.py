"""The options of a codebook's further questions, as outcomes for the estimator."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ghirbal_core.annotation.answers import read_answers
from ghirbal_core.domain.codebook import Option, Question
from ghirbal_core.evaluation.estimator import ProjectEstimator
from ghirbal_models.metrics.answers import propagate_labels
from ghirbal_models.metrics.prevalence import PrevalenceEstimate
from ghirbal_models.utils.scores import NO_LABEL, BoolArray, FloatArray, IntArray

# If reviewers skip a question more often, its answers understate every option.
MIN_ANSWERED_SHARE = 0.9


@dataclass(frozen=True)
class AnswerOutcome:
    """The arrays are indexed by item id."""

    estimator: ProjectEstimator
    question: Question
    option: Option
    is_asked: BoolArray
    is_answered: BoolArray
    is_positive: BoolArray
    scores: FloatArray

    def estimate_prevalence(self, ids: IntArray) -> PrevalenceEstimate:
        """Estimate the share of `ids`, which are in the population, that deserve the option."""
        is_known = self.is_answered | ~self.is_asked
        estimate = self.estimator.estimate_outcome(self.is_positive, ids, self.scores, is_known)
        asked_ids = ids[self.is_asked[ids]]
        sampled_ids = asked_ids[self.estimator.population.inclusion_probabilities[asked_ids] > 0]
        is_answered = self.is_answered[sampled_ids if len(sampled_ids) else asked_ids]
        if np.count_nonzero(is_answered) < MIN_ANSWERED_SHARE * len(is_answered):
            return replace(estimate, total=None)
        return estimate


def iter_answer_outcomes(estimator: ProjectEstimator) -> Iterator[AnswerOutcome]:
    """Yield each option that a reviewer has chosen. A copy of a post takes that post's answer."""
    project, labels = estimator.project, estimator.labels
    index, codebook, size = project.index, project.codebook, len(labels)
    is_flagged = np.isin(labels, project.task.flagged_indices)
    for question in codebook.further_questions:
        answers = read_answers(project, question)
        is_asked = is_flagged if question.requires_flagged else labels != NO_LABEL
        is_eligible = is_asked & ~answers.disputed_mask[:size]
        for option in question.unmerged_options:
            if not (option_mask := answers.option_masks[option.id][:size]).any():
                continue
            direct_codes = np.where(
                answers.answered_mask[:size], option_mask.astype(np.int8), NO_LABEL
            )
            codes = propagate_labels(direct_codes, estimator.population.group_keys, is_eligible)
            scores = index.get_probabilities(codebook.get_probability_column(question, option))
            if question.requires_flagged:
                scores = index.risk * np.nan_to_num(scores, nan=1 / len(question.options))
            yield AnswerOutcome(
                estimator,
                question,
                option,
                is_asked,
                codes != NO_LABEL,
                is_asked & (codes == 1),
                scores[:size].astype(np.float32),
            )
