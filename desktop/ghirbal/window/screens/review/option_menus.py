"""The submenus that open a queue for any option or signal, or revisit labelled posts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from ghirbal.window.components.codebook_formatting import (
    format_option_path,
    get_score_titles,
    get_title,
)
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.notifications import wrap_with_error_dialog
from ghirbal.window.toolkit.widgets import escape_mnemonics
from ghirbal_core.domain.codebook import Option, Question
from ghirbal_core.review.option_queues import find_revisit_ids, rank_undecided_items


class OptionMenus:
    """Adds the submenus to `menu`. `on_opened` is called once the session has a new selection."""

    def __init__(
        self, screen: QWidget, menu: QMenu, workspace: Workspace, on_opened: Callable[[], None]
    ) -> None:
        self._screen, self._workspace, self._on_opened = screen, workspace, on_opened
        codebook = workspace.project.codebook
        menu.addSeparator()
        self.ranking_menu = menu.addMenu(tr("Likeliest first"))
        for column, title in get_score_titles(codebook, workspace.task).items():
            self._add_action(self.ranking_menu, title, partial(self._open_ranking, column, title))
        self.revisit_menu = menu.addMenu(tr("Revisit labelled posts"))
        for question in codebook.further_questions:
            title = tr("Unanswered: {title}", title=get_title(question))
            self._add_action(self.revisit_menu, title, partial(self._open_revisit, question, None))
        for question, option in codebook.options_by_column.values():
            title = tr("Probably: {title}", title=format_option_path(codebook, question, option))
            self._add_action(
                self.revisit_menu, title, partial(self._open_revisit, question, option)
            )

    def _add_action(self, menu: QMenu, title: str, callback: Callable[[], None]) -> None:
        action = menu.addAction(escape_mnemonics(title))
        action.triggered.connect(wrap_with_error_dialog(self._screen, callback))

    def _open_ranking(self, column: str, title: str) -> None:
        workspace = self._workspace
        ids = rank_undecided_items(workspace.project, column)
        workspace.review_session.open_selection(ids, title=title)
        self._on_opened()

    def _open_revisit(self, question: Question, option: Option | None) -> None:
        workspace = self._workspace
        run_job(
            self._screen,
            tr("Revisit labelled posts"),
            lambda progress: workspace.review_session.open_selection(
                find_revisit_ids(workspace.project, question, option, progress), question
            ),
            lambda _: self._on_opened(),
        )
