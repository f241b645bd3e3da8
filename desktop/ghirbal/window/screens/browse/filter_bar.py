"""The search field and filter controls, which together define one `ItemFilter`."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QSignalBlocker, QTimer, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QWidget,
)

from ghirbal.window.components.query_panel import QueryPanel, get_query_help
from ghirbal.window.components.review_formatting import get_queue_name
from ghirbal.window.components.topic_dialog import TopicDialog
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.localisation import format_timestamp, join_isolated, tr, translate_term
from ghirbal.window.toolkit.theme import load_icon, scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    create_button,
    create_column,
    create_combo_box,
    create_label,
    create_percent_spin_box,
    create_row,
    format_tooltip,
    replace_options,
    select_value,
)
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.item import ImportRecord
from ghirbal_core.domain.item_filter import NO_REVIEWER, ItemFilter, SavedSearch
from ghirbal_core.inference.dialect import has_dialect_classifier
from ghirbal_core.project.item_index import ItemIndex
from ghirbal_core.project.project import Project
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.search.filtering import list_reviewers

DEBOUNCE_MS = 200
MAX_QUERY_LENGTH = 1_000_000  # allows a pasted list of ids

_SCORE_BASED_QUEUES = (
    ReviewQueue.URGENT,
    ReviewQueue.FLAGGED,
    ReviewQueue.UNCERTAIN,
    ReviewQueue.CLEARED,
    ReviewQueue.UNSCORED,
    ReviewQueue.CHECK,
)
_DECISION_BASED_QUEUES = (
    ReviewQueue.ASSIGNED,
    ReviewQueue.REPEATS,
    ReviewQueue.SKIPPED,
    ReviewQueue.DISPUTED,
    ReviewQueue.LABELLED,
)


@dataclass(frozen=True)
class FilterOptions:
    """The filter values available in a project."""

    reviewers: list[str]
    imports: list[ImportRecord]
    has_dialect_classifier: bool


def _load_has_dialect_classifier(project: Project, _: ItemIndex) -> bool:
    return has_dialect_classifier(project.get_model())


def load_filter_options(project: Project) -> FilterOptions:
    return FilterOptions(
        list_reviewers(project),
        project.get_imports(),
        project.get_cached(_load_has_dialect_classifier, project.index, ChangeKind.MODEL),
    )


class FilterBar(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        task, is_blind = workspace.task, not workspace.project.shows_scores
        self._workspace = workspace
        self._similar_to_id: int | None = None
        self.search_field = QLineEdit(clearButtonEnabled=True, maxLength=MAX_QUERY_LENGTH)
        self.search_field.setAccessibleName(tr("Search"))
        self.search_field.setPlaceholderText(tr("Search for words, “a phrase”, a mention or an id"))
        self.search_field.setToolTip(format_tooltip(get_query_help()))
        self.query_panel = QueryPanel(workspace, self.search_field, max_row_count=2)
        self._debounce_timer = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)
        queues = (
            _DECISION_BASED_QUEUES if is_blind else _SCORE_BASED_QUEUES + _DECISION_BASED_QUEUES
        )
        self.queue_box = create_combo_box(
            tr("Queue"),
            [(tr("Any queue"), None), *((get_queue_name(queue), int(queue)) for queue in queues)],
        )
        self.label_box = create_combo_box(
            tr("Label"),
            [(tr("Any label"), None), *((translate_term(name), name) for name in task.labels)],
        )
        self.reviewer_box = create_combo_box(tr("Reviewer"), [(tr("Any reviewer"), None)])
        self.source_box = create_combo_box(tr("Source"), [(tr("Any source"), None)])
        dialect_options = [
            (tr("Any dialect"), None),
            (tr("Levantine"), True),
            (tr("Not Levantine"), False),
        ]
        self.dialect_box = create_combo_box(tr("Dialect"), dialect_options)
        self.min_score_box = create_percent_spin_box(tr("Lowest score"), 0)
        self.max_score_box = create_percent_spin_box(tr("Highest score"), 100)
        self.advanced_button = create_button(tr("More filters"), lambda: None, "quiet")
        self.advanced_button.setCheckable(True)
        self.save_button = create_button(tr("Save as topic…"), self._save_as_topic, "quiet")
        self._clear_button = create_button(
            tr("Clear"), lambda: self.set_filter(ItemFilter()), "quiet"
        )
        self._build_layout(is_blind)
        self._connect_signals()

    def _build_layout(self, is_blind: bool) -> None:
        for combo_box in (
            self.queue_box,
            self.label_box,
            self.reviewer_box,
            self.source_box,
            self.dialect_box,
        ):
            combo_box.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            combo_box.setMinimumContentsLength(8)
            combo_box.setMinimumWidth(scale_pixels(84))
            combo_box.view().setMinimumWidth(scale_pixels(200))
        self.search_field.addAction(load_icon("browse"), QLineEdit.ActionPosition.LeadingPosition)
        main_row = create_row(
            self.search_field,
            self.save_button,
            self.queue_box,
            self.label_box,
            self.reviewer_box,
            self.advanced_button,
            self._clear_button,
        )
        main_row.setStretch(0, 1)
        score_range_widget = QWidget()
        score_range_widget.setLayout(
            create_row(
                create_label(tr("Score")), self.min_score_box, create_label("–"), self.max_score_box
            )
        )
        self._advanced_filters = QWidget()
        self._advanced_filters.setLayout(
            create_row(self.source_box, self.dialect_box, score_range_widget, STRETCH, spacing=12)
        )
        self.setLayout(create_column(main_row, self._advanced_filters, self.query_panel))
        score_range_widget.setVisible(not is_blind)
        self.save_button.hide()
        self.dialect_box.hide()
        self._advanced_filters.hide()
        self._clear_button.setEnabled(False)

    def _connect_signals(self) -> None:
        self.advanced_button.toggled.connect(self._advanced_filters.setVisible)
        self.search_field.textEdited.connect(lambda: self._debounce_timer.start())
        self._debounce_timer.timeout.connect(self._emit_changed)
        self.query_panel.changed.connect(self._emit_changed)
        for combo_box in (
            self.queue_box,
            self.label_box,
            self.reviewer_box,
            self.source_box,
            self.dialect_box,
        ):
            combo_box.currentIndexChanged.connect(self._emit_changed)
        for score_box in (self.min_score_box, self.max_score_box):
            score_box.valueChanged.connect(self._emit_changed)

    def _emit_changed(self) -> None:
        self._debounce_timer.stop()
        if not self.search_field.text().strip():
            self.query_panel.excluded_forms = frozenset()
        self.save_button.setVisible(bool(self.search_field.text().strip()))
        self._clear_button.setEnabled(self.item_filter != ItemFilter())
        self.changed.emit()

    @property
    def item_filter(self) -> ItemFilter:
        """The filter that the controls define. A reversed score range is normalised."""
        min_percent, max_percent = sorted([self.min_score_box.value(), self.max_score_box.value()])
        queue = self.queue_box.currentData()
        return ItemFilter(
            query=self.search_field.text(),
            excluded_forms=self.query_panel.excluded_forms,
            similar_to_id=self._similar_to_id,
            queue=None if queue is None else ReviewQueue(queue),
            label=self.label_box.currentData(),
            reviewer=self.reviewer_box.currentData(),
            import_id=self.source_box.currentData(),
            levantine=self.dialect_box.currentData(),
            # The table rounds scores to whole per cents, and the range should agree with it.
            risk_range=None
            if (min_percent, max_percent) == (0, 100)
            else ((min_percent - 0.5) / 100, (max_percent + 0.5) / 100),
        )

    def set_filter(self, item_filter: ItemFilter) -> None:
        with QSignalBlocker(self):
            self._similar_to_id = item_filter.similar_to_id
            self.search_field.setText(item_filter.query)
            self.query_panel.excluded_forms = item_filter.excluded_forms
            select_value(self.queue_box, item_filter.queue)
            select_value(self.label_box, item_filter.label)
            select_value(self.reviewer_box, item_filter.reviewer)
            select_value(self.source_box, item_filter.import_id)
            select_value(self.dialect_box, item_filter.levantine)
            min_risk, max_risk = item_filter.risk_range or (0, 1)
            self.min_score_box.setValue(round(100 * min_risk))
            self.max_score_box.setValue(round(100 * max_risk))
        if item_filter.risk_range or item_filter.import_id or self.dialect_box.currentIndex():
            self.advanced_button.setChecked(True)
        self._emit_changed()

    def _save_as_topic(self) -> None:
        topic = SavedSearch("", self.search_field.text(), self.query_panel.excluded_forms)
        dialog = TopicDialog(self, self._workspace, topic)
        dialog.accepted.connect(self._clear_search)  # the topic now filters in its place
        dialog.open()

    def _clear_search(self) -> None:
        self.set_filter(replace(self.item_filter, query=""))

    def set_similar_to(self, item_id: int | None) -> None:
        self._similar_to_id = item_id
        self._emit_changed()

    def set_options(self, options: FilterOptions) -> None:
        reviewer_options = [(name, name) for name in options.reviewers]
        replace_options(self.reviewer_box, [*reviewer_options, (tr("Imported"), NO_REVIEWER)])
        source_options = [
            (
                join_isolated(import_record.name[:60], format_timestamp(import_record.time)),
                import_record.id,
            )
            for import_record in options.imports
        ]
        replace_options(self.source_box, source_options)
        self.dialect_box.setVisible(
            options.has_dialect_classifier or self.dialect_box.currentIndex() > 0
        )
