"""The dialog that lists the campaigns in the current filter."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from ghirbal.window.components.campaign_formatting import (
    format_campaign_period,
    format_campaign_platforms,
)
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.dialogs import BaseDialog
from ghirbal.window.toolkit.localisation import isolate_text, tr
from ghirbal.window.toolkit.widgets import configure_table, create_label, format_tooltip
from ghirbal_core.search.campaigns import Campaign

MAX_LISTED_CAMPAIGNS = 500
_EXCERPT_LENGTH = 200


class CampaignsDialog(BaseDialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, campaigns: Sequence[Campaign]
    ) -> None:
        super().__init__(parent, tr("Campaigns"), 980)
        self._workspace, self._campaigns = workspace, campaigns[:MAX_LISTED_CAMPAIGNS]
        titles = [
            tr("Message"),
            tr("Posts"),
            tr("Wordings"),
            tr("Labelled"),
            tr("When"),
            tr("Platforms"),
        ]
        self.table = QTableWidget(len(self._campaigns), len(titles))
        configure_table(self.table, tr("Campaigns"))
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.setHorizontalHeaderLabels(titles)
        self._fill_table()
        self.table.resizeColumnsToContents()
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.activated.connect(self._review_campaign)
        summary = tr(
            "{count:,} message was posted many times, or many times within an hour.",
            "{count:,} messages were posted many times, or many times within an hour.",
            count=len(campaigns),
        )
        self.add_content(create_label(summary, "muted", wrap=True), self.table)
        self.table.setVisible(bool(campaigns))
        if campaigns:
            self.table.setMinimumHeight(280)
            self.add_primary_button(tr("Review"), self._review_campaign)
            self.table.selectRow(0)
            self.table.setFocus()

    def _fill_table(self) -> None:
        items = self._workspace.project.get_items(
            campaign.representative_id for campaign in self._campaigns
        )
        is_hidden = self._workspace.preferences.hide_flagged_text
        texts = {item.id: " ".join(item.text[:_EXCERPT_LENGTH].split()) for item in items}
        for row, campaign in enumerate(self._campaigns):
            cells = [
                tr("This post is veiled")
                if is_hidden
                else isolate_text(texts.get(campaign.representative_id, "")),
                f"{campaign.post_count:,}",
                f"{campaign.wording_count:,}",
                f"{sum(campaign.label_counts.values()):,}",
                format_campaign_period(campaign),
                format_campaign_platforms(campaign),
            ]
            for column, text in enumerate(cells):
                cell = QTableWidgetItem(text)
                cell.setToolTip(format_tooltip(text))
                self.table.setItem(row, column, cell)

    def _review_campaign(self) -> None:
        campaign = self._campaigns[self.table.currentRow()]
        self.accept()
        self._workspace.review_session.open_campaign(campaign)
        self._workspace.navigate_to_screen("review")
