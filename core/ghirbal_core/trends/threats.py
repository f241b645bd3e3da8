"""Counts of threats and of their escalations."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ghirbal_core.annotation.escalation import EscalationStatus, read_escalations
from ghirbal_core.domain.codebook import Option
from ghirbal_core.evaluation.estimator import ProjectEstimator
from ghirbal_core.project.queues import get_urgent_mask
from ghirbal_models.utils.scores import NO_LABEL, IntArray, ThreatLevel


@dataclass(frozen=True)
class ThreatSummary:
    """Counts are of posts, copies included, like the estimator's."""

    labels: tuple[Option, ...]  # if empty, a threat is a flagged post that the model marks as one
    confirmed_count: int
    unread_count: int  # likely threats according to the model alone
    escalation_counts: Mapping[EscalationStatus, int]  # among the confirmed threats
    other_escalation_counts: Mapping[EscalationStatus, int]


def summarise_threats(estimator: ProjectEstimator, ids: IntArray) -> ThreatSummary:
    """Count the threats among `ids`, which are in the population of `estimator`."""
    project, labels = estimator.project, estimator.labels[ids]
    task, index = project.task, project.index
    options = tuple(
        option
        for option in project.codebook.label_question.unmerged_options
        if option.is_flagged and option.signal == "threat"
    )
    if options:
        is_confirmed = np.isin(labels, [task.get_label_index(option.id) for option in options])
    else:
        is_likely = index.threat_level[ids] == ThreatLevel.LIKELY.value
        is_confirmed = is_likely & np.isin(labels, task.flagged_indices)
    escalations = read_escalations(project)
    is_escalated = np.isin(ids, list(escalations))
    threat_counts, other_counts = (
        Counter(escalations[item_id].status for item_id in ids[is_escalated & mask].tolist())
        for mask in (is_confirmed, ~is_confirmed)
    )
    return ThreatSummary(
        options,
        int(np.count_nonzero(is_confirmed)),
        int(np.count_nonzero(get_urgent_mask(index)[ids] & (labels == NO_LABEL))),
        threat_counts,
        other_counts,
    )
