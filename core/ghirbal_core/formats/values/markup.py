"""Conversion of HTML to the plain text that a reader of the post sees."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

from ghirbal_core.formats.values import limits

_PARAGRAPH_SELECTOR = "p, blockquote, pre, ul, ol, table, h1, h2, h3, h4, h5, h6"
_LINE_SELECTOR = "li, div, tr"
# Mastodon adds `.quote-inline`, a link to the quoted post, for clients that cannot show quotes.
_HIDDEN_SELECTOR = "script, style, template, rp, .quote-inline"
# Noncharacters, which no post contains, mark the boundaries of blocks.
_PARAGRAPH_BREAK, _LINE_BREAK = "\ufdd0", "\ufdd1"
_BLOCK_BOUNDARY = re.compile(r"(?<![ \n])[ \n]*+[\ufdd0\ufdd1][ \n\ufdd0\ufdd1]*+")


def convert_html_to_text(html: str) -> str:
    """Return the text of `html`.

    Far past the text limit it is not parsed, and is rejected later.
    """
    if len(html) > 3 * limits.MAX_TEXT_LENGTH or ("<" not in html and "&" not in html):
        return html.strip()
    from selectolax.lexbor import LexborHTMLParser  # deferred: few files need it

    body = LexborHTMLParser(html).body
    return extract_node_text(body) if body else ""


def extract_node_text(node: LexborNode) -> str:
    """Return the text of `node`, with line breaks between blocks. Modifies `node`."""
    for hidden_node in node.css(_HIDDEN_SELECTOR):
        hidden_node.decompose(recursive=False)
    for line_break in node.css("br"):
        line_break.replace_with("\n")
    for selector, marker in (
        (_PARAGRAPH_SELECTOR, _PARAGRAPH_BREAK),
        (_LINE_SELECTOR, _LINE_BREAK),
    ):
        for block in node.css(selector):
            block.insert_before(marker)
            block.insert_after(marker)
    return _BLOCK_BOUNDARY.sub(
        lambda match: "\n\n" if _PARAGRAPH_BREAK in match[0] else "\n", node.text()
    ).strip()
