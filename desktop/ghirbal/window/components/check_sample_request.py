"""Drawing more of the check sample on request, and opening it for review."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.notifications import wrap_with_error_dialog
from ghirbal.window.toolkit.widgets import ButtonRole
from ghirbal_core.annotation.check_drawing import ItemSelection, request_answers
from ghirbal_core.project.queues import ReviewQueue


def format_request_title(answer_count: int) -> str:
    return tr("Answer {count:,} random post", "Answer {count:,} random posts", count=answer_count)


def open_check_queue(workspace: Workspace) -> None:
    workspace.review_session.open_queue(ReviewQueue.CHECK)
    workspace.navigate_to_screen("review")


def draw_check_items(
    parent: QWidget,
    workspace: Workspace,
    answer_count: int,
    selection: ItemSelection,
    on_success: Callable[[], object],
) -> None:
    run_job(
        parent,
        tr("Drawing the check sample…"),
        lambda _: request_answers(workspace.project, answer_count, selection),
        lambda _: on_success(),
    )


class CheckSampleRequestButton(QPushButton):
    """Draws the answers that a figure needs and opens them. Hidden while none are needed."""

    def __init__(self, workspace: Workspace, role: ButtonRole = "primary") -> None:
        super().__init__()
        self._workspace = workspace
        self._answer_count = 0
        self._selection: ItemSelection = None
        self.setProperty("role", role)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.hide()
        self.clicked.connect(wrap_with_error_dialog(self, self._draw_items))

    def set_request(self, answer_count: int, selection: ItemSelection = None) -> None:
        """Call it once the button has a parent."""
        self._answer_count, self._selection = answer_count, selection
        self.setText(format_request_title(answer_count))
        self.setVisible(answer_count > 0)

    def _draw_items(self) -> None:
        on_success = partial(open_check_queue, self._workspace)
        draw_check_items(self, self._workspace, self._answer_count, self._selection, on_success)
