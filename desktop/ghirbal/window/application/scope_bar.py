"""The topic, platform and date range that filter every screen."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

from PySide6.QtCore import QDate, QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDateEdit, QFrame

from ghirbal.window.components.campaign_formatting import format_platform
from ghirbal.window.components.topic_dialog import TopicDialog
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    configure_spin_box,
    create_button,
    create_combo_box,
    create_label,
    create_row,
    format_tooltip,
    replace_options,
    select_value,
    set_tone,
)
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.item_filter import NO_FILTER, ItemFilter, SavedSearch
from ghirbal_core.project.project import Project
from ghirbal_core.search.scope import get_day_range, list_platforms
from ghirbal_core.search.topics import get_topic, list_topics

_ONE_DAY = timedelta(days=1)


@dataclass(frozen=True)
class ScopeOptions:
    topic_names: list[str]
    platforms: list[str]
    day_range: tuple[date, date] | None


def load_scope_options(project: Project) -> ScopeOptions:
    topic_names = [topic.name for topic in list_topics(project)]
    return ScopeOptions(topic_names, list_platforms(project), get_day_range(project))


def _create_date_edit(accessible_name: str) -> QDateEdit:
    date_edit = QDateEdit(QDate.currentDate())
    date_edit.setCalendarPopup(True)
    configure_spin_box(date_edit, accessible_name)
    date_edit.setDisplayFormat("yyyy-MM-dd")
    date_edit.setMaximumDate(QDate(9998, 12, 31))  # the next day must exist too
    return date_edit


def _get_day(date_edit: QDateEdit) -> date:
    selected_date = date_edit.date()
    return date(selected_date.year(), selected_date.month(), selected_date.day())


def _set_day(date_edit: QDateEdit, day: date) -> None:
    with QSignalBlocker(date_edit):
        date_edit.setDate(QDate(day.year, day.month, day.day))


class ScopeBar(QFrame):
    """Displays and edits `Workspace.item_filter`."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.setProperty("role", "scope")
        self.topic_box = create_combo_box(tr("Topic"), [(tr("Any topic"), None)])
        self.topic_button = create_button("", self._open_topic_dialog, "quiet")
        self.platform_box = create_combo_box(tr("Platform"), [(tr("Any platform"), None)])
        self.date_range_checkbox = QCheckBox(tr("Dates"))
        self.start_date_edit = _create_date_edit(tr("First day"))
        self.end_date_edit = _create_date_edit(tr("Last day"))
        self._date_widgets = (self.start_date_edit, create_label("–"), self.end_date_edit)
        self.clear_button = create_button(tr("Show all posts"), self._clear_filter, "quiet")
        layout = create_row(
            self.topic_box,
            self.topic_button,
            self.platform_box,
            self.date_range_checkbox,
            *self._date_widgets,
            STRETCH,
            self.clear_button,
        )
        layout.setContentsMargins(14, 4, 14, 4)
        self.setLayout(layout)
        for combo_box in (self.topic_box, self.platform_box):
            combo_box.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            combo_box.setMinimumContentsLength(11)
            combo_box.setMinimumWidth(scale_pixels(84))
            combo_box.view().setMinimumWidth(scale_pixels(200))
            combo_box.currentIndexChanged.connect(self._apply_filter)
        for date_edit in (self.start_date_edit, self.end_date_edit):
            date_edit.dateChanged.connect(self._apply_filter)
        self.date_range_checkbox.toggled.connect(self._apply_filter)
        # A click must not take the focus from the screen, whose shortcuts need it.
        for control in (
            self.topic_box,
            self.topic_button,
            self.platform_box,
            self.date_range_checkbox,
            self.clear_button,
        ):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._options_query = AsyncQuery(self, self._show_options)
        workspace.changed.connect(self._on_workspace_changed)
        self._on_workspace_changed(ChangeKind.ITEMS | ChangeKind.FILTER)

    def _on_workspace_changed(self, change: ChangeKind) -> None:
        if change & (ChangeKind.ITEMS | ChangeKind.RECORDS | ChangeKind.SETTINGS):
            self._options_query.submit_request(partial(load_scope_options, self._workspace.project))
        if change & ChangeKind.FILTER:
            self._show_filter()

    def _show_options(self, options: ScopeOptions) -> None:
        replace_options(self.topic_box, [(name, name) for name in options.topic_names])
        replace_options(
            self.platform_box, [(format_platform(name), name) for name in options.platforms]
        )
        has_dates = self.date_range_checkbox.isChecked()
        self.date_range_checkbox.setEnabled(options.day_range is not None or has_dates)
        zone_text = tr("Days in the time zone {zone}", zone=self._workspace.project.time_zone.key)
        self.date_range_checkbox.setToolTip(format_tooltip(zone_text))
        if options.day_range and not has_dates:
            _set_day(self.start_date_edit, options.day_range[0])
            _set_day(self.end_date_edit, options.day_range[1])

    def _show_filter(self) -> None:
        scope = self._workspace.item_filter
        with QSignalBlocker(self.topic_box), QSignalBlocker(self.platform_box):
            if scope.topic and self.topic_box.findData(scope.topic) < 0:  # it was only just saved
                self.topic_box.addItem(scope.topic, scope.topic)
            select_value(self.topic_box, scope.topic)
            select_value(self.platform_box, scope.platform)
        with QSignalBlocker(self.date_range_checkbox):
            self.date_range_checkbox.setChecked(bool(scope.since or scope.before))
        if scope.since and scope.before and scope != self._read_filter():
            _set_day(self.start_date_edit, scope.since)
            _set_day(self.end_date_edit, scope.before - _ONE_DAY)
        for widget in self._date_widgets:
            widget.setVisible(self.date_range_checkbox.isChecked())
        self.topic_button.setText(tr("Edit topic…") if scope.topic else tr("New topic…"))
        self.clear_button.setVisible(scope != NO_FILTER)
        set_tone(self, "" if scope == NO_FILTER else "accent")

    def _read_filter(self) -> ItemFilter:
        """Return the filter that the controls define. Reversed dates are put in order."""
        first_day, last_day = sorted(map(_get_day, (self.start_date_edit, self.end_date_edit)))
        has_dates = self.date_range_checkbox.isChecked()
        return ItemFilter(
            topic=self.topic_box.currentData(),
            platform=self.platform_box.currentData(),
            since=first_day if has_dates else None,
            before=last_day + _ONE_DAY if has_dates else None,
        )

    def _apply_filter(self) -> None:
        self._workspace.set_item_filter(self._read_filter())

    def _clear_filter(self) -> None:
        self._workspace.set_item_filter(NO_FILTER)

    def _open_topic_dialog(self) -> None:
        name = self._workspace.item_filter.topic
        topic = get_topic(self._workspace.project, name) if name else SavedSearch("", "")
        TopicDialog(self, self._workspace, topic).open()
