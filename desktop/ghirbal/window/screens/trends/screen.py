"""The Trends screen: shows a project's trends, and opens their items for review."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QComboBox, QStackedLayout

from ghirbal.window.components.directory_watching import WatchDialog
from ghirbal.window.screens.trends import cards, prevalence_cards
from ghirbal.window.screens.trends.report_dialog import ReportDialog
from ghirbal.window.screens.trends.share_chart import ShareChart
from ghirbal.window.state.base_screen import SCREEN_MARGIN, BaseScreen
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal.window.toolkit.localisation import get_language, tr, translate_message
from ghirbal.window.toolkit.notifications import show_toast
from ghirbal.window.toolkit.theme import get_colours, scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    EmptyState,
    clear_layout,
    create_button,
    create_column,
    create_combo_box,
    create_label,
    create_row,
    create_scroll_area,
    replace_options,
)
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.search.campaigns import Campaign
from ghirbal_core.services.background_scheduler import JobKind
from ghirbal_core.trends import formatting, prevalence_formatting
from ghirbal_core.trends.analysis import analyse_trends
from ghirbal_core.trends.findings import TrendAnalysis
from ghirbal_core.trends.periods import PeriodUnit
from ghirbal_core.trends.prevalence import PrevalenceSeries
from ghirbal_core.trends.snapshot import MixedScoresError
from ghirbal_models.utils.progress import JobCancelledError
from ghirbal_models.utils.scores import IntArray
from ghirbal_resources.messages import GhirbalError


class TrendsScreen(BaseScreen):
    _progress_changed = Signal(int, int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.trends: TrendAnalysis | None = None
        self._unit: PeriodUnit | None = None  # None selects the unit automatically
        self._is_awaiting_scores = self._is_hidden = False
        self._trends_query = AsyncQuery(self, self._show_trends, self._handle_analysis_error)
        units = [
            (translate_message(name), unit.value) for unit, name in formatting.UNIT_TITLES.items()
        ]
        self.unit_combo = create_combo_box(tr("Period"), units, PeriodUnit.WEEK.value)
        self.unit_combo.currentIndexChanged.connect(self._handle_unit_change)
        self._series_by_title: dict[str, PrevalenceSeries] = {}
        self.series_combo = create_combo_box(tr("Measure"), [(tr("All flagged labels"), None)])
        self.series_combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.series_combo.setMaximumWidth(scale_pixels(260))
        self.series_combo.currentIndexChanged.connect(self._draw_estimate_chart)
        self.target_combo = create_combo_box(tr("Target"), [(tr("All targets"), None)])
        self.target_combo.currentIndexChanged.connect(self._draw_charts)
        watch_button = create_button(
            tr("Watch a folder…"), lambda: WatchDialog(self, workspace).open()
        )
        self.report_button = create_button(tr("Report…"), self._open_report_dialog, "primary")
        self.notice_label = create_label(role="notice", wrap=True)
        self.empty_state = EmptyState("trends", tr("Working out the trends…"), "")
        self._charts_layout, self._cards_layout = create_row(spacing=14), create_column(spacing=14)
        self._estimate_layout, self._findings_layout = create_column(), create_column(spacing=14)
        model_note = create_label(translate_message(formatting.SHARES_NOTE), "caption", wrap=True)
        model_header = create_row(model_note, self.target_combo)
        model_header.setStretch(0, 1)
        self._page_stack = QStackedLayout()
        self._page_stack.addWidget(self.empty_state)
        self._page_stack.addWidget(
            create_scroll_area(
                create_column(
                    self._estimate_layout,
                    self._findings_layout,
                    model_header,
                    self._charts_layout,
                    self._cards_layout,
                    STRETCH,
                    spacing=14,
                )
            )
        )
        header_layout = create_row(
            create_label(tr("Trends"), "title"),
            STRETCH,
            self.series_combo,
            self.unit_combo,
            watch_button,
            self.report_button,
        )
        layout = create_column(
            header_layout, self.notice_label, self._page_stack, spacing=14, margin=SCREEN_MARGIN
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.notice_label.hide()
        self._progress_changed.connect(self._show_progress)
        workspace.changed.connect(self._handle_score_change)

    def refresh_view(self) -> None:
        self._is_hidden = False
        self._trends_query.submit_request(
            partial(
                analyse_trends,
                self.project,
                self._unit,
                self._report_progress,
                self.workspace.item_filter,
            )
        )

    def hideEvent(self, event: QHideEvent) -> None:
        self._is_hidden = True

    def _report_progress(self, completed: int, total: int | None, *_: object) -> None:
        """Emit progress. Cancel the analysis once this screen is hidden, as it would slow the
        visible one.
        """
        if self._is_hidden:
            raise JobCancelledError
        if total is not None:
            self._progress_changed.emit(completed, total)

    def _show_progress(self, completed: int, total: int) -> None:
        progress_text = tr("{done:,} of {total:,}", done=completed, total=total)
        self.empty_state.set_message(tr("Working out the trends…"), progress_text)

    def _handle_score_change(self, change: ChangeKind) -> None:
        """Refresh only if scores were awaited or provisional: the analysis is too slow to run per
        batch.
        """
        if change & ChangeKind.SCORES and self.isVisible() and not self._trends_query.is_running:
            is_idle = self.workspace.scheduler.job_status.job_kind == JobKind.IDLE
            if self._is_awaiting_scores or (
                is_idle and self.trends and self.trends.provisional_count
            ):
                self.refresh_view()

    def _handle_unit_change(self) -> None:
        self._unit = PeriodUnit(self.unit_combo.currentData())
        self.refresh_view()

    def _open_report_dialog(self) -> None:
        ReportDialog(self, self.workspace, self._unit).open()

    def _review_items(self, item_ids: IntArray) -> None:
        if len(item_ids):
            self.workspace.review_items(item_ids)
        else:
            show_toast(self, tr("There are no posts here to review."))

    def _review_campaign(self, campaign: Campaign) -> None:
        self.workspace.review_session.open_campaign(campaign)
        self.workspace.navigate_to_screen("review")

    def _show_empty_state(self, text: str) -> None:
        self.trends = None
        self.notice_label.hide()
        self.empty_state.set_message(tr("No trends to show"), text)
        self._page_stack.setCurrentIndex(0)

    def _handle_analysis_error(self, error: GhirbalError) -> None:
        """Show `error`. During rescoring the previous trends stay visible, as they come from one
        version.
        """
        self._is_awaiting_scores = isinstance(error, MixedScoresError)
        if self.trends and self._is_awaiting_scores:
            self._set_notice([translate_message(error.message)])
        else:
            self._show_empty_state(translate_message(error.message))

    def _set_notice(self, lines: list[str]) -> None:
        self.notice_label.setText("\n".join(lines))
        self.notice_label.setVisible(bool(lines))

    def _show_trends(self, trends: TrendAnalysis) -> None:
        self._is_awaiting_scores = False
        if not trends.profiles:
            self._show_empty_state(tr("They appear once posts are scored or labelled."))
            return
        self.trends = trends
        self._set_notice([translate_message(caveat) for caveat in formatting.iter_caveats(trends)])
        self._fill_combo_boxes(trends)
        self._draw_estimate_chart()
        self._draw_charts()
        self._rebuild_cards(trends)
        self._page_stack.setCurrentIndex(1)

    def _fill_combo_boxes(self, trends: TrendAnalysis) -> None:
        language = get_language()
        self._series_by_title = {
            translate_message(prevalence_formatting.format_series_title(series, language)): series
            for series in prevalence_formatting.list_displayed_series(trends.prevalence)[1:]
        }
        targets = [
            (translate_message(row[0]), target)
            for target, row in formatting.build_target_rows(trends, language).items()
        ]
        with QSignalBlocker(self.unit_combo):
            self.unit_combo.setCurrentIndex(self.unit_combo.findData(trends.unit.value))
        replace_options(self.series_combo, [(title, title) for title in self._series_by_title])
        replace_options(self.target_combo, targets)

    def _draw_estimate_chart(self) -> None:
        clear_layout(self._estimate_layout)
        title = self.series_combo.currentData()
        if title and title not in self._series_by_title:  # the filter has removed it
            self.series_combo.removeItem(self.series_combo.currentIndex())
            self.series_combo.setCurrentIndex(0)
        elif self.trends and self.trends.periods:
            series = self._series_by_title.get(title, self.trends.prevalence.overall)
            self._estimate_layout.addWidget(
                prevalence_cards.build_estimate_card(
                    self.workspace, self.trends, series, self._review_items
                )
            )

    def _draw_charts(self) -> None:
        clear_layout(self._charts_layout)
        if not (self.trends and self.trends.periods):
            return
        shares = self.trends.shares_by_target.get(
            self.target_combo.currentData(), self.trends.shares
        )
        for series, chart_labels, colour in (
            (shares.model_flagged, formatting.FLAGGED_CHART_LABELS, get_colours().flagged),
            (shares.uncertain, formatting.UNCERTAIN_CHART_LABELS, get_colours().uncertain),
        ):
            describe_bar = partial(formatting.describe_bar, self.trends, series, chart_labels)
            chart = ShareChart(
                self.trends, series, chart_labels, colour, self._review_items, describe_bar
            )
            self._charts_layout.addWidget(chart.build_card(), 1)

    def _rebuild_cards(self, trends: TrendAnalysis) -> None:
        clear_layout(self._findings_layout)
        for card in (
            prevalence_cards.build_breakdown_card(self.workspace, trends),
            cards.build_alerts_card(trends, self._review_items),
            cards.build_campaigns_card(trends, self._review_campaign),
        ):
            self._findings_layout.addWidget(card)
        clear_layout(self._cards_layout)
        right_to_left, hide_text = (
            self.workspace.task.is_right_to_left,
            self.workspace.preferences.hide_flagged_text,
        )
        row_layout = create_row(spacing=14)
        if trends.shares_by_target:
            row_layout.addWidget(cards.build_targets_card(trends, self._review_items), 1)
        row_layout.addWidget(cards.build_typical_words_card(trends), 1)
        card_widgets = create_column(
            cards.build_themes_card(trends, right_to_left, self._review_items, hide_text=hide_text),
            row_layout,
            cards.build_properties_card(trends),
            spacing=14,
        )
        self._cards_layout.addLayout(card_widgets)
