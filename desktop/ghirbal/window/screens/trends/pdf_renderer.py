"""Renders a report as an A4 PDF with Qt, which shapes and orders Arabic text. It needs no display.

Each block is laid out separately, since Qt's pagination can separate a heading from the next block.
"""

import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import tostring

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from ghirbal.window.toolkit.theme import FONT_FAMILY, load_fonts
from ghirbal_core.report.document import (
    ChartBlock,
    HeadingBlock,
    PageBreakBlock,
    ParagraphBlock,
    ReportBlock,
    ReportDocument,
)
from ghirbal_core.report.html_renderer import STYLESHEET, render_block

# The page within its margins, in the style sheet's pixels.
PAGE_WIDTH, PAGE_HEIGHT, FOOTER_HEIGHT = 700, 1020, 36


def initialise_headless_qt() -> None:
    """Create the QApplication that fonts require, offscreen except on Windows, which needs no
    display.
    """
    if QApplication.instance() is None:
        QApplication(
            ["ghirbal", "-platform", "windows" if sys.platform == "win32" else "offscreen"]
        )
    load_fonts()


def _build_font() -> QFont:
    font = QFont(FONT_FAMILY)
    font.setPixelSize(13)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # A ligature such as "fi" is extracted as one character, which a search for the word misses.
    font.setFeature(QFont.Tag("liga"), 0)
    return font


def _typeset_block(block: ReportBlock, right_to_left: bool) -> QTextDocument:
    markup = render_block(block, right_to_left)
    for row in markup.iter("tr") if right_to_left else ():
        row[:] = row[::-1]  # Qt's tables are always left-to-right
    text_document = QTextDocument()
    text_document.setDefaultFont(_build_font())
    text_document.setUseDesignMetrics(True)
    text_document.setDocumentMargin(0)
    text_document.setDefaultStyleSheet(STYLESHEET)
    text_document.setHtml(tostring(markup, encoding="unicode", method="html"))
    text_document.setTextWidth(PAGE_WIDTH)
    return text_document


@dataclass(frozen=True)
class _PageFragment:
    content: QTextDocument | QSvgRenderer
    height: float
    top_margin: float  # omitted at the top of a page
    keep_with_next: bool = False  # no page break after it
    starts_page: bool = False
    offset: float = 0  # vertical offset into `content`

    def draw_content(self, painter: QPainter, top: float) -> None:
        painter.save()
        painter.translate(0, top - self.offset)
        area = QRectF(0, self.offset, PAGE_WIDTH, self.height)
        if isinstance(self.content, QSvgRenderer):
            self.content.render(painter, area)
        else:
            self.content.drawContents(painter, area)
        painter.restore()


def _iter_fragments(block: ReportBlock, right_to_left: bool) -> Iterator[_PageFragment]:
    text_document = _typeset_block(block, right_to_left)
    height = math.ceil(text_document.size().height()) + 1
    if height > PAGE_HEIGHT:
        text_document.setPageSize(QSizeF(PAGE_WIDTH, PAGE_HEIGHT))
        yield from (
            _PageFragment(text_document, PAGE_HEIGHT, 0, offset=page_index * PAGE_HEIGHT)
            for page_index in range(text_document.pageCount())
        )
    elif isinstance(block, HeadingBlock):
        yield _PageFragment(
            text_document, height, top_margin=22 if block.level < 3 else 18, keep_with_next=True
        )
    elif isinstance(block, ChartBlock):
        svg_renderer = QSvgRenderer(tostring(block.svg))
        aspect_ratio = svg_renderer.viewBox().height() / svg_renderer.viewBox().width()
        yield _PageFragment(svg_renderer, PAGE_WIDTH * aspect_ratio, 4, keep_with_next=True)
        yield _PageFragment(text_document, height, top_margin=0)
    elif isinstance(block, PageBreakBlock):
        yield _PageFragment(text_document, 0, 0, starts_page=True)
    elif isinstance(block, ParagraphBlock):
        yield _PageFragment(text_document, height, 12 if block.lead else 5, block.keep_with_next)
    else:
        yield _PageFragment(text_document, height, top_margin=6)


def _paginate_fragments(
    fragments: Sequence[_PageFragment],
) -> list[list[tuple[_PageFragment, float]]]:
    """Return the fragments of each page, each with its y coordinate."""
    pages: list[list[tuple[_PageFragment, float]]] = [[]]
    bottom = 0.0
    for index, fragment in enumerate(fragments):
        last_index = next(
            later_index
            for later_index in range(index, len(fragments))
            if not fragments[later_index].keep_with_next
        )
        group_height = sum(
            member.top_margin + member.height for member in fragments[index : last_index + 1]
        )
        needed_height = group_height if group_height <= PAGE_HEIGHT else fragment.height
        if bottom and (fragment.starts_page or bottom + needed_height > PAGE_HEIGHT):
            pages.append([])
            bottom = 0
        top = bottom and bottom + fragment.top_margin
        pages[-1].append((fragment, top))
        bottom = top + fragment.height
    return pages


def render_pdf(document: ReportDocument) -> bytes:
    fragments = [
        fragment_of_block
        for block in document.blocks
        for fragment_of_block in _iter_fragments(block, document.right_to_left)
    ]
    output = QBuffer()
    output.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(output)
    writer.setTitle(document.title)
    writer.setCreator("Ghirbal")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(16, 16, 16, 8), QPageLayout.Unit.Millimeter)
    with QPainter(writer) as painter:
        painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        painter.scale(writer.width() / PAGE_WIDTH, writer.width() / PAGE_WIDTH)
        painter.setFont(_build_font())
        for page_number, page in enumerate(_paginate_fragments(fragments), 1):
            if page_number > 1:
                writer.newPage()
            for fragment, top in page:
                fragment.draw_content(painter, top)
            footer = QRectF(0, PAGE_HEIGHT, PAGE_WIDTH, FOOTER_HEIGHT)
            painter.drawText(footer, Qt.AlignmentFlag.AlignCenter, str(page_number))
    return bytes(output.data().data())
