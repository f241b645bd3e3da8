"""The queue tabs with their item counts, and the recall estimate."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from ghirbal.window.components.label_buttons import MAX_TITLE_LENGTH
from ghirbal.window.components.review_formatting import get_queue_description, get_queue_name
from ghirbal.window.toolkit.localisation import tr, translate_message
from ghirbal.window.toolkit.notifications import wrap_with_error_dialog
from ghirbal.window.toolkit.widgets import (
    create_button,
    create_label,
    create_row,
    escape_mnemonics,
    format_tooltip,
    get_trailing_alignment,
    set_tone,
)
from ghirbal_core.evaluation.stopping import StoppingAssessment
from ghirbal_core.project.queues import ReviewQueue

TAB_QUEUES = (
    ReviewQueue.URGENT,
    ReviewQueue.NEXT,
    ReviewQueue.FLAGGED,
    ReviewQueue.UNCERTAIN,
    ReviewQueue.CAMPAIGNS,
    ReviewQueue.DISPUTED,
    ReviewQueue.SKIPPED,
)
MENU_QUEUES = (
    ReviewQueue.CHECK,
    ReviewQueue.CLEARED,
    ReviewQueue.UNSCORED,
    ReviewQueue.REPEATS,
    ReviewQueue.ASSIGNED,
)
OCCASIONAL_QUEUES = (ReviewQueue.URGENT, ReviewQueue.CAMPAIGNS)  # hidden while empty
BLIND_COPY_QUEUES = (
    ReviewQueue.NEXT,
    ReviewQueue.DISPUTED,
    ReviewQueue.SKIPPED,
    ReviewQueue.REPEATS,
)


class QueueBar(QWidget):
    def __init__(self, open_queue: Callable[[ReviewQueue], None], is_blind: bool) -> None:
        """If `is_blind`, omit the score-based queues, which would reveal the scores."""
        super().__init__()
        self.queue_order = [
            queue
            for queue in (*TAB_QUEUES, *MENU_QUEUES)
            if not is_blind or queue in BLIND_COPY_QUEUES
        ]
        self.tabs = {
            tab_queue: self._create_tab(partial(open_queue, tab_queue))
            for tab_queue in TAB_QUEUES
            if tab_queue in self.queue_order
        }
        for queue, tab in self.tabs.items():
            tab.setToolTip(format_tooltip(get_queue_description(queue)))
        menu = self.menu = QMenu(self)
        self._menu_actions = {
            queue: menu.addAction("") for queue in MENU_QUEUES if queue in self.queue_order
        }
        for queue, action in self._menu_actions.items():
            action.triggered.connect(wrap_with_error_dialog(self, partial(open_queue, queue)))
        self._menu_button = self._create_tab(lambda: None)
        self._menu_button.setMenu(menu)
        self.recall_label = create_label("", "caption", wrap=True)
        self.recall_label.setAlignment(get_trailing_alignment())
        self.recall_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for queue in self.tabs.keys() & OCCASIONAL_QUEUES:
            self.tabs[queue].hide()
        if urgent_tab := self.tabs.get(ReviewQueue.URGENT):
            set_tone(urgent_tab, "urgent")
        layout = create_row(*self.tabs.values(), self._menu_button, self.recall_label, spacing=6)
        layout.setStretchFactor(self.recall_label, 1)
        self.setLayout(layout)

    def is_queue_offered(self, queue: ReviewQueue) -> bool:
        return queue not in self.tabs or not self.tabs[queue].isHidden()

    def show_recall_estimate(self, estimate: StoppingAssessment) -> None:
        self.recall_label.setText(translate_message(estimate.summary))
        self.recall_label.setToolTip(
            format_tooltip(
                f"{translate_message(estimate.summary)}\n{translate_message(estimate.advice)}"
            )
        )

    @staticmethod
    def _create_tab(on_click: Callable[[], None]) -> QPushButton:
        tab = create_button("", on_click, "tab")
        tab.setCheckable(True)
        tab.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return tab

    def show_counts(
        self,
        queue_counts: Mapping[ReviewQueue, int],
        current_queue: ReviewQueue | None,
        selection_title: str = "",
    ) -> None:
        """Display `queue_counts`. `current_queue` is None for items selected on another screen."""

        def format_title(queue: ReviewQueue) -> str:
            return f"{get_queue_name(queue)}  {queue_counts[queue]:,}"

        for queue, tab in self.tabs.items():
            tab.setText(format_title(queue))
            tab.setChecked(queue == current_queue)
            if queue in OCCASIONAL_QUEUES:
                tab.setVisible(queue == current_queue or queue_counts[queue] > 0)
        for queue, action in self._menu_actions.items():
            action.setText(format_title(queue))
        self._menu_button.setChecked(current_queue not in TAB_QUEUES)
        if current_queue is None:
            self._menu_button.setText(
                escape_mnemonics(selection_title[:MAX_TITLE_LENGTH]) or tr("Your selection")
            )
        else:
            self._menu_button.setText(
                format_title(current_queue) if current_queue in MENU_QUEUES else tr("More…")
            )
