"""Rendering of a report as HTML. It is built as an element tree, so text is always escaped.

The body uses only tags that Qt supports, since the PDF is printed from it.
"""

import base64
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from ghirbal_core.report import document as d
from ghirbal_core.report.charts import FONT_FAMILY
from ghirbal_resources import RESOURCES_DIRECTORY

STYLESHEET = (Path(__file__).parent / "report.css").read_text(encoding="utf-8")
_BROWSER_STYLESHEET = """
body { max-width: 720px; margin: 32px auto; padding: 0 20px; font-size: 14px; line-height: 1.6; }
h2, h3 { break-after: avoid; }
h1 { margin-top: 24px; }
svg, p, .captioned { break-inside: avoid; }
.page-break { break-after: page; }
.keep { break-after: avoid; }
svg { display: block; width: 100%; }
th { text-align: start; }
h2 { margin-top: 30px; }
h3, table { margin-top: 12px; }
p, td { overflow-wrap: break-word; }
.quote { border-inline-start: 3px solid #e2e0d8; padding-inline-start: 10px; }
"""
# The file can load nothing and run nothing, wherever it is opened.
_CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'; font-src data:"


def _add_element(
    parent: Element, tag: str, text: str = "", css_class: str = "", **attributes: str
) -> Element:
    element = SubElement(
        parent, tag, {"class": css_class, **attributes} if css_class else attributes
    )
    element.text = text
    return element


def _get_text_direction(right_to_left: bool) -> str:
    return "rtl" if right_to_left else "ltr"


def _create_table_element(css_class: str) -> Element:
    return Element("table", {"class": css_class}, width="100%", cellspacing="0")


def render_block(block: d.ReportBlock, right_to_left: bool) -> Element:
    """Return `block` as an HTML element. For a chart, return only its caption."""
    container, direction = Element("div"), _get_text_direction(right_to_left)
    match block:
        case d.HeadingBlock(text, level):
            return _add_element(container, f"h{level}", text, dir=direction)
        case d.ParagraphBlock():
            return _render_paragraph(block, direction)
        case d.PageBreakBlock():
            return _add_element(container, "div", css_class="page-break")
        case d.QuoteBlock():
            return _add_element(
                container, "p", block.text, "quote", dir=_get_text_direction(block.right_to_left)
            )
        case d.StatisticsBlock(statistics):
            row = _add_element(table := _create_table_element("figures"), "tr")
            for value, caption in statistics:
                cell = _add_element(
                    row, "td", css_class="figure", width=f"{100 // len(statistics)}%"
                )
                _add_element(cell, "p", value, "number", dir=direction)
                _add_element(cell, "p", caption, "caption", dir=direction)
            return table
        case d.TableBlock():
            container.set("class", "captioned")
            container.append(_render_data_table(block, direction))
            if block.caption:
                _add_element(container, "p", block.caption, "muted", dir=direction)
            return container
        case d.ChartBlock():
            return _add_element(container, "p", block.caption, "muted", dir=direction)


def _render_paragraph(block: d.ParagraphBlock, direction: str) -> Element:
    css_class = "muted" if block.muted else "summary" if block.lead else ""
    paragraph = Element("p", {"class": css_class} if css_class else {}, dir=direction)
    if block.lead:
        _add_element(paragraph, "b", block.lead).tail = f" {block.text}"
    else:
        paragraph.text = block.text
    return paragraph


def _render_data_table(block: d.TableBlock, direction: str) -> Element:
    header_row = _add_element(_add_element(table := _create_table_element("data"), "thead"), "tr")
    for text in block.header:
        _add_element(_add_element(header_row, "th"), "p", text, "cell", dir=direction)
    if len(block.header) > 3:  # otherwise long headers make the first column too narrow
        header_row[0].set("width", "28%")
    for cells in block.rows:
        row = _add_element(table, "tr")
        for text in cells:
            _add_element(
                _add_element(row, "td", css_class="data"), "p", text, "cell", dir=direction
            )
    return table


def _build_font_face_css() -> str:
    faces = []
    for name, weight in (("Regular", 400), ("SemiBold", 600)):
        font = base64.b64encode(
            (RESOURCES_DIRECTORY / "fonts" / f"IBMPlexSansArabic-{name}.ttf").read_bytes()
        )
        source = f"url(data:font/ttf;base64,{font.decode()})"
        faces.append(
            f"@font-face {{ font-family: '{FONT_FAMILY}'; font-weight: {weight}; src: {source} }}"
        )
    return "\n".join(faces)


def render_html(document: d.ReportDocument) -> str:
    root = Element("html", lang=document.language, dir=_get_text_direction(document.right_to_left))
    head = _add_element(root, "head")
    _add_element(head, "meta", charset="utf-8")
    _add_element(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    SubElement(
        head, "meta", {"http-equiv": "Content-Security-Policy", "content": _CONTENT_SECURITY_POLICY}
    )
    _add_element(head, "title", document.title)
    _add_element(head, "style", STYLESHEET + _BROWSER_STYLESHEET + _build_font_face_css())
    body = _add_element(root, "body")
    for block in document.blocks:
        parent = body
        if isinstance(block, d.ChartBlock):
            parent = _add_element(body, "div", css_class="captioned")
            _add_element(parent, "div", role="img", **{"aria-label": block.name}).append(block.svg)
        elif isinstance(block, d.ParagraphBlock) and block.keep_with_next:
            parent = _add_element(body, "div", css_class="keep")
        parent.append(render_block(block, document.right_to_left))
    return "<!doctype html>\n" + tostring(root, encoding="unicode", method="html")
