"""Erasure without a preview, for tests."""

from ghirbal_core.domain.erasure_request import ErasureRequest
from ghirbal_core.importing.erasure import apply_erasure
from ghirbal_core.importing.erasure_plan import plan_erasure


def erase_items(project, item_ids):
    """Plan and apply an erasure, as the front ends do. Return the number of items deleted."""
    return apply_erasure(project, plan_erasure(project, ErasureRequest(item_ids=list(item_ids))))
