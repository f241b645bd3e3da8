"""The cards of the Trends screen, below its charts."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QWidget

from ghirbal.window.screens.trends.tiles import (
    ReviewCallback,
    build_alert_tile,
    build_campaign_tile,
    build_drift_tile,
    build_theme_tile,
    format_word_list,
)
from ghirbal.window.toolkit.localisation import get_language, tr, translate_message
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    create_button,
    create_card,
    create_column,
    create_label,
    create_row,
)
from ghirbal_core.search.campaigns import Campaign
from ghirbal_core.trends import formatting
from ghirbal_core.trends.findings import TrendAnalysis
from ghirbal_resources.messages import Message

ALERT_PAGE_SIZE = 6
MAX_CAMPAIGN_TILES = 5
GridCell = Message | int | QWidget


def build_heading(title: Message) -> QLabel:
    return create_label(translate_message(title), "heading")


def build_caption(message: Message) -> QLabel:
    return create_label(translate_message(message), "caption", wrap=True)


def build_grid(headers: Sequence[Message], rows: Iterable[Sequence[GridCell]]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(18)
    for column_index, header in enumerate(headers):
        grid.addWidget(
            create_label(translate_message(header), "caption", wrap=True), 0, column_index
        )
    for row_index, cells in enumerate(rows, 1):
        for column_index, cell in enumerate(cells):
            if not isinstance(cell, QWidget):
                cell = create_label(
                    f"{cell:,}" if isinstance(cell, int) else translate_message(cell)
                )
            grid.addWidget(cell, row_index, column_index)
    return grid


def build_alerts_card(trends: TrendAnalysis, on_review: ReviewCallback) -> QFrame:
    ongoing_count = sum(alert.is_ongoing for alert in trends.alerts)
    alert_factories = [partial(build_alert_tile, alert, on_review) for alert in trends.alerts]
    drift_factories = [
        partial(build_drift_tile, drift, trends.unit, on_review) for drift in trends.drifts
    ]
    leading_count = min(ongoing_count, ALERT_PAGE_SIZE - 1)  # leave room for the latest drift
    pending_factories = [
        *alert_factories[:leading_count],
        *drift_factories[:1],
        *alert_factories[leading_count:ongoing_count],
        *drift_factories[1:],
        *alert_factories[ongoing_count:],
    ]
    tiles_layout = create_column()
    if not alert_factories:
        tiles_layout.addWidget(
            create_label(translate_message(formatting.describe_no_alerts(trends)), wrap=True)
        )

    def show_more_tiles() -> None:
        for build_tile in pending_factories[:ALERT_PAGE_SIZE]:
            tiles_layout.addWidget(build_tile())
        del pending_factories[:ALERT_PAGE_SIZE]
        show_more_button.setText(tr("Further alerts: {count:,}", count=len(pending_factories)))
        show_more_button.setVisible(bool(pending_factories))

    show_more_button = create_button("", show_more_tiles, "quiet")
    alerts_frame = create_card(
        build_heading(Message("Alerts")),
        build_caption(formatting.ALERTS_NOTE),
        tiles_layout,
        create_row(show_more_button, STRETCH),
    )
    show_more_tiles()
    return alerts_frame


def build_campaigns_card(trends: TrendAnalysis, on_review: Callable[[Campaign], object]) -> QFrame:
    tiles = (
        build_campaign_tile(finding, on_review) for finding in trends.campaigns[:MAX_CAMPAIGN_TILES]
    )
    return create_card(
        build_heading(Message("Campaigns")),
        build_caption(formatting.CAMPAIGNS_NOTE),
        create_label(translate_message(formatting.describe_campaigns(trends.campaigns)), wrap=True),
        *tiles,
    )


def build_themes_card(
    trends: TrendAnalysis, right_to_left: bool, on_review: ReviewCallback, *, hide_text: bool
) -> QFrame:
    grid = QGridLayout()
    for index, theme in enumerate(trends.themes):
        grid.addWidget(
            build_theme_tile(theme, right_to_left, on_review, hide_text=hide_text),
            *divmod(index, 2),
        )
        grid.setColumnStretch(index % 2, 1)
    if not trends.themes:
        grid.addWidget(create_label(tr("Too few uncertain posts share their words."), "muted"))
    return create_card(build_heading(formatting.THEMES_TITLE), grid)


def build_targets_card(trends: TrendAnalysis, on_review: ReviewCallback) -> QFrame:
    rows: list[Sequence[GridCell]] = []
    for target, cells in formatting.build_target_rows(trends, get_language()).items():
        shares = trends.shares_by_target[target]
        item_ids = np.concatenate([shares.flagged.ids, shares.uncertain.ids])
        unique_ids = item_ids[np.sort(np.unique(item_ids, return_index=True)[1])]
        rows.append(
            [*cells, create_button(tr("Review them"), partial(on_review, unique_ids), "quiet")]
        )
    table = build_grid(formatting.TARGET_HEADERS, rows)
    return create_card(
        build_heading(Message("Targets")), table, build_caption(formatting.TARGETS_NOTE), STRETCH
    )


def build_properties_card(trends: TrendAnalysis) -> QFrame:
    table = build_grid(*formatting.build_property_table(trends, trends.profiles, get_language()))
    return create_card(
        build_heading(formatting.PROPERTIES_TITLE),
        table,
        build_caption(formatting.PROPERTIES_NOTE),
    )


def build_typical_words_card(trends: TrendAnalysis) -> QFrame:
    class_layouts = []
    for profile in trends.profiles:
        if profile.typical_words:
            words_label = create_label(format_word_list(profile.typical_words), wrap=True)
            class_layouts.append(
                create_column(
                    build_caption(formatting.format_class_name(trends, profile, get_language())),
                    words_label,
                    spacing=0,
                )
            )
    placeholder = [] if class_layouts else [create_label(tr("No word stands out yet."), "muted")]
    return create_card(
        build_heading(formatting.TYPICAL_WORDS_TITLE), *class_layouts, *placeholder, STRETCH
    )
