"""Persian normalisation, which preserves its letters and half-spaces, and stance cue patterns."""

import regex

from ghirbal_models.normalise import separate_symbols, strip_markup

PERSIAN = "fa"
HALF_SPACE = "\u200c"

FUNCTION_WORDS = frozenset(
    [
        "و",
        "در",
        "به",
        "از",
        "که",
        "را",
        "با",
        "این",
        "است",
        "برای",
        "آن",
        "یک",
        "بر",
        "تا",
        "ها",
        "های",
        "هایی",
        "ی",
        "ای",
        "شد",
        "می",
        "شود",
        "کرد",
        "هم",
        "یا",
        "توسط",
        "پس",
    ]
)
# Words for a denial or a rumour, then the stems of common verbs after the ن that negates them.
DENIAL_PATTERN = regex.compile(
    r"تکذیب|شایعه|شایعات|کذب|دروغ|جعلی|نادرست|ساختگی|فتوشاپ|\b(?:رد|عدم)\b|\bهیچ"
    r"|\bن(?:می|یست|دار|شد|کرد|بود|داد|داشت|خواه|گرفت|گفت|زد|رفت|شو|کن|یاف|یام|رسید)"
)
# Words that mark a question or an explanation, which have a neutral stance.
QUESTION_PATTERN = regex.compile(
    r"[؟?]|\b(?:آیا|چرا|چه)\b|چیست|چگونه|ماجرا|واکنش|توضیح|جز[ئی]یات|درباره|حقیقت|واقعیت|ادعا|علت"
)

# Maps Arabic letter variants to Persian letters, and the digits of both to ASCII.
_LETTER_TRANSLATION = str.maketrans(
    "يىكةۀأإٱ#_٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹?", "ییکههااا  01234567890123456789؟", "\u0640"
)
_IGNORED_CHARACTER = regex.compile(r"(?!\u200c)[\p{Cf}\p{Cs}\p{DI}\p{Mn}\p{Me}\p{Emoji_Modifier}]")
# A half-space is visible only after a letter that would otherwise join the next.
_REDUNDANT_HALF_SPACE = regex.compile(r"(?<![^\P{L}اآدذرزژوؤء])\u200c|\u200c(?!\p{L})")
_HALF_SPACES = regex.compile(r"\u200c+")
# These prefixes and suffixes are also typed with a full space.
_AFFIX_SPACE = regex.compile(
    r"(?<=\bن?می)\u200c? (?=\p{L})|(?<=\p{L})\u200c? (?=(?:ها|های|هایی|ترین)\b)"
)


def normalise_persian(text: str) -> str:
    text = separate_symbols(
        _IGNORED_CHARACTER.sub("", strip_markup(text)).translate(_LETTER_TRANSLATION).lower()
    )
    text = _AFFIX_SPACE.sub(HALF_SPACE, _HALF_SPACES.sub(HALF_SPACE, text))
    return " ".join(_REDUNDANT_HALF_SPACE.sub("", text).split())
