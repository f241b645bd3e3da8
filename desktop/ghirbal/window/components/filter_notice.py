"""Tells the user of a dialog that the shared filter applies to it."""

from datetime import timedelta

from PySide6.QtWidgets import QLabel

from ghirbal.window.components.campaign_formatting import format_platform
from ghirbal.window.toolkit.localisation import join_isolated, tr
from ghirbal.window.toolkit.widgets import create_label, set_tone
from ghirbal_core.domain.item_filter import NO_FILTER, ItemFilter


def format_scope(scope: ItemFilter) -> str:
    """Return the topic, platform and date range of `scope`."""
    return join_isolated(
        scope.topic or "",
        "" if scope.platform is None else format_platform(scope.platform),
        tr("From {first}", first=f"\u2066{scope.since}\u2069") if scope.since else "",
        tr("Up to {last}", last=f"\u2066{scope.before - timedelta(days=1)}\u2069")
        if scope.before
        else "",
    )


def create_filter_notice(scope: ItemFilter) -> list[QLabel]:
    """Return a label that describes `scope`, or no label if it has no condition."""
    if scope == NO_FILTER:
        return []
    label = create_label(tr("Filtered: {filter}", filter=format_scope(scope)), "notice", wrap=True)
    set_tone(label, "accent")
    return [label]
