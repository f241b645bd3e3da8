"""Repair of text that another program decoded wrongly or escaped before it wrote the file."""

import ast
import re
import unicodedata
from contextlib import suppress

# A UTF-8 continuation byte, as Latin-1 or Windows-1252 decodes it.
_CONTINUATION = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
# The lead bytes are those of Cyrillic, Hebrew and Arabic, Latin accents, punctuation and emoji.
_WESTERN_MOJIBAKE = re.compile(
    f"[Ð-Û]{_CONTINUATION}[Ð-Û]{_CONTINUATION}|(?:Ã|â[€\x80]|ð[Ÿ\x9f]){_CONTINUATION}"
)
_WESTERN_LEAD_BYTE = re.compile("[Ã-ð]")  # a far faster search, which most texts fail
# Windows-1256 decodes the two lead bytes of Arabic as these letters.
_ARABIC_MOJIBAKE = re.compile("[طظ][^ ][طظ][^ ]")
_PYTHON_BYTES = re.compile(
    r"""b(['"])(?:(?!\1)[ -\[\]-~]|\\x[0-9a-f]{2}|\\[\\'"nrt])*+\1""", re.ASCII
)
_R_ESCAPE = re.compile(r"<U\+([0-9A-F]{4}|000[0-9A-F]{5})>")
_R_EMOJI_ESCAPE = re.compile(r"<U\+(000[0-9A-F]{5}|2[0-9A-F]{3}|FE0F)>")
_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_HTML_ESCAPE = re.compile(r"&#(\d{3,6});")
_NON_LATIN_LETTER = re.compile("[\u0370-\u1fff]")


def repair_text(text: str) -> str:
    """Return `text` as its author wrote it. Undamaged text is returned unchanged."""
    if text.startswith(("b'", 'b"')) and _PYTHON_BYTES.fullmatch(text):
        return bytes(ast.literal_eval(text)).decode(errors="replace")
    if "<U+" in text or "\\u" in text or "&#" in text:
        text = _unescape_code_points(text)
    if text.isascii():
        return text
    if _ARABIC_MOJIBAKE.search(text):
        with suppress(UnicodeError):
            return text.encode("cp1256").decode()
    if _WESTERN_LEAD_BYTE.search(text) and _WESTERN_MOJIBAKE.search(text):
        import ftfy

        composed_text = unicodedata.normalize("NFC", text)
        if (repaired_text := ftfy.fix_encoding(composed_text)) != composed_text:
            return repaired_text
    return text


def replace_lone_surrogates(text: str) -> str:
    """Replace each unpaired surrogate in `text`, which UTF-8 cannot encode, with U+FFFD."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def _unescape_code_points(text: str) -> str:
    """Unescape the characters that a program could not write in its encoding.

    Where non-Latin letters survived, an escape is the author's own, except R's for emoji.
    """
    if _NON_LATIN_LETTER.search(text):
        return _R_EMOJI_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    text = _R_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    if len(_JSON_ESCAPE.findall(text)) > 1:
        text = _JSON_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    if len(_HTML_ESCAPE.findall(text)) > 1:
        text = _HTML_ESCAPE.sub(lambda match: chr(int(match[1])), text)
    return replace_lone_surrogates(text)
