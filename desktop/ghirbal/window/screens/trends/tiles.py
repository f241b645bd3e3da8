"""Tiles for alerts, drifts and themes. Clicking a tile opens its items for review."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from ghirbal.window.components.campaign_formatting import format_campaign_summary
from ghirbal.window.toolkit.localisation import isolate_text, tr, translate_message
from ghirbal.window.toolkit.post_rendering import PostExcerpt
from ghirbal.window.toolkit.theme import get_colours, scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    LayoutChild,
    create_button,
    create_column,
    create_label,
    create_row,
    set_tone,
)
from ghirbal_core.search.campaigns import Campaign
from ghirbal_core.trends import formatting
from ghirbal_core.trends.findings import CampaignFinding, DriftFinding, ThemeFinding, TrendAlert
from ghirbal_core.trends.periods import PeriodUnit
from ghirbal_models.utils.scores import FloatArray, IntArray

ReviewCallback = Callable[[IntArray], object]
_MAX_TERM_LENGTH = 60


def format_word_list(words: Sequence[str]) -> str:
    return isolate_text(" · ".join(word[:_MAX_TERM_LENGTH] for word in words))


class FindingTile(QFrame):
    def __init__(
        self,
        name: str,
        content_rows: Sequence[LayoutChild],
        side_widgets: Sequence[LayoutChild],
        item_ids: IntArray,
        on_review: ReviewCallback,
    ) -> None:
        super().__init__()
        self.name = name
        self.review_button = create_button(tr("Review them"), lambda: on_review(item_ids))
        self.review_button.setAccessibleDescription(name)
        self.setProperty("role", "inset")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        layout = create_row(
            create_column(*content_rows, spacing=2),
            *side_widgets,
            self.review_button,
            spacing=14,
            margin=10,
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.review_button.click()


class _Sparkline(QWidget):
    """A term's share in each period, oldest on the left as in the charts."""

    def __init__(self, shares: FloatArray) -> None:
        super().__init__()
        self._heights = (shares / max(float(shares.max()), 1e-9)).tolist()
        self.setFixedSize(scale_pixels(130), scale_pixels(34))

    def paintEvent(self, event: QPaintEvent) -> None:
        bar_spacing = self.width() / max(len(self._heights), 12)
        with QPainter(self) as painter:
            for index, share in enumerate(self._heights):
                height = max(1, share * self.height())
                bar = QRectF(
                    index * bar_spacing, self.height() - height, max(1, 0.75 * bar_spacing), height
                )
                painter.fillRect(
                    bar, QColor(get_colours().flagged if share else get_colours().edge)
                )


def _build_chip(text: str, tone: str) -> QLabel:
    chip = create_label(text, "chip")
    set_tone(chip, tone)
    return chip


def build_alert_tile(alert: TrendAlert, on_review: ReviewCallback) -> FindingTile:
    status_chip = (
        _build_chip(tr("Rising"), "flagged") if alert.is_ongoing else _build_chip(tr("Rose"), "")
    )
    content_rows: list[LayoutChild] = [
        create_row(create_label(format_word_list([alert.term]), "heading"), status_chip, STRETCH),
        create_label(translate_message(formatting.describe_alert(alert)), "muted", wrap=True),
    ]
    if alert.related_terms:
        related_text = tr("Rising with it: {words}", words=format_word_list(alert.related_terms))
        content_rows.append(create_label(related_text, "muted", wrap=True))
    return FindingTile(
        alert.term, content_rows, [_Sparkline(alert.share_history)], alert.ids, on_review
    )


def build_campaign_tile(
    finding: CampaignFinding, on_review: Callable[[Campaign], object]
) -> FindingTile:
    summary = format_campaign_summary(finding.campaign)
    content_rows: list[LayoutChild] = [
        create_label(format_word_list(finding.words), "strong", wrap=True),
        create_label(summary, "muted", wrap=True),
    ]
    return FindingTile(
        summary, content_rows, [], finding.campaign.item_ids, lambda _: on_review(finding.campaign)
    )


def build_drift_tile(
    drift: DriftFinding, unit: PeriodUnit, on_review: ReviewCallback
) -> FindingTile:
    description = translate_message(formatting.describe_drift(drift, unit))
    content_rows: list[LayoutChild] = [
        create_row(
            create_label(description, "strong"), _build_chip(tr("Drift"), "uncertain"), STRETCH
        )
    ]
    if drift.words:
        words_text = tr("More common: {words}", words=format_word_list(drift.words))
        content_rows.append(create_label(words_text, "muted", wrap=True))
    return FindingTile(description, content_rows, [], drift.ids, on_review)


def build_theme_tile(
    theme: ThemeFinding, right_to_left: bool, on_review: ReviewCallback, *, hide_text: bool
) -> FindingTile:
    """Return a tile for `theme`. With `hide_text`, its example texts are omitted."""
    name = format_word_list(theme.words)
    content_rows: list[LayoutChild] = [
        create_label(name, "strong", wrap=True),
        create_label(tr("Posts: {count:,}", count=theme.count), "caption"),
        *(PostExcerpt(text, right_to_left, 1) for text in theme.examples if not hide_text),
    ]
    return FindingTile(name, content_rows, [], theme.ids, on_review)
