"""Detection of phone numbers, long ids and coordinates in folded text.

A run of digit groups with a dialling prefix is a phone number even if it is mistyped. Any other run
is checked against libphonenumber's numbering plans, so that dates and amounts are kept.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import regex

from ghirbal_core.masking.spans import IdentifierKind, IdentifierSpan

_MIN_DIGIT_COUNT = 7
_MAX_DIGIT_COUNT = 15  # E.164
_MAX_GROUP_COUNT = 40  # a longer run is masked whole, which bounds the cost of validation
# Whose national numbers are recognised without a prefix: the Arab states, and the countries of the
# built-in templates and of the largest diasporas.
_COUNTRY_CODES = (
    *(961, 962, 963, 970, 972, 964, 20, 966, 965, 971, 973, 974, 968, 967),
    *(212, 213, 216, 218, 249, 222, 90, 98, 7, 1),
)

_SEPARATOR = r"[ \t./\\_*|~,،()\[\]\p{So}ـ-]"
_DIGIT_RUN = regex.compile(rf"(?:\(?\+ ?\(?|\((?=\d++\)))?\d++(?:{_SEPARATOR}{{1,3}}+\d++)*+\+?")
_DIGIT_GROUP = regex.compile(r"\d+")
_YEAR, _DAY = r"(?:1\d|20)\d\d", r"(?:[0-2]?\d|3[01])"
_DATE_OR_TIME = regex.compile(
    rf"(?<!\d[./-]?)(?:(?:{_DAY}(?P<mark> ?[./\\-] ?){_DAY}(?P=mark)(?:{_YEAR}|\d\d)"
    rf"|{_YEAR}(?P<mark> ?[./\\-] ?){_DAY}(?P=mark){_DAY})"
    rf"|[0-2]?\d:[0-5]\d(?::[0-5]\d)?)(?![./-]?\d)"
)
_YEAR_LIST = regex.compile(
    rf"(?:{_DAY}\D+){{0,2}}{_YEAR}(?:\D+(?:{_YEAR}|{_DAY}))*|[1-9]\d\d/{_YEAR}"  # or a law's number
)
_COMMA_GROUPED_AMOUNT = regex.compile(r"[1-9]\d{0,2}(?:[,،]\d{3})+(?:\.\d\d?)?")
_ROUND_AMOUNT = regex.compile(r"[1-9]\d{0,3}\D?(?:\d{3}\D?)??(?:000\D?)+|[1-9]\d{0,3}0{4,}")
_UNIT = regex.compile(
    r" ?(?:[$€£%]|(?:ليرة|ليره|ل\.ل|ل\.س|دولار|دينار|ريال|درهم|جنيه|يورو|شيكل|نسمة|شخص|لاجئ|نازح"
    r"|مشاهدة|متابع|صوت|طن|متر|usd|lbp|dollars?|euros?|people|views)(?:اً?)?(?!\w))"
)
_PHONE_KEYWORD = regex.compile(
    r"(?:رقم[يهكون]|[اي]تصل|تواصل|واتس|وتس|هاتف|تلي?فون|موبايل|جوال|خلي?وي|كلمن|فايبر"
    r"|\b(?:tel|phone|call|mobile|whats ?app|viber))\D{0,20}$"
)
_COORDINATES = regex.compile(r"(?<![\d.])-?\d{1,2}\.\d{4,}+°? ?[ns]?[,، ] ?-?\d{1,3}\.\d{4,}+")

_DIGIT_NAMES = (
    "صفر|زيرو|zero",
    "واحد|one",
    "[اإ]?[ثت]نين|[اإ]ثنان|two",
    "[ثت]لا[ثت][ةه]?|three",
    "[اأ]ربع[ةه]?|four",
    "خمس[ةه]?|five",
    "ست[ةه]?|six",
    "سبع[ةه]?|seven",
    "[ثت]ما?ن[يى]?[ةه]?|eight",
    "تسع[ةه]?|nine",
)
_DIGIT_NAME = regex.compile(rf"\b(?:{'|'.join(f'({name})' for name in _DIGIT_NAMES)})\b")
_SPELLED_DIGIT = rf"(?:\b(?:{'|'.join(_DIGIT_NAMES)})\b|\b\d++\b)"
_SPELLED_RUN = regex.compile(rf"{_SPELLED_DIGIT}(?:[ ,،.-]{{1,3}}{_SPELLED_DIGIT})++")
_LETTER_AS_ZERO = regex.compile(r"(?<![a-z])(?=o{0,2}\d)[o\d]{7,}+(?![a-z])")


def find_numbers(text: str) -> Iterator[IdentifierSpan]:
    yield from _find_spelled_numbers(text)
    if not _DIGIT_GROUP.search(text):
        return
    text = _LETTER_AS_ZERO.sub(lambda match: match[0].replace("o", "0"), text)
    if sum(map(len, _DIGIT_GROUP.findall(text))) < _MIN_DIGIT_COUNT:
        return
    for match in _COORDINATES.finditer(text):
        yield IdentifierSpan(*match.span(), IdentifierKind.NUMBER)
    text = _DATE_OR_TIME.sub(lambda match: "\n" * len(match[0]), text)
    for run in _DIGIT_RUN.finditer(text):
        yield from _find_numbers_in_run(text, *run.span())


def _find_spelled_numbers(text: str) -> Iterator[IdentifierSpan]:
    if not _DIGIT_NAME.search(text):
        return
    for run in _SPELLED_RUN.finditer(text):
        numerals, name_count = _DIGIT_NAME.subn(lambda name: str((name.lastindex or 1) - 1), run[0])
        groups = _DIGIT_GROUP.findall(numerals)
        if (
            name_count > 1
            and sum(map(len, groups)) >= _MIN_DIGIT_COUNT
            and not _is_counting(groups)
        ):
            yield IdentifierSpan(*run.span(), IdentifierKind.PHONE)


def _is_counting(groups: Sequence[str]) -> bool:
    """Return whether `groups` are an arithmetic progression, such as 1 2 3 or 10 20 30."""
    if len(groups) < 4 or max(map(len, groups)) > 4:
        return False
    steps = {int(second) - int(first) for first, second in pairwise(groups)}
    return len(steps) == 1


def _find_numbers_in_run(text: str, start: int, end: int) -> Iterator[IdentifierSpan]:
    run, matches = text[start:end], list(_DIGIT_GROUP.finditer(text, start, end))
    groups = [match[0] for match in matches]
    digits = "".join(groups)
    if len(digits) < _MIN_DIGIT_COUNT or not digits.strip("0") or _is_counting(groups):
        return
    has_keyword = _PHONE_KEYWORD.search(text[max(0, start - 30) : start]) is not None
    if not has_keyword and _is_quantity(text, start, end):
        return
    if max(map(len, groups)) > _MAX_DIGIT_COUNT or len(groups) > _MAX_GROUP_COUNT:
        yield IdentifierSpan(start, end, IdentifierKind.NUMBER)
    elif has_keyword or "+" in run or _has_trunk_prefix(groups):
        yield IdentifierSpan(start, end, IdentifierKind.PHONE)
    elif windows := list(_iter_phone_windows(groups)):
        # One span covers all windows, so that no part of an ambiguous number is left.
        first_index, last_index = windows[0][0], max(last for _, last in windows)
        span_start = matches[first_index].start() if first_index else start
        yield IdentifierSpan(span_start, matches[last_index].end(), IdentifierKind.PHONE)


def _is_quantity(text: str, start: int, end: int) -> bool:
    run = text[start:end]
    if _YEAR_LIST.fullmatch(run) or _COMMA_GROUPED_AMOUNT.fullmatch(run.lstrip("+")):
        return True
    if run[0] in "+0(" or len(run) > _MAX_DIGIT_COUNT:
        return False
    is_price = text[max(0, start - 1) : start] in tuple("$€£")
    return is_price or bool(_ROUND_AMOUNT.fullmatch(run) or _UNIT.match(text, end))


def _has_trunk_prefix(groups: Sequence[str]) -> bool:
    """Return whether `groups` start with 0 in either order; Arabic text reverses their display."""
    return any(
        (digits := "".join(ordered_groups)).startswith("0")
        and len(digits.lstrip("0")) >= _MIN_DIGIT_COUNT
        and (ordered_groups is groups or bool(ordered_groups[0].strip("0")))
        and (ordered_groups[0] != "0" or len(groups[1]) <= 3)  # not a decimal fraction
        for ordered_groups in (groups, groups[::-1])
    )


def _iter_phone_windows(groups: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the first and last index of each sequence of `groups` that is a phone number."""
    for first_index in range(len(groups)):
        for last_index in range(first_index, len(groups)):
            window = groups[first_index : last_index + 1]
            digits = "".join(window)
            if len(digits) > _MAX_DIGIT_COUNT:
                break
            if len(digits) >= _MIN_DIGIT_COUNT and (
                (len(window) == 1 and len(digits) > 8)
                or _is_valid_number(digits)
                or _is_valid_number("".join(reversed(window)))
            ):
                yield first_index, last_index


@lru_cache(maxsize=4096)
def _is_valid_number(digits: str) -> bool:
    """Return whether `digits` are an international number or a national one without its prefix."""
    import phonenumbers

    numbers = [phonenumbers.PhoneNumber(code, int(digits)) for code in _COUNTRY_CODES]
    if len(digits) == _MIN_DIGIT_COUNT:  # most counts of this length are some country's landline
        return phonenumbers.number_type(numbers[0]) == phonenumbers.PhoneNumberType.MOBILE
    if len(digits) >= 10:
        numbers += [
            phonenumbers.PhoneNumber(int(digits[:length]), int(digits[length:]))
            for length in (1, 2, 3)
        ]
    return any(map(phonenumbers.is_valid_number, numbers))
