"""The posts that a person may choose for a report to quote: those with a flagged label."""

from collections.abc import Sequence

import numpy as np

from ghirbal_core.annotation.check_sample import fill_missing_keys
from ghirbal_core.domain.item import Item
from ghirbal_core.domain.item_filter import ItemFilter
from ghirbal_core.project.project import Project
from ghirbal_core.search.filtering import filter_items
from ghirbal_models.utils.scores import IntArray
from ghirbal_resources.messages import GhirbalError

MAX_QUOTATIONS = 30
MAX_CANDIDATES = 200


def list_quotable_items(project: Project, item_filter: ItemFilter) -> list[Item]:
    """Return confirmed items that match `item_filter`: one for each text, the gravest first."""
    ids, task = filter_items(project, item_filter), project.task
    index = project.index
    ids = ids[np.isin(index.label[ids], task.flagged_indices)]
    ids = ids[np.sort(np.unique(fill_missing_keys(index.group[ids], ids), return_index=True)[1])]
    severities = np.array([project.codebook.get_severity(label) for label in task.labels])
    ids = ids[np.argsort(-severities[index.label[ids]], kind="stable")]
    return _get_items_in_order(project, ids[:MAX_CANDIDATES].tolist())


def get_quoted_items(
    project: Project, quoted_ids: Sequence[int], selected_ids: IntArray
) -> list[Item]:
    """Return the items of `quoted_ids`. Raise unless each is confirmed and in `selected_ids`."""
    if len(quoted_ids) > MAX_QUOTATIONS:
        raise GhirbalError(
            "A report quotes at most {limit} posts; got {count:,}.",
            limit=MAX_QUOTATIONS,
            count=len(quoted_ids),
        )
    is_confirmed = np.isin(project.index.label[selected_ids], project.task.flagged_indices)
    if invalid_count := np.count_nonzero(~np.isin(quoted_ids, selected_ids[is_confirmed])):
        raise GhirbalError(
            "A quoted post must have a flagged label and be within the report’s dates, topics and "
            "platform. Chosen posts that are not: {count:,}.",
            count=invalid_count,
        )
    return _get_items_in_order(project, quoted_ids)


def _get_items_in_order(project: Project, ids: Sequence[int]) -> list[Item]:
    items = {item.id: item for item in project.get_items(ids)}
    return [items[item_id] for item_id in ids if item_id in items]
