"""The view shown when the current review queue is empty."""

from collections.abc import Callable, Mapping
from functools import partial

from ghirbal.window.components.check_sample_request import draw_check_items, format_request_title
from ghirbal.window.components.review_formatting import get_queue_description, get_queue_name
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.localisation import tr, translate_message
from ghirbal.window.toolkit.widgets import EmptyState, create_button
from ghirbal_core.domain.item_filter import NO_FILTER
from ghirbal_core.evaluation.stopping import StoppingAssessment
from ghirbal_core.project.queues import ReviewQueue

SUGGESTED_QUEUES = (
    ReviewQueue.URGENT,
    ReviewQueue.NEXT,
    ReviewQueue.CAMPAIGNS,
    ReviewQueue.DISPUTED,
    ReviewQueue.SKIPPED,
)
REMAINING_QUEUES = (ReviewQueue.CHECK, ReviewQueue.UNSCORED, ReviewQueue.CLEARED)


class EmptyQueueView(EmptyState):
    """Has one button, for the suggested next action. Enter activates it."""

    def __init__(self, workspace: Workspace, open_queue: Callable[[ReviewQueue], None]) -> None:
        self.action_button = create_button("", lambda: self._on_click(), "primary")
        super().__init__("waiting", "", "", self.action_button)
        self.action_button.hide()
        self._workspace, self._open_queue = workspace, open_queue
        self._on_click: Callable[[], None] = workspace.request_export

    def show_status(
        self, queue_counts: Mapping[ReviewQueue, int], estimate: StoppingAssessment | None
    ) -> None:
        workspace, session = self._workspace, self._workspace.review_session
        suggested_queue = next((queue for queue in SUGGESTED_QUEUES if queue_counts[queue]), None)
        self.set_icon("waiting" if queue_counts[ReviewQueue.UNREAD] else "done")
        if not workspace.project.index.present.any():
            self.set_message(tr("No posts yet"), tr("Drop a file anywhere on this window."))
            self.set_icon("import")
            self._set_action(tr("Import"), partial(workspace.navigate_to_screen, "imports"))
        elif queue_counts[ReviewQueue.UNREAD] and workspace.scheduler.is_paused:
            self.set_message(tr("Scoring and learning are paused"), "")
            self._set_action(tr("Resume"), workspace.scheduler.resume_jobs)
        elif queue_counts[ReviewQueue.UNREAD] and suggested_queue is None:
            self.set_message(tr("Ranking your posts…"), tr("The first ones appear in a moment."))
            self._set_action("", lambda: None)
        elif suggested_queue is None and workspace.item_filter != NO_FILTER:
            self.set_message(
                tr("Nothing is waiting in this filter"),
                tr("Other posts may be waiting outside it."),
            )
            self._set_action(tr("Show all posts"), partial(workspace.set_item_filter, NO_FILTER))
        elif suggested_queue is None:
            advice = translate_message(estimate.advice) if estimate else ""
            self.set_message(tr("Nothing is waiting"), advice)
            if estimate and (count := estimate.needed_answer_count):
                on_drawn = partial(self._open_queue, ReviewQueue.CHECK)
                draw_items = partial(draw_check_items, self, workspace, count, None, on_drawn)
                self._set_action(format_request_title(count), draw_items)
            elif (
                estimate
                and not estimate.safe_to_stop
                and (queue := next(filter(queue_counts.get, REMAINING_QUEUES), None)) is not None
            ):
                self._suggest_queue(queue, queue_counts)
            else:
                self._set_action(tr("Export…"), workspace.request_export)
        else:
            if session.selected_ids is None:
                title = tr("Nothing more in “{queue}”", queue=get_queue_name(session.queue))
                self.set_message(title, get_queue_description(session.queue))
            else:
                self.set_message(tr("That was the last of your selection"), "")
            self._suggest_queue(suggested_queue, queue_counts)

    def _suggest_queue(self, queue: ReviewQueue, queue_counts: Mapping[ReviewQueue, int]) -> None:
        button_text = tr(
            "Open “{queue}” ({count:,})", queue=get_queue_name(queue), count=queue_counts[queue]
        )
        self._set_action(button_text, partial(self._open_queue, queue))

    def _set_action(self, text: str, on_click: Callable[[], None]) -> None:
        self.action_button.setText(text)
        self.action_button.setVisible(bool(text))
        self._on_click = on_click
