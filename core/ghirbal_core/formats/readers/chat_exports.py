"""Readers for the chat exports that are not JSON: WhatsApp's text and Telegram's HTML."""

from collections.abc import Iterator

from ghirbal_core.formats.platforms import telegram, whatsapp
from ghirbal_core.formats.streams.decoding import TextSource
from ghirbal_core.formats.tables.record_table import NumberedRecord, build_record_table
from ghirbal_core.formats.tables.table import InputTable
from ghirbal_core.formats.values import limits
from ghirbal_resources.messages import GhirbalError

_HEAD_SIZE = 2**16


def read_chat_table(source: TextSource) -> InputTable | None:
    """Return the messages of `source`, or None if it is not a chat export."""
    head = source.read_head(_HEAD_SIZE)
    if head.lstrip().startswith("<") and telegram.is_html_export(head):
        return build_record_table(source.name, lambda: _iter_telegram_records(source))
    if whatsapp.is_resaved_chat(head):
        raise GhirbalError(
            "{file} is a WhatsApp chat that a spreadsheet has changed. Use the original file.",
            file=source.name,
        )
    if not whatsapp.is_chat_export(head):
        return None
    source.check_line_count()
    return build_record_table(
        source.name, lambda: whatsapp.iter_posts(source.iter_lines(limits.MAX_TABLE_LINE_LENGTH))
    )


def _iter_telegram_records(source: TextSource) -> Iterator[NumberedRecord]:
    """Yield the messages of one page, numbered by their position in it."""
    html = source.read_head(limits.MAX_HTML_PAGE_LENGTH + 1)
    if len(html) > limits.MAX_HTML_PAGE_LENGTH:
        raise source.build_length_error(1, limits.MAX_HTML_PAGE_LENGTH)
    return enumerate(telegram.iter_html_posts(html), 1)
