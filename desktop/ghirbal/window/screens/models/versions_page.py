"""The versions tab: each version with its validation outcome, and the query strategy."""

from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal.window.toolkit.localisation import (
    format_timestamp,
    join_isolated,
    tr,
    translate_message,
)
from ghirbal.window.toolkit.notifications import show_toast, wrap_with_error_dialog
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    clear_layout,
    create_button,
    create_card,
    create_column,
    create_combo_box,
    create_label,
    create_row,
    create_scroll_area,
    set_tone,
)
from ghirbal_core.retraining.orchestration import get_strategy_name, set_strategy
from ghirbal_core.retraining.version_history import VersionSummary, activate_version, list_versions
from ghirbal_resources.messages import Message

STRATEGY_TITLES = {
    "mix": Message("Uncertain and varied (recommended)"),
    "margin": Message("Closest to the threshold (margin)"),
    "entropy": Message("Least certain (entropy)"),
    "vote-entropy": Message("Most divided draws (vote entropy)"),
    "bald": Message("Most to learn from (BALD)"),
    "published": Message("The published rule"),
    "random": Message("At random"),
}
PAGE_SIZE = 20


class VersionsPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._versions: list[VersionSummary] = []
        self._visible_limit = PAGE_SIZE
        self._history_query = AsyncQuery(self, self._show_versions)
        active_strategy = get_strategy_name(workspace.project)
        # The CLI can set a strategy with parameters, which has no entry in STRATEGY_TITLES.
        titles = {active_strategy: active_strategy} | {
            name: translate_message(title) for name, title in STRATEGY_TITLES.items()
        }
        self.strategy_combo = create_combo_box(
            tr("Posts to ask about"),
            [(title, name) for name, title in titles.items()],
            active_strategy,
        )
        self.strategy_combo.currentIndexChanged.connect(
            wrap_with_error_dialog(self, self._save_strategy)
        )
        hint_label = create_label(
            tr("Going back to a version keeps every label."), "muted", wrap=True
        )
        header_layout = create_row(
            hint_label, create_label(tr("Posts to ask about")), self.strategy_combo
        )
        header_layout.setStretch(0, 1)
        self._cards_layout = create_column(spacing=8)
        self._show_more_button = create_button(
            tr("Show earlier versions"), self._show_more_versions, "quiet"
        )
        list_layout = create_column(
            self._cards_layout, create_row(self._show_more_button, STRETCH), STRETCH
        )
        self.setLayout(create_column(header_layout, create_scroll_area(list_layout), spacing=10))

    def refresh_page(self) -> None:
        self._history_query.submit_request(partial(list_versions, self._workspace.project))

    def _show_versions(self, versions: list[VersionSummary]) -> None:
        if versions != self._versions:
            self._versions = versions
            self._rebuild_cards()

    def _show_more_versions(self) -> None:
        self._visible_limit += PAGE_SIZE
        self._rebuild_cards()

    def _rebuild_cards(self) -> None:
        clear_layout(self._cards_layout)
        for index, version in enumerate(self._versions):
            if index < self._visible_limit or version.is_active or version.number == 0:
                self._cards_layout.addWidget(self._build_version_card(version))
        self._show_more_button.setVisible(self._cards_layout.count() < len(self._versions))

    def _build_version_card(self, version: VersionSummary) -> QFrame:
        title_layout = create_row(
            create_label(tr("Version {number}", number=version.number), "strong"), spacing=10
        )
        if version.is_active or not version.promoted:
            chip = create_label(tr("In use") if version.is_active else tr("Rolled back"), "chip")
            set_tone(chip, "accent" if version.is_active else "uncertain")
            title_layout.addWidget(chip)
        if version.time is not None:
            pseudo_label_text = tr("Pseudo-labels: {count:,}", count=version.pseudo_label_count)
            details = [
                format_timestamp(version.time),
                tr("Labels: {count:,}", count=version.label_count),
            ]
            title_layout.addWidget(
                create_label(
                    join_isolated(
                        *details, pseudo_label_text if version.pseudo_label_count else ""
                    ),
                    "caption",
                )
            )
        title_layout.addStretch(1)
        layout = create_row(
            create_column(
                title_layout,
                create_label(translate_message(version.reason), "muted", wrap=True),
                spacing=2,
            ),
            spacing=14,
        )
        layout.setStretch(0, 1)
        if version.quarantined_count:
            layout.addWidget(
                create_button(
                    tr("Open Refine"),
                    partial(self._workspace.navigate_to_screen, "refine"),
                    "quiet",
                )
            )
        if version.can_activate and not version.is_active:
            button_text = tr("Use version {number}", number=version.number)
            layout.addWidget(
                create_button(button_text, partial(self._activate_version, version.number))
            )
        return create_card(layout, margin=12)

    def _activate_version(self, version_number: int) -> None:
        activate_version(self._workspace.project, version_number)
        show_toast(self, tr("Version {number} is now in use.", number=version_number))

    def _save_strategy(self) -> None:
        set_strategy(self._workspace.project, self.strategy_combo.currentData())
        show_toast(self, tr("That takes effect at the next retraining."))
