"""WhatsApp's chat exports from Android and iPhone, and messages copied from it."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from ghirbal_core.formats.platforms.post import PlatformPost
from ghirbal_core.formats.values import limits
from ghirbal_core.formats.values.parsing import normalise_cell

_PLATFORM = "whatsapp"
_MARKS = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff"
_GAP = f"[ \xa0\u202f{_MARKS}]*+"
_DATE_SEPARATOR = rf"{_GAP}[/.-]{_GAP}"
_DATE = rf"\d{{1,4}}{_DATE_SEPARATOR}\d\d?(?:{_DATE_SEPARATOR}\d{{1,4}}\.?)?"
_PERIOD = r"[AaPp]\.?\s?[Mm]\.?|[صم]|صباح\w*ً?ا?|مساءً?|[قب]\.ظ\.?|vorm\.|nachm\.|ÖÖ|ÖS"
_TIME = (
    rf"(?:(?P<leading_period>ÖÖ|ÖS) )?(?P<clock>\d\d?[:.]\d\d(?:[:.]\d\d)?)"
    rf"{_GAP}(?P<period>{_PERIOD})?"
)
_DATE_AND_TIME = rf"(?P<date>{_DATE}){_GAP}(?:[,،]|à|um)?{_GAP}{_TIME}"
_ANDROID_HEADER = re.compile(rf"{_GAP}{_DATE_AND_TIME}{_GAP}[-–][ \xa0]")
_BRACKETED_HEADERS = (
    re.compile(rf"{_GAP}\[{_GAP}{_DATE_AND_TIME}{_GAP}\][ \xa0]"),
    re.compile(rf"{_GAP}\[{_GAP}{_TIME}{_GAP}[,،]{_GAP}(?P<date>{_DATE}){_GAP}\][ \xa0]"),
)
_RESAVED_HEADER = re.compile(
    rf'(?:^|(?<=[\r\n]))"?\[?{_DATE}(?:"?[;\t]"?|"?,"){_GAP}{_TIME}{_GAP}[-\]] [^:\r\n]{{1,100}}: '
    rf'|(?:^|(?<=[\r\n]))"?\d\d?/\d\d?/\d+"?," \d\d?:\d\d[^"\r\n]{{0,6}} - '
)
# A colon inside an open quotation is part of a notice, such as a group's new name.
_SENDER = re.compile(r'((?:[^:"“”«»\n]|"[^":\n]*"|“[^”:\n]*”|«[^»:\n]*»){1,100}):(?:[ \xa0]|$)')
_AFTERNOON_PERIOD = re.compile("[Ppمبn]|ÖS")
_ARABIC_LETTER = re.compile("[\u0621-\u064a]")
_ARABIC_DIGIT = re.compile("[\u0660-\u0669]")
_MARK = re.compile(f"[{_MARKS}]")
_MAX_LEADING_LINES = 5
_MAX_PLACEHOLDER_LENGTH = 300

_EDITED_SUFFIX = re.compile(
    rf" ?[{_MARKS}]{{0,3}}<[^<>\n]{{0,30}}(?:edited|تعديل|معد.?لة|modifié|bearbeitet|editó|editada"
    rf"|düzenlendi|ویرایش)[^<>\n]{{0,30}}>[{_MARKS}]{{0,3}}$"
)
# An iPhone appends these to the caption of a photo or document.
_ATTACHMENT_SUFFIX = re.compile(
    rf"[{_MARKS}]{{0,3}}<[^<>:\n]{{3,20}}: ?[{_MARKS}]*\d{{8}}-[^<>\n]{{1,200}}>"
    rf"|[\u200e\u200f](?:[\w ]{{3,20}} omitted"
    rf"|(?:لم يتم (?:إدراج|تضمين)|تم استبعاد) [\w ]{{3,25}})$"
)
_DOCUMENT_TITLE = re.compile(rf"[^\n]{{1,200}}\.\w{{2,5}}(?: • [^\n]{{1,30}})?[ {_MARKS}]*")
# The whole first line of a message that is a photo, a call or a deletion, without direction marks.
_PLACEHOLDER = re.compile(
    r"<[^<>\u0600-\u06ff]{1,30} [^<>\u0600-\u06ff]{1,30}>"
    r"|<[^<>]*(?:وسائط|وسايط|رسانه|استبعاد|تضمين|إدراج)[^<>]*>"
    r"|(?:IMG|VID|AUD|PTT|STK|DOC)-\d{8}-WA\d+\.\w* \([^()]+\)"
    r"|.+\.\w{2,5} \([^()]*(?:attached|مرفق|joint|angehängt|adjunto|ekli|پیوست)[^()]*\)"
    r"|(?:This message was deleted(?: by admin .+)?|You deleted this message"
    r"|Waiting for this message"
    r"|Missed (?:group )?(?:voice|video) call|live location shared|Ce message a été supprimé"
    r"|Vous avez supprimé ce message|Diese Nachricht wurde gelöscht|Se eliminó este mensaje"
    r"|Bu mesaj silindi"
    r"|(?:تم |لقد |أنت )?ح\S?ذ\S{1,4} هذه الرسالة|(?:في انتظار|بانتظار) هذه الرسالة"
    r"|مكالمة (?:صوتية|فيديو) (?:جماعية )?فائتة|null|POLL:|استطلاع(?: رأي)?:)\.?"
    r"|[\w ]{3,15}: https://maps\.google\.com/\?q=[\d.,-]+"
)
_POLL_OPTION = re.compile(rf"^[{_MARKS}]*(?:OPTION|خيار|الخيار): (.*) \([^()]*\)$", re.MULTILINE)
# An iPhone writes a notice as a message that starts with a direction mark. So may its keyboard.
_ENGLISH_NOTICE = re.compile(
    r"\b(?:added|removed|left|joined|created|changed|pinned|deleted|turned o|is a contact|admin"
    r"|security code|requested)"
)
_ARABIC_NOTICE = re.compile(
    r"مشفّ?رة تمام|رمز الأمان|رابط الدعوة|الرسائل ذاتية الاختفاء|الرسائل المؤقتة|جهة اتصال"
    r"|^\W*(?:لقد )?(?:أنشأ|غيّ?ر|تم تغيير).{0,60}(?:المجموعة|رقم)|^\W*(?:تمت (?:إضاف|إزال)|أضافك)"
    r"|^\W*مكالمة (?:صوتية|فيديو)"
)
# These verbs also start ordinary messages. In a notice, a member's name follows.
_ARABIC_MEMBERSHIP_VERB = re.compile(r"\W*(?:أضاف|أزال|غادر|انضم)ت? ")


def is_chat_export(head: str) -> bool:
    """Return whether `head` starts with a message, or has several after a few other lines."""
    lines = list(islice((line for line in re.split("[\r\n]", head) if line.strip()), 200))
    headers = [
        (index, header) for index, line in enumerate(lines) if (header := _match_header(line))
    ]
    has_sender = any(_SENDER.match(header.string, header.end()) for _, header in headers)
    return has_sender and (
        headers[0][0] == 0 or (headers[0][0] <= _MAX_LEADING_LINES and len(headers) > 2)
    )


def is_resaved_chat(head: str) -> bool:
    """Return whether `head` is a chat that a spreadsheet split into cells, and saved again."""
    return _RESAVED_HEADER.search(head) is not None


def iter_posts(lines: Iterable[str]) -> Iterator[tuple[int, PlatformPost]]:
    """Yield each message with its line number. A line with no date continues the one above."""
    message_header: re.Match[str] | None = None
    message_line_number, parts, length = 0, [""], 0
    for line_number, raw_line in enumerate(lines, 1):
        line = raw_line.rstrip("\r\n")
        header = _match_header(line)
        if header and message_header and header.re is not message_header.re:
            # Another chat's message, pasted into this one with its date and sender.
            sender = _SENDER.match(line, header.end())
            line, header = line[sender.end() :] if sender else line, None
        if header:
            if message_header:
                yield message_line_number, _build_post(message_header, "\n".join(parts))
            message_header, message_line_number = header, line_number
            parts, length = [line[header.end() :]], len(line)
        elif message_header is None:
            if line.strip():
                yield line_number, PlatformPost(_PLATFORM, "", is_notice=True)
        elif length <= 2 * limits.MAX_TEXT_LENGTH:
            parts.append(line)
            length += len(line) + 1
    if message_header:
        yield message_line_number, _build_post(message_header, "\n".join(parts))


def _match_header(line: str) -> re.Match[str] | None:
    patterns = _BRACKETED_HEADERS if "[" in line[:5] else (_ANDROID_HEADER,)
    header = next(filter(None, (pattern.match(line) for pattern in patterns)), None)
    # Only a copied message, which is bracketed, may lack its year.
    if header and header.re is _ANDROID_HEADER and len(re.findall(r"\d+", header["date"])) < 3:
        return None
    return header


def _format_time(header: re.Match[str]) -> str:
    """Return the time of `header` with ASCII digits and a 24-hour clock."""
    hour, *minutes_and_seconds = map(int, re.findall(r"\d+", header["clock"]))
    if period := header["period"] or header["leading_period"]:
        hour = hour % 12 + 12 * bool(_AFTERNOON_PERIOD.match(period))
    date_parts = re.findall(r"\d+", normalise_cell(header["date"]))
    is_arabic = _ARABIC_DIGIT.search(header["date"]) or period in ("ص", "م")
    if is_arabic and len(date_parts[-1]) == 4:  # every Arabic locale puts the day first
        date_parts.reverse()
    date = (
        "-".join(part.zfill(2) for part in date_parts)
        if len(date_parts[0]) == 4
        else "/".join(date_parts)
    )
    return date + " " + ":".join(f"{number:02}" for number in (hour, *minutes_and_seconds))


def _build_post(header: re.Match[str], body: str) -> PlatformPost:
    first_line = body.partition("\n")[0]
    sender = _SENDER.match(first_line)
    if sender is None:
        return PlatformPost(_PLATFORM, "", is_notice=True)
    text = _remove_placeholders(body[sender.end() :].rstrip())
    author = _MARK.sub("", sender[1]).strip("~ \xa0\u202f")
    is_notice = header.re is not _ANDROID_HEADER and _is_marked_notice(text, author)
    return PlatformPost(_PLATFORM, text, None, _format_time(header), author, is_notice=is_notice)


def _remove_placeholders(text: str) -> str:
    if "<" in text:
        text = _EDITED_SUFFIX.sub("", text)
    if attachment := _MARK.search(text) and _ATTACHMENT_SUFFIX.search(text):
        text = text[: attachment.start()].rstrip()
        return "" if _DOCUMENT_TITLE.fullmatch(text) else text
    first_line, _, caption = text.partition("\n")
    if len(first_line) < _MAX_PLACEHOLDER_LENGTH and _PLACEHOLDER.fullmatch(
        _MARK.sub("", first_line).strip()
    ):
        return "" if _DOCUMENT_TITLE.fullmatch(caption) else _POLL_OPTION.sub(r"\1", caption)
    return text


def _is_marked_notice(text: str, author: str) -> bool:
    if not text.startswith(("\u200e", "\u200f")) or len(text) > _MAX_PLACEHOLDER_LENGTH:
        return False
    if text[0] == "\u200e" and (_ENGLISH_NOTICE.search(text) or not _ARABIC_LETTER.search(text)):
        return True
    if verb := _ARABIC_MEMBERSHIP_VERB.match(text):
        return bool(_MARK.match(text, verb.end())) or text.startswith(author, verb.end())
    return _ARABIC_NOTICE.search(text) is not None
