"""Choosing the posts of the check sample to answer in a file."""

import numpy as np

from ghirbal_core.annotation.check_drawing import (
    ItemSelection,
    get_pending_check_ids,
    select_population_ids,
)
from ghirbal_core.evaluation.stopping import assess_stopping
from ghirbal_core.project.project import Project
from ghirbal_models.utils.scores import IntArray


def count_answers_to_draw(project: Project, selection: ItemSelection) -> int:
    """Return the answers that the advice for `selection` asks for and that are not yet drawn.

    While the project's own sample has unanswered posts, only a missing figure asks for more.
    """
    assessment = assess_stopping(project, selection)
    count = assessment.needed_answer_count
    if selection is not None:
        return count
    pending_count = len(get_pending_check_ids(project, project.index))
    has_enough = pending_count >= count or (pending_count and assessment.overall.total)
    return 0 if has_enough else count


def select_check_ids(project: Project, selection: ItemSelection, leading_count: int) -> IntArray:
    """Return the Check queue's first `leading_count` posts, and its others in `selection`."""
    index = project.index
    ids = get_pending_check_ids(project, index)
    is_selected = np.isin(ids, select_population_ids(index.present, selection))
    is_selected[:leading_count] = True
    return np.asarray(ids[is_selected])
