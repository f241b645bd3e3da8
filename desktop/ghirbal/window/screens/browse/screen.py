"""The Browse screen: the filter bar, the item table and the current item's details."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from ghirbal.window.components.codebook_formatting import get_score_titles
from ghirbal.window.components.item_detail_panel import ItemDetailPanel
from ghirbal.window.components.item_formatting import format_label_or_queue, format_reviewers
from ghirbal.window.components.item_table import ItemTable, ItemTableColumn
from ghirbal.window.components.review_formatting import format_probability, get_label_tone
from ghirbal.window.screens.browse.campaigns_dialog import CampaignsDialog
from ghirbal.window.screens.browse.filter_bar import FilterBar, load_filter_options
from ghirbal.window.screens.browse.selection_bar import SelectionBar
from ghirbal.window.screens.browse.sort_order_box import SortOrderBox
from ghirbal.window.state.base_screen import SCREEN_MARGIN, BaseScreen
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery, run_job
from ghirbal.window.toolkit.commands import WindowCommand
from ghirbal.window.toolkit.localisation import (
    format_item_time,
    is_right_to_left_ui,
    tr,
    translate_message,
)
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    EmptyState,
    create_button,
    create_column,
    create_label,
    create_row,
)
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.item_filter import NO_FILTER, ItemFilter
from ghirbal_core.project.project import Project
from ghirbal_core.search import full_text
from ghirbal_core.search.campaigns import find_campaigns
from ghirbal_core.search.filtering import ItemTableRow, SortKey, SortOrder, filter_items
from ghirbal_models.text.forms import TextForm
from ghirbal_models.utils.scores import IntArray
from ghirbal_resources.messages import GhirbalError

_EMPTY_IDS = np.empty(0, dtype=np.int64)


@dataclass(frozen=True)
class _BrowseResult:
    """`ids` is empty while `unindexed_count` > 0, since the search would omit unindexed items."""

    query: tuple[ItemFilter, SortOrder]
    total_count: int
    ids: IntArray
    unindexed_count: int = 0


def _query_items(project: Project, item_filter: ItemFilter, sort_order: SortOrder) -> _BrowseResult:
    total_count = int(np.count_nonzero(project.index.present))
    if (
        item_filter.uses_word_index
        and (unindexed_count := full_text.index_next_batch(project)) > full_text.BATCH_SIZE
    ):
        return _BrowseResult((item_filter, sort_order), total_count, _EMPTY_IDS, unindexed_count)
    return _BrowseResult(
        (item_filter, sort_order), total_count, filter_items(project, item_filter, sort_order)
    )


def _build_columns(project: Project) -> dict[SortKey, ItemTableColumn]:
    def get_tone(item_row: ItemTableRow) -> str:
        return get_label_tone(project.task, item_row.consensus.label) or "muted"

    def format_date(item_row: ItemTableRow) -> str:
        return format_item_time(item_row.item, project.time_zone, with_time=False)

    return {
        SortKey.CONSENSUS: ItemTableColumn(
            tr("Label or queue"),
            116,
            format_label_or_queue,
            get_tone,
            lambda item_row: bool(item_row.consensus.label),
        ),
        SortKey.RISK: ItemTableColumn(
            tr("Score"),
            68,
            lambda item_row: "" if item_row.risk is None else format_probability(item_row.risk),
        ),
        SortKey.REVIEWER: ItemTableColumn(tr("Reviewer"), 96, format_reviewers),
        SortKey.TIME: ItemTableColumn(
            tr("Date"), 150 if is_right_to_left_ui() else 108, format_date
        ),
    }


class BrowseScreen(BaseScreen):
    observed_changes = (
        ChangeKind.DECISIONS
        | ChangeKind.ITEMS
        | ChangeKind.SETTINGS
        | ChangeKind.RECORDS
        | ChangeKind.FILTER
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        is_blind = not self.project.shows_scores
        columns = _build_columns(workspace.project)
        if is_blind:
            del columns[SortKey.RISK]
        self._result: _BrowseResult | None = None
        self._should_focus_table = False
        self.item_query = AsyncQuery(self, self._show_result, self._show_query_error)
        self.filter_bar = FilterBar(workspace)
        self._options_query = AsyncQuery(self, self.filter_bar.set_options)
        self.table = ItemTable(workspace, tr("Posts"), list(columns.values()))
        self.sort_order_box = SortOrderBox(
            self.table.horizontalHeader(),
            [SortKey.NATURAL, *columns],
            get_score_titles(self.project.codebook, workspace.task),
        )
        self._selection_bar = SelectionBar(workspace, self.table)
        self._similar_button = create_button(tr("More like this"), self._show_similar_items)
        self.detail_panel = ItemDetailPanel(
            workspace, self.table, create_row(self._similar_button, STRETCH)
        )
        self._build_layout()
        self.filter_bar.changed.connect(self._submit_query)
        self.filter_bar.search_field.returnPressed.connect(self._submit_search)
        self.sort_order_box.currentIndexChanged.connect(self._submit_query)
        self.table.activated.connect(self._selection_bar.review_selected_items)
        self.table.selection_updated.connect(
            lambda: self._similar_button.setVisible(self.table.current_row is not None)
        )
        workspace.changed.connect(self._on_scores_changed)

    def _build_layout(self) -> None:
        self.count_label = create_label("", "muted")
        self._show_all_button = create_button(
            tr("Back to all posts"), partial(self.filter_bar.set_similar_to, None), "quiet"
        )
        self._export_button = create_button(
            tr("Export these…"), lambda: self.workspace.request_export(self.table.ids)
        )
        self.campaigns_button = create_button(tr("Campaigns…"), self._show_campaigns, "quiet")
        self._import_button = create_button(
            tr("Import"), partial(self.workspace.navigate_to_screen, "imports"), "primary"
        )
        self._clear_button = create_button(tr("Clear the search and filters"), self._clear_filters)
        self.empty_view = EmptyState("browse", "", "", self._import_button, self._clear_button)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.table)
        self._pages.addWidget(self.empty_view)
        self.detail_panel.setFixedWidth(min(scale_pixels(280), 320))
        title_row = create_row(
            create_label(tr("Browse"), "title"),
            self.count_label,
            self._show_all_button,
            STRETCH,
            spacing=14,
        )
        header_row = create_row(
            title_row, self.campaigns_button, self.sort_order_box, self._export_button
        )
        header_row.setStretch(0, 1)
        layout = create_column(
            header_row,
            self.filter_bar,
            create_row(self._pages, self.detail_panel, spacing=12),
            self._selection_bar,
            spacing=10,
            margin=SCREEN_MARGIN,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self._show_all_button.hide()
        self.campaigns_button.setVisible(
            self.project.shows_scores and self.workspace.task.form is TextForm.POST
        )
        self._similar_button.hide()
        self.setFocusProxy(self.filter_bar.search_field)

    def get_commands(self) -> Sequence[WindowCommand]:
        return [
            WindowCommand(tr("Search"), self._focus_search_field, ("Ctrl+F",)),
            WindowCommand(tr("Clear the search and filters"), self._clear_filters, ("Esc",)),
            WindowCommand(tr("More like this"), self._show_similar_items, ("M",)),
            WindowCommand(tr("Lift or lower the veil"), self.table.toggle_text_visibility, ("V",)),
            *self._selection_bar.get_commands(),
        ]

    def get_filtered_ids(self) -> IntArray:
        return self.table.ids

    def get_escalation_ids(self) -> IntArray:
        return self.table.selected_ids

    def set_filter(self, item_filter: ItemFilter) -> None:
        self.filter_bar.set_filter(item_filter)

    def _clear_filters(self) -> None:
        self.workspace.set_item_filter(NO_FILTER)
        self.set_filter(NO_FILTER)

    def refresh_view(self) -> None:
        if self._result is None:
            self._focus_search_field()
        self._options_query.submit_request(partial(load_filter_options, self.project))
        self._submit_query()

    def _on_scores_changed(self, change: ChangeKind) -> None:
        """Rerun a score-dependent query only if the user has not selected a row or scrolled;
        otherwise reload the rows without reordering them.
        """
        if not self.isVisible() or change & self.observed_changes or self.item_query.is_running:
            return
        item_filter = self.filter_bar.item_filter.with_scope(self.workspace.item_filter)
        depends_on_scores = (
            item_filter.queue is not None
            or item_filter.risk_range
            or self.sort_order_box.sort_order.key in (SortKey.RISK, SortKey.CONSENSUS)
        )
        is_at_initial_position = not (
            self.table.current_row or self.table.verticalScrollBar().value()
        )
        if depends_on_scores and is_at_initial_position and not item_filter.uses_word_index:
            self._submit_query()
        else:
            self.table.reload_rows()

    def _submit_query(self) -> None:
        self.item_query.submit_request(
            partial(
                _query_items,
                self.project,
                self.filter_bar.item_filter.with_scope(self.workspace.item_filter),
                self.sort_order_box.sort_order,
            )
        )

    def _show_result(self, result: _BrowseResult) -> None:
        previous_result, self._result = self._result, result
        self.table.show_items(
            result.ids,
            preserve_state=bool(previous_result and previous_result.query == result.query),
        )
        self._show_count(result.query[0], len(result.ids), result.total_count)
        if not result.unindexed_count:
            self.filter_bar.query_panel.describe_filter(result.query[0])
        if result.unindexed_count:
            indexed_count = result.total_count - result.unindexed_count
            text = tr(
                "This is done once. {done:,} of {total:,}",
                done=indexed_count,
                total=result.total_count,
            )
            self._show_empty_view(tr("Getting the search ready"), text)
            if self.isVisible():
                self._submit_query()
        elif not result.total_count:
            self._show_empty_view(
                tr("No posts yet"), tr("Import a file of posts to browse it here.")
            )
        elif not len(result.ids):
            self._show_empty_view(tr("Nothing matches"), tr("Try fewer words, or fewer filters."))
        else:
            self._show_table()
        self._should_focus_table &= result.unindexed_count > 0

    def _show_count(self, item_filter: ItemFilter, match_count: int, total_count: int) -> None:
        if item_filter.similar_to_id is not None:
            self.count_label.setText(tr("The most alike: {count:,}", count=match_count))
        elif match_count < total_count:
            self.count_label.setText(
                tr("{done:,} of {total:,}", done=match_count, total=total_count)
            )
        else:
            self.count_label.setText(tr("Posts: {count:,}", count=total_count))
        self._show_all_button.setVisible(item_filter.similar_to_id is not None)
        self._export_button.setEnabled(match_count > 0)
        self._import_button.setVisible(total_count == 0)
        self._clear_button.setVisible(total_count > 0)

    def _show_table(self) -> None:
        self._pages.setCurrentWidget(self.table)
        self.detail_panel.show()
        if self._should_focus_table:
            self.table.setFocus()
            self.table.select_row(0)

    def _show_empty_view(self, title: str, text: str) -> None:
        self.empty_view.set_message(title, text)
        self._pages.setCurrentWidget(self.empty_view)
        self.detail_panel.hide()

    def _show_query_error(self, error: GhirbalError) -> None:
        self.table.show_items(_EMPTY_IDS)
        self.filter_bar.query_panel.describe_filter(ItemFilter())
        self._show_count(ItemFilter(), 0, self._result.total_count if self._result else 0)
        self._show_empty_view(tr("Nothing can be shown"), translate_message(error.message))

    def _focus_search_field(self) -> None:
        self.filter_bar.search_field.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _submit_search(self) -> None:
        self._should_focus_table = True
        self._submit_query()

    def _show_campaigns(self) -> None:
        run_job(
            self,
            tr("Grouping copies…"),
            partial(find_campaigns, self.project, self.table.ids),
            lambda campaigns: CampaignsDialog(self, self.workspace, campaigns).open(),
        )

    def _show_similar_items(self) -> None:
        if item_row := self.table.current_row:
            self._should_focus_table = True
            self.sort_order_box.setCurrentIndex(0)
            self.set_filter(ItemFilter(similar_to_id=item_row.item.id))
