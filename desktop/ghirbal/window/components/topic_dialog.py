"""The dialog that creates, edits or deletes a topic."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from ghirbal.window.components.query_panel import QueryPanel, get_query_help
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal.window.toolkit.dialogs import BaseDialog
from ghirbal.window.toolkit.localisation import tr, translate_message
from ghirbal.window.toolkit.notifications import request_confirmation, show_toast
from ghirbal.window.toolkit.widgets import STRETCH, create_button, create_form, create_label
from ghirbal_core.domain.item_filter import ItemFilter, SavedSearch
from ghirbal_core.search import full_text
from ghirbal_core.search.filtering import filter_items
from ghirbal_core.search.topics import MAX_TOPIC_NAME_LENGTH, delete_topic, save_topic

DEBOUNCE_MS = 200


class TopicDialog(BaseDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, topic: SavedSearch) -> None:
        """`topic` is a stored topic to edit, or one without a name to create."""
        super().__init__(parent, tr("Edit topic") if topic.name else tr("New topic"), 620)
        self._parent_widget, self._workspace = parent, workspace
        self._previous_name = topic.name or None
        self.name_field = QLineEdit(topic.name, maxLength=MAX_TOPIC_NAME_LENGTH)
        self.name_field.setAccessibleName(tr("Name"))
        self.query_field = QLineEdit(topic.query)
        self.query_field.setAccessibleName(tr("Search"))
        self.query_panel = QueryPanel(workspace, self.query_field, max_row_count=4)
        self.query_panel.excluded_forms = topic.excluded_forms
        self.count_label = create_label(" ", "muted", wrap=True)
        self.add_content(
            create_form(self.name_field, self.query_field),
            create_label(get_query_help(), "caption", wrap=True),
            self.query_panel,
            STRETCH,
            self.count_label,
        )
        self.delete_button = create_button(tr("Delete topic"), self._confirm_deletion, "quiet")
        self.button_layout.insertWidget(0, self.delete_button)
        self.delete_button.setVisible(bool(topic.name))
        self.add_primary_button(tr("Save"), self._save_topic)
        self.setMinimumHeight(min(460, self.screen().availableSize().height() - 40))
        self._count_query = AsyncQuery(
            self,
            self._show_count,
            lambda error: self.count_label.setText(translate_message(error.message)),
        )
        self._debounce_timer = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)
        self._debounce_timer.timeout.connect(self._load_preview)
        self.query_field.textEdited.connect(lambda: self._debounce_timer.start())
        self.query_panel.changed.connect(self._load_preview)
        self.name_field.setFocus()
        self._load_preview()

    def _get_filter(self) -> ItemFilter:
        return ItemFilter(self.query_field.text(), self.query_panel.excluded_forms)

    def _load_preview(self) -> None:
        project, item_filter = self._workspace.project, self._get_filter()

        def count_matches() -> int | None:
            """Return None until the word index is complete, so that closing never waits for it."""
            if full_text.index_next_batch(project) > full_text.BATCH_SIZE:
                return None
            return len(filter_items(project, item_filter)) if item_filter.query.strip() else 0

        self._count_query.submit_request(count_matches)

    def _show_count(self, match_count: int | None) -> None:
        if match_count is None:
            self.count_label.setText(tr("Getting the search ready"))
            self._load_preview()
            return
        self.count_label.setText(
            tr("{count:,} post matches", "{count:,} posts match", count=match_count)
        )
        self.query_panel.describe_filter(self._get_filter())

    def _save_topic(self) -> None:
        workspace, item_filter = self._workspace, self._get_filter()
        topic = SavedSearch(self.name_field.text(), item_filter.query, item_filter.excluded_forms)
        topic = save_topic(workspace.project, topic, workspace.reviewer, self._previous_name)
        workspace.set_item_filter(replace(workspace.item_filter, topic=topic.name))
        show_toast(self._parent_widget, tr("The topic “{name}” is saved.", name=topic.name))
        self.accept()

    def _confirm_deletion(self) -> None:
        name = self._previous_name or ""
        question = tr("Delete the topic “{name}”? Its posts and labels stay.", name=name)
        request_confirmation(self, question, tr("Delete topic"), partial(self._delete_topic, name))

    def _delete_topic(self, name: str) -> None:
        delete_topic(self._workspace.project, name, self._workspace.reviewer)
        self.accept()
