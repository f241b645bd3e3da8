"""Shows an item's near-duplicates with their differences highlighted, for labelling together."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame

from ghirbal.window.components.campaign_formatting import format_campaign_summary
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.post_rendering import EXCERPT_LENGTH, AutoHeightPostView, TextSpan
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    create_column,
    create_label,
    create_row,
    create_shortcut_label,
)
from ghirbal_core.review.variants import TextVariant
from ghirbal_core.search.campaigns import Campaign

MAX_LISTED_VARIANTS = 40
MAX_DIFF_HEIGHT = 76


def format_variants(variants: Sequence[TextVariant]) -> tuple[str, list[TextSpan], list[TextSpan]]:
    """Return a text with one line per variant, the spans of added words and the spans of missing
    words, which are appended to each line.
    """
    text = ""
    added_spans: list[TextSpan] = []
    missing_spans: list[TextSpan] = []
    for variant in variants[:MAX_LISTED_VARIANTS]:
        line = variant.text[:EXCERPT_LENGTH].replace("\n", " ")
        text += f"({variant.count:,})  " if variant.count > 1 else ""
        added_spans += [
            (len(text) + start, len(text) + end)
            for start, end in variant.added_spans
            if end <= len(line)
        ]
        text += f"{line}  "
        if missing_text := " ".join(variant.missing_words)[:EXCERPT_LENGTH]:
            missing_spans.append((len(text), len(text) + len(missing_text)))
        text += f"{missing_text}\n"
    return text.rstrip("\n"), added_spans, missing_spans


class NearDuplicatesView(QFrame):
    def __init__(self, right_to_left: bool, on_toggled: Callable[[], None]) -> None:
        super().__init__()
        self.setProperty("role", "inset")
        self._is_included_by_default = False
        self._count_label = create_label("", "caption")
        self.campaign_label = create_label("", "strong", wrap=True)
        self.include_checkbox = QCheckBox(tr("Label them too"))
        self.include_checkbox.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.include_checkbox.toggled.connect(on_toggled)
        self.diff_view = AutoHeightPostView(right_to_left, 13, MAX_DIFF_HEIGHT)
        self.diff_view.setAccessibleName(tr("How the near-duplicates differ"))
        self.diff_view.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._omitted_count_label = create_label("", "caption")
        header_row = create_row(
            self._count_label, STRETCH, self.include_checkbox, create_shortcut_label("D")
        )
        self.setLayout(
            create_column(
                self.campaign_label,
                header_row,
                self.diff_view,
                self._omitted_count_label,
                spacing=2,
                margin=10,
            )
        )

    def set_included_by_default(self, is_included: bool) -> None:
        """Apply a changed default. Otherwise the reviewer's choice persists from item to item."""
        if is_included != self._is_included_by_default:
            self._is_included_by_default = is_included
            self.include_checkbox.setChecked(is_included)

    def show_campaign(self, campaign: Campaign | None) -> None:
        self.campaign_label.setText(format_campaign_summary(campaign) if campaign else "")
        self.campaign_label.setVisible(campaign is not None)

    def show_variants(self, duplicate_count: int, variants: Sequence[TextVariant]) -> None:
        text, added_spans, missing_spans = format_variants(variants)
        self._count_label.setText(tr("Near-duplicates: {count:,}", count=duplicate_count))
        self.diff_view.set_text(text)
        self.diff_view.highlight_spans(added_spans, "uncertain", missing_spans)
        omitted_count = duplicate_count - sum(
            variant.count for variant in variants[:MAX_LISTED_VARIANTS]
        )
        self._omitted_count_label.setText(tr("And {count:,} more.", count=omitted_count))
        self._omitted_count_label.setVisible(omitted_count > 0)
