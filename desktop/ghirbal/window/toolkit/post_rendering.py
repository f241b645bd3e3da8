"""Renders a post in its task's text direction, regardless of its first character.

Qt shapes Arabic letters itself, so the text is never reshaped. Highlights change the colour of a
range but not its font, which preserves the shaping.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRect, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTextEdit, QWidget

from ghirbal.window.toolkit.localisation import get_layout_direction, tr
from ghirbal.window.toolkit.theme import create_font, get_colours, scale_pixels
from ghirbal.window.toolkit.widgets import format_tooltip, get_absolute_alignment

TextSpan = tuple[int, int]  # start and end offsets in the original text, in code points
EXCERPT_LENGTH = 400
MAX_MUTED_SPANS = 60  # mentions and links, which are drawn in the muted colour

_LEFT_TO_RIGHT_PATTERN = re.compile(r"(?:\bRT )?@[A-Za-z0-9_]+|https?://[!-~]+")
_SURROGATE_PAIR_PATTERN = re.compile("[\U00010000-\U0010ffff]")
# Bidi control characters in a post could hide text or terminate the isolates around links.
_CONTROL_CHARACTER_REPLACEMENTS = dict.fromkeys(
    [*range(0x202A, 0x202F), *range(0x2066, 0x206A), 0x0D], "\u2060"
)


def isolate_links(text: str) -> str:
    """Wrap the mentions and links of `text` in left-to-right isolates. For display only."""
    return _LEFT_TO_RIGHT_PATTERN.sub(
        "\u2066\\g<0>\u2069", text.translate(_CONTROL_CHARACTER_REPLACEMENTS)
    )


def _find_link_spans(text: str) -> list[TextSpan]:
    return [
        match.span()
        for match in _LEFT_TO_RIGHT_PATTERN.finditer(
            text.translate(_CONTROL_CHARACTER_REPLACEMENTS)
        )
    ]


def map_to_display_spans(text: str, spans: Sequence[TextSpan]) -> list[TextSpan]:
    """Map `spans` of `text` to offsets in `isolate_links(text)`, in UTF-16 code units."""
    isolate_offsets = [offset for span in _find_link_spans(text) for offset in span]
    surrogate_offsets = [match.start() for match in _SURROGATE_PAIR_PATTERN.finditer(text)]

    def to_utf16_offset(end: int) -> int:
        return end + bisect_left(surrogate_offsets, end)

    return [
        (
            to_utf16_offset(start) + bisect_right(isolate_offsets, start),
            to_utf16_offset(end) + bisect_left(isolate_offsets, end),
        )
        for start, end in spans
    ]


def create_text_option(right_to_left: bool) -> QTextOption:
    option = QTextOption(get_absolute_alignment(right_to_left))
    option.setTextDirection(get_layout_direction(right_to_left))
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    return option


class PostView(QTextEdit):
    """A read-only, selectable view of a full post."""

    def __init__(self, right_to_left: bool, font_size: int = 18) -> None:
        super().__init__()
        self._text = ""
        self._right_to_left = right_to_left
        self.setProperty("role", "post")
        self.setAccessibleName(tr("Post"))
        self.setReadOnly(True)
        self.setAcceptDrops(False)
        self.setUndoRedoEnabled(False)
        self.setLayoutDirection(get_layout_direction(right_to_left))
        self.set_font_size(font_size)
        self.document().setDefaultTextOption(create_text_option(right_to_left))

    def set_font_size(self, font_size: int) -> None:
        if (
            style_sheet := f"QTextEdit {{ font-size: {scale_pixels(font_size)}px; }}"
        ) != self.styleSheet():
            self.setStyleSheet(style_sheet)

    def set_text(self, text: str) -> None:
        self._text = text
        self.setExtraSelections([])
        self.setCurrentCharFormat(QTextCharFormat())
        self.setPlainText(isolate_links(text))
        block_format = QTextBlockFormat()
        block_format.setLayoutDirection(get_layout_direction(self._right_to_left))
        block_format.setLineHeight(115, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        cursor = QTextCursor(self.document())
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.mergeBlockFormat(block_format)
        muted_format = QTextCharFormat()
        muted_format.setForeground(QColor(get_colours().muted))
        for selection in self._iter_selections(
            _find_link_spans(text)[:MAX_MUTED_SPANS], muted_format
        ):
            selection.cursor.mergeCharFormat(muted_format)

    def highlight_spans(
        self,
        spans: Sequence[TextSpan],
        tone: str = "flagged",
        strikeout_spans: Sequence[TextSpan] = (),
    ) -> None:
        """Colour and underline `spans`, so that colour is not the only indicator, and strike out
        `strikeout_spans`.
        """
        highlight_format, strikeout_format = QTextCharFormat(), QTextCharFormat()
        highlight_format.setBackground(QColor(get_colours().to_variables()[f"{tone}_soft"]))
        highlight_format.setUnderlineColor(QColor(get_colours().to_variables()[tone]))
        highlight_format.setFontUnderline(True)
        strikeout_format.setForeground(QColor(get_colours().muted))
        strikeout_format.setFontStrikeOut(True)
        self.setExtraSelections(
            [
                *self._iter_selections(spans, highlight_format),
                *self._iter_selections(strikeout_spans, strikeout_format),
            ]
        )

    def _iter_selections(
        self, spans: Sequence[TextSpan], char_format: QTextCharFormat
    ) -> Iterator[QTextEdit.ExtraSelection]:
        for start, end in map_to_display_spans(self._text, spans):
            cursor = QTextCursor(self.document())
            cursor.setPosition(start)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            selection = QTextEdit.ExtraSelection()
            selection.cursor, selection.format = cursor, char_format
            yield selection


class AutoHeightPostView(PostView):
    """Resizes to its text, up to `max_height`. If that is None, put it in a scroll area."""

    def __init__(self, right_to_left: bool, font_size: int, max_height: int | None = None) -> None:
        super().__init__(right_to_left, font_size)
        self._max_height = max_height
        if max_height is None:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(1)
        self.document().documentLayout().documentSizeChanged.connect(self._update_height)

    def _update_height(self, size: QSizeF) -> None:
        content_height = math.ceil(size.height()) + 2
        self.setFixedHeight(min(content_height, self._max_height or content_height))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._max_height is None and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            event.ignore()
        else:
            super().keyPressEvent(event)


def draw_excerpt(
    painter: QPainter, rectangle: QRect, text: str, font: QFont, right_to_left: bool
) -> None:
    """Draw the lines of `text` that fit in `rectangle`, with an ellipsis if it is truncated."""
    metrics = QFontMetrics(font)
    max_lines = max(1, rectangle.height() // metrics.height())
    direction_mark = "\u200f" if right_to_left else "\u200e"
    display_text = direction_mark + isolate_links(" ".join(text[:EXCERPT_LENGTH].split()))
    layout, line_count = _build_text_layout(
        display_text, font, rectangle.width(), right_to_left, max_lines + 1
    )
    if line_count > max_lines:
        utf16_bytes, split_offset = (
            display_text.encode("utf-16-le"),
            layout.lineAt(max_lines - 1).textStart() * 2,
        )
        head, tail = (
            utf16_bytes[:split_offset].decode("utf-16-le"),
            utf16_bytes[split_offset:].decode("utf-16-le"),
        )
        tail = metrics.elidedText(tail, Qt.TextElideMode.ElideRight, rectangle.width() - 4)
        layout, line_count = _build_text_layout(
            head + tail, font, rectangle.width(), right_to_left, max_lines
        )
    unused_height = rectangle.height() - line_count * metrics.height()
    layout.draw(painter, QPointF(rectangle.left(), rectangle.top() + unused_height / 2))


def _build_text_layout(
    text: str, font: QFont, width: int, right_to_left: bool, max_lines: int
) -> tuple[QTextLayout, int]:
    layout = QTextLayout(text, font)
    layout.setTextOption(create_text_option(right_to_left))
    layout.beginLayout()
    line_count = 0
    while line_count < max_lines and (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        line.setPosition(QPointF(0, line_count * QFontMetrics(font).height()))
        line_count += 1
    layout.endLayout()
    return layout, line_count


class PostDelegate(QStyledItemDelegate):
    """Renders the display text of a list or table column as a post."""

    def __init__(self, view: QWidget, right_to_left: bool, line_count: int = 1) -> None:
        super().__init__(view)
        self._right_to_left = right_to_left
        self._line_count = line_count

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        background_option = QStyleOptionViewItem(option)
        self.initStyleOption(background_option, index)
        background_option.text = ""
        view = option.widget
        view.style().drawControl(
            QStyle.ControlElement.CE_ItemViewItem, background_option, painter, view
        )
        painter.save()
        painter.setClipRect(option.rect)
        painter.setPen(QColor(get_colours().text))
        rectangle = option.rect.adjusted(10, 2, -10, -2)
        draw_excerpt(
            painter, rectangle, str(index.data() or ""), create_font(), self._right_to_left
        )
        painter.restore()

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return QSize(120, QFontMetrics(create_font()).height() * self._line_count + 12)


class PostExcerpt(QWidget):
    """The first `line_count` lines of a post in a small font."""

    def __init__(self, text: str, right_to_left: bool, line_count: int = 2) -> None:
        super().__init__()
        self._text, self._right_to_left = text, right_to_left
        self.setAccessibleName(text[:EXCERPT_LENGTH])
        self.setToolTip(format_tooltip(isolate_links(text[:EXCERPT_LENGTH])))
        self.setFixedHeight(QFontMetrics(create_font(13)).height() * line_count)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QColor(get_colours().text))
            draw_excerpt(painter, self.rect(), self._text, create_font(13), self._right_to_left)
