"""Widget and layout factories. Text arguments are rendered as plain text, never as markup."""

import html
from collections.abc import Callable, Iterable
from typing import Literal

from PySide6.QtCore import QLocale, QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractSpinBox,
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSpinBox,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from ghirbal.window.toolkit.localisation import is_right_to_left_ui
from ghirbal.window.toolkit.notifications import wrap_with_error_dialog
from ghirbal.window.toolkit.theme import get_colours, load_icon, scale_pixels

LabelRole = Literal[
    "body", "hero", "title", "figure", "heading", "strong", "muted", "caption", "chip", "notice",
    "key",
]  # fmt: skip
ButtonRole = Literal["plain", "primary", "quiet", "danger", "tab", "place"]
LayoutChild = QWidget | QLayout | None  # None is stretch
STRETCH = None


def get_absolute_alignment(align_right: bool) -> Qt.AlignmentFlag:
    horizontal_alignment = (
        Qt.AlignmentFlag.AlignRight if align_right else Qt.AlignmentFlag.AlignLeft
    )
    return horizontal_alignment | Qt.AlignmentFlag.AlignAbsolute | Qt.AlignmentFlag.AlignVCenter


def get_leading_alignment() -> Qt.AlignmentFlag:
    """Return the alignment at which the UI's lines start, regardless of the text's script."""
    return get_absolute_alignment(is_right_to_left_ui())


def get_trailing_alignment() -> Qt.AlignmentFlag:
    return get_absolute_alignment(not is_right_to_left_ui())


def create_label(
    text: str = "", role: LabelRole = "body", *, wrap: bool = False, centred: bool = False
) -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setProperty("role", role)
    label.setWordWrap(wrap)
    label.setIndent(0)
    label.setAlignment(Qt.AlignmentFlag.AlignCenter if centred else get_leading_alignment())
    return label


def set_tone(widget: QWidget, tone: str) -> None:
    """Set the colour variant of `widget`: `tone` is "accent", "flagged", "uncertain", "cleared" or
    empty.
    """
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().polish(widget)


def format_tooltip(text: str) -> str:
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>"


def escape_mnemonics(text: str) -> str:
    """Escape `&` in `text`, which buttons, tabs and menus interpret as a mnemonic."""
    return text.replace("&", "&&")


def create_button(
    text: str, on_click: Callable[[], object], role: ButtonRole = "plain"
) -> QPushButton:
    """Create a push button. A `GhirbalError` from `on_click` opens an error dialog."""
    button = QPushButton(escape_mnemonics(text))
    button.setProperty("role", role)
    button.setCursor(Qt.CursorShape.PointingHandCursor)
    button.setAutoDefault(False)
    button.clicked.connect(wrap_with_error_dialog(button, on_click))
    return button


def create_combo_box(
    accessible_name: str, options: Iterable[tuple[str, object]], current_value: object = None
) -> QComboBox:
    """Create a combo box from the (text, value) pairs in `options`, with
    `current_value` selected.
    """
    combo_box = QComboBox()
    combo_box.setAccessibleName(accessible_name)
    for text, value in options:
        combo_box.addItem(text, value)
        if value == current_value:
            combo_box.setCurrentIndex(combo_box.count() - 1)
    return combo_box


def select_value(combo_box: QComboBox, value: object) -> None:
    values = [combo_box.itemData(index) for index in range(combo_box.count())]
    combo_box.setCurrentIndex(values.index(value) if value in values else 0)


def replace_options(combo_box: QComboBox, options: Iterable[tuple[str, object]]) -> None:
    """Replace all but the first option. Keep the selected option even if `options` lacks it."""
    selected_option = (
        {combo_box.currentData(): combo_box.currentText()} if combo_box.currentIndex() else {}
    )
    with QSignalBlocker(combo_box):
        while combo_box.count() > 1:
            combo_box.removeItem(1)
        for value, text in ({value: text for text, value in options} | selected_option).items():
            combo_box.addItem(text, value)
        select_value(combo_box, next(iter(selected_option), None))


def _populate_layout(
    layout: QBoxLayout, children: Iterable[LayoutChild], spacing: int, margin: int
) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for child in children:
        if child is STRETCH:
            layout.addStretch(1)
        elif isinstance(child, QLayout):
            layout.addLayout(child)
        else:
            layout.addWidget(child)
    return layout


def create_row(*children: LayoutChild, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _populate_layout(QHBoxLayout(), children, spacing, margin)


def create_column(*children: LayoutChild, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _populate_layout(QVBoxLayout(), children, spacing, margin)


def create_form(*fields: QWidget) -> QFormLayout:
    """Create a form layout that labels each of `fields` with its accessible name."""
    layout = QFormLayout()
    layout.setHorizontalSpacing(16)
    layout.setVerticalSpacing(8)
    for field in fields:
        layout.addRow(create_label(field.accessibleName()), field)
    return layout


def create_card(
    *children: LayoutChild, spacing: int = 8, margin: int = 16, role: str = "card"
) -> QFrame:
    """Create a frame with a vertical layout.

    `role` selects its style, such as "card" or "inset".
    """
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(create_column(*children, spacing=spacing, margin=margin))
    return frame


def create_scroll_area(layout: QLayout) -> QScrollArea:
    """Wrap `layout` in a scroll area, for content that a small screen or large font could clip."""
    content = QWidget()
    content.setProperty("role", "scrolled")
    content.setLayout(layout)
    scroll_area = QScrollArea()
    scroll_area.setWidgetResizable(True)
    scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroll_area.setWidget(content)
    return scroll_area


def clear_layout(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
        elif (child_layout := item.layout()) is not None:
            clear_layout(child_layout)


def configure_table(table: QTableView, accessible_name: str) -> None:
    """Make `table` read-only, with row selection and without Tab navigation between cells."""
    table.setAccessibleName(accessible_name)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(scale_pixels(36))
    table.horizontalHeader().setHighlightSections(False)
    table.horizontalHeader().setDefaultAlignment(get_leading_alignment())


class EmptyState(QWidget):
    """A placeholder for an empty view: an icon, an explanation and action buttons."""

    def __init__(self, icon_name: str, title: str, text: str, *actions: QPushButton) -> None:
        super().__init__()
        self._icon_label = create_label(centred=True)
        self.set_icon(icon_name)
        self._title_label = create_label(title, "heading", wrap=True, centred=True)
        self._text_label = create_label(text, "muted", wrap=True, centred=True)
        action_row = create_row(STRETCH, *actions, STRETCH)
        content_layout = create_column(
            STRETCH,
            self._icon_label,
            self._title_label,
            self._text_label,
            action_row,
            STRETCH,
            spacing=12,
        )
        outer_layout = create_row(STRETCH, content_layout, STRETCH)
        outer_layout.setStretch(1, 3)
        self.setLayout(outer_layout)

    def set_icon(self, name: str) -> None:
        self._icon_label.setPixmap(load_icon(name, get_colours().accent).pixmap(scale_pixels(48)))

    def set_message(self, title: str, text: str) -> None:
        self._title_label.setText(title)
        self._text_label.setText(text)


def create_shortcut_label(shortcut: str) -> QLabel:
    """Create a label with the untranslated key names of `shortcut`."""
    return create_label("\u200e" + QKeySequence(shortcut).toString(), "key", centred=True)


def configure_spin_box(spin_box: QAbstractSpinBox, accessible_name: str) -> None:
    """Give `spin_box` ASCII digits, as elsewhere in the UI, and emit its value only when editing
    finishes.
    """
    spin_box.setAccessibleName(accessible_name)
    spin_box.setLocale(QLocale.c())
    spin_box.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
    spin_box.setKeyboardTracking(False)


def create_percent_spin_box(accessible_name: str, value: int) -> QSpinBox:
    spin_box = QSpinBox(maximum=100, value=value, singleStep=5, suffix="%")
    configure_spin_box(spin_box, accessible_name)
    return spin_box
