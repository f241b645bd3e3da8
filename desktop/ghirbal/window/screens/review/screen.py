"""The Review screen: the queue bar, notification banners and the review panel."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget

from ghirbal.window.screens.review import upcoming_list
from ghirbal.window.screens.review.banner import NotificationBanner
from ghirbal.window.screens.review.break_reminder import BreakReminder
from ghirbal.window.screens.review.empty_queue_view import EmptyQueueView
from ghirbal.window.screens.review.option_menus import OptionMenus
from ghirbal.window.screens.review.queue_bar import QueueBar
from ghirbal.window.screens.review.review_panel import ReviewPanel
from ghirbal.window.state.base_screen import BaseScreen
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import ThrottledQuery, is_job_running, run_job
from ghirbal.window.toolkit.commands import WindowCommand
from ghirbal.window.toolkit.localisation import get_language, tr, translate_message
from ghirbal.window.toolkit.notifications import show_toast
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import create_button, create_column, create_row
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.item import Item
from ghirbal_core.evaluation.stopping import StoppingAssessment, assess_stopping
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.review.session import ReviewSession
from ghirbal_resources.messages import Message

MIN_WIDTH_FOR_UPCOMING_LIST = 1020
RETRY_INTERVAL_MS = 200
# Loading waits for the new post to be painted, which a busy thread would slow.
PREVIEW_DELAY_MS = 20
# The estimate scans the whole project, so it may take only this fraction of the time.
MAX_ESTIMATE_DUTY_CYCLE = 0.1


@dataclass(frozen=True)
class QueuePreview:
    queue_counts: Mapping[ReviewQueue, int]
    upcoming_items: list[Item]


def load_queue_preview(session: ReviewSession) -> QueuePreview:
    upcoming_items = session.plan_upcoming_items(upcoming_list.UPCOMING_ITEM_COUNT)
    return QueuePreview(session.count_by_queue(), upcoming_items)


class ReviewScreen(BaseScreen):
    observed_changes = BaseScreen.observed_changes | ChangeKind.SCORES

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.session = workspace.review_session
        self.queue_bar = QueueBar(self.open_queue, not self.project.shows_scores)
        if self.project.shows_scores:
            self.option_menus = OptionMenus(
                self, self.queue_bar.menu, workspace, self._show_current_item
            )
        self.break_reminder = BreakReminder(workspace.preferences.break_minutes)
        self.goal_banner = NotificationBanner("cleared")
        self._details_screen_name = ""
        details_button = create_button(
            tr("Details"), lambda: workspace.navigate_to_screen(self._details_screen_name), "quiet"
        )
        self.warning_banner = NotificationBanner("uncertain", details_button)
        workspace.model_rolled_back.connect(self._show_rollback_warning)
        workspace.import_warning_raised.connect(self._show_import_warning)
        self._recall_goal_reached = False
        self.upcoming_list = upcoming_list.UpcomingItemList(workspace.task.is_right_to_left)
        self.upcoming_list.hide()
        self.upcoming_list.item_selected.connect(self._select_item)
        self.panel = ReviewPanel(workspace, self.undo_decision)
        self.panel.decision_saved.connect(self._on_decision_saved)
        self.empty_view = EmptyQueueView(workspace, self.open_queue)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty_view)
        self._pages.addWidget(self.panel)
        banner_layout = create_column(
            self.break_reminder, self.goal_banner, self.warning_banner, spacing=4
        )
        layout = create_column(
            self.queue_bar,
            banner_layout,
            create_row(self.upcoming_list, self._pages),
            spacing=10,
            margin=14,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.panel)
        self._queue_counts: Mapping[ReviewQueue, int] | None = None
        self._recall_estimate: StoppingAssessment | None = None  # a blind copy has none
        self._preview_query = ThrottledQuery(self, self._show_queue_preview, PREVIEW_DELAY_MS)
        self._estimate_query = ThrottledQuery(
            self, self._show_recall_estimate, PREVIEW_DELAY_MS, MAX_ESTIMATE_DUTY_CYCLE
        )
        self._retry_timer = QTimer(self, singleShot=True, interval=RETRY_INTERVAL_MS)
        self._retry_timer.timeout.connect(self.refresh_view)

    def get_commands(self) -> Sequence[WindowCommand]:
        return [
            *(
                WindowCommand(
                    command.title, partial(self._run_panel_command, command), command.shortcuts
                )
                for command in self.panel.commands
            ),
            WindowCommand(
                tr("Lift the veil, or go on"), self._handle_enter_key, ("Return", "Enter")
            ),
            WindowCommand(tr("Undo"), self.undo_decision, ("Backspace",)),
            WindowCommand(tr("Next queue"), partial(self._cycle_queue, 1), ("PgDown",)),
            WindowCommand(tr("Previous queue"), partial(self._cycle_queue, -1), ("PgUp",)),
        ]

    def _run_panel_command(self, command: WindowCommand) -> None:
        """Run `command` only if the panel displays the session's current item."""
        if (
            self.panel.current_item is not None
            and self.panel.current_item is self.session.current_item
        ):
            self.panel.run_command(command)

    def refresh_view(self) -> None:
        """Keep the current item, unless it was deleted or decided on another screen."""
        if not self.isVisible():
            return
        if is_job_running():  # the job's thread may be advancing the session
            self._retry_timer.start()
            return
        review_item = self.session.current_item
        if (
            review_item is None
            or not self.project.index.present[review_item.item.id]
            or (
                self.project.get_consensus([review_item.item.id])[review_item.item.id]
                != review_item.consensus
            )
        ):
            self.session.show_next_item()
        self._show_current_item()

    def _show_current_item(self) -> None:
        review_item = self.session.current_item
        if review_item is not self.panel.current_item:
            self.panel.show_item(review_item)
            self._pages.setCurrentWidget(self.panel if review_item else self.empty_view)
            self._update_upcoming_list_visibility()
            self.panel.setFocus()
        self._preview_query.submit_request(partial(load_queue_preview, self.session))
        if self.project.shows_scores:
            self._estimate_query.submit_request(
                partial(assess_stopping, self.project, language=get_language())
            )

    def _show_queue_preview(self, preview: QueuePreview) -> None:
        self.queue_bar.show_counts(
            preview.queue_counts,
            self.session.queue if self.session.selected_ids is None else None,
            self.session.selection_title,
        )
        self.upcoming_list.show_items(preview.upcoming_items)
        self._queue_counts = preview.queue_counts
        self._update_empty_view()

    def _show_recall_estimate(self, estimate: StoppingAssessment) -> None:
        self._recall_estimate = estimate
        self.queue_bar.show_recall_estimate(estimate)
        if estimate.safe_to_stop and not self._recall_goal_reached:
            self.goal_banner.show_message(
                f"{translate_message(estimate.summary)}. {translate_message(estimate.advice)}"
            )
        elif not estimate.safe_to_stop:
            self.goal_banner.hide()
        self._recall_goal_reached = estimate.safe_to_stop
        self._update_empty_view()

    def _update_empty_view(self) -> None:
        if self.session.current_item is None and self._queue_counts:
            self.empty_view.show_status(self._queue_counts, self._recall_estimate)

    def _show_rollback_warning(self, message: Message) -> None:
        self._details_screen_name = "refine"
        self.warning_banner.show_message(translate_message(message))

    def _show_import_warning(self, message: str) -> None:
        self._details_screen_name = "imports"
        self.warning_banner.show_message(message)

    def open_queue(self, queue: ReviewQueue) -> None:
        self.session.open_queue(queue)
        self._show_current_item()

    def _cycle_queue(self, offset: int) -> None:
        queue_order = [
            queue
            for queue in self.queue_bar.queue_order
            if queue == self.session.queue or self.queue_bar.is_queue_offered(queue)
        ]
        self.open_queue(
            queue_order[(queue_order.index(self.session.queue) + offset) % len(queue_order)]
        )

    def _select_item(self, item_id: int) -> None:
        self.session.open_item(item_id)
        self._show_current_item()

    def _handle_enter_key(self) -> None:
        if self.session.current_item is None:
            self.empty_view.action_button.click()
        elif self.upcoming_list.list_widget.hasFocus():
            self.upcoming_list.select_current_item()
        else:
            self.panel.confirm_item()

    def _on_decision_saved(self, message: str) -> None:
        self.break_reminder.record_decision(time.monotonic())
        self._show_current_item()
        self.panel.last_decision_label.setText(message)

    def undo_decision(self) -> None:
        if self.workspace.labelling.can_undo():
            run_job(
                self,
                tr("Undoing…"),
                lambda _: self.session.undo_action(),
                lambda _: self._on_decision_saved(tr("Undone")),
            )
        else:
            show_toast(self, tr("There is nothing to undo."))

    def redo_decision(self) -> None:
        if self.workspace.labelling.can_redo():
            run_job(
                self,
                tr("Redoing…"),
                lambda _: self.session.redo_action(),
                lambda _: self._on_decision_saved(tr("Redone")),
            )
        else:
            show_toast(self, tr("There is nothing to redo."))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_upcoming_list_visibility()

    def _update_upcoming_list_visibility(self) -> None:
        is_wide_enough = self.width() >= scale_pixels(MIN_WIDTH_FOR_UPCOMING_LIST)
        self.upcoming_list.setVisible(
            is_wide_enough
            and bool(self.panel.current_item)
            and not self.workspace.preferences.hide_flagged_text
        )
