"""Language-specific rules for stylistic features. Other languages use only generic features."""

import re
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class LanguageRules:
    """Patterns are matched against a sentence's lower-case tokens joined by spaces."""

    function_words: frozenset[str]
    prefix_pattern: re.Pattern[str] | None  # function words attached to the next word
    clause_pattern: re.Pattern[str]  # a word that opens a clause
    confusable_letters: tuple[str, ...]  # letter pairs that learners interchange
    error_patterns: Mapping[str, re.Pattern[str]]


_HEBREW = LanguageRules(
    function_words=frozenset(
        [
            "אני",
            "אתה",
            "את",
            "הוא",
            "היא",
            "אנחנו",
            "אתם",
            "אתן",
            "הם",
            "הן",
            "זה",
            "זאת",
            "זו",
            "אלה",
            "אלו",
            "של",
            "שלי",
            "שלך",
            "שלו",
            "שלה",
            "שלנו",
            "שלהם",
            "על",
            "אל",
            "עם",
            "מן",
            "בין",
            "לפני",
            "אחרי",
            "אצל",
            "בלי",
            "עד",
            "כמו",
            "בגלל",
            "בשביל",
            "לפי",
            "דרך",
            "לי",
            "לך",
            "לו",
            "לה",
            "לנו",
            "להם",
            "אותי",
            "אותו",
            "אותה",
            "אותם",
            "בו",
            "בה",
            "בהם",
            "כי",
            "אם",
            "אבל",
            "אך",
            "אולם",
            "או",
            "גם",
            "רק",
            "אף",
            "אשר",
            "כאשר",
            "כדי",
            "לכן",
            "אז",
            "למרות",
            "אפילו",
            "לא",
            "אין",
            "יש",
            "כן",
            "כל",
            "כך",
            "כבר",
            "עוד",
            "מאוד",
            "יותר",
            "הרבה",
            "מה",
            "מי",
            "איך",
            "למה",
            "היה",
            "הייתה",
            "היתה",
            "היו",
            "להיות",
        ]
    ),
    prefix_pattern=re.compile("ו?(?:כ?ש)?(?:מ?ה|[בכלמ])?(?=...)"),
    clause_pattern=re.compile(
        r"\bו?(?:כי|אם|אבל|אך|אולם|אשר|כאשר|לכן|כש\w+"
        r"|ש(?:אני|אתה|אנחנו|לא|יש|אין|זה|ה\w{2,}))\b"
    ),
    # Sounds that Arabic lacks, then letters that sound alike.
    confusable_letters=("בפ", "בו", "סצ", "סש", "זס", "אע", "אה", "חכ", "כק", "טת"),
    error_patterns={
        "final letter inside a word": re.compile("[ךםןףץ][א-ת]"),
        # A word may end in פ where it sounds as p.
        "plain letter at a word's end": re.compile(r"[א-ת]{2}[כמנצ](?![\w'\"]| ['\"])"),
        "prefix written apart": re.compile(r"(?<!\S)[ובלכמשה] [א-ת]{2}"),
        "article after a preposition": re.compile(r"\b[בל]ה(?:בית|ספר|ילד|כיתה|עיר|עבודה|שוק)"),
        "feminine pronoun, masculine word": re.compile(
            r"\bו?(?:היא|זאת) (?:היה|הלך|אמר|אוהב|הולך|לומד|צריך|יכול|טוב|גדול|חשוב)\b"
        ),
        "masculine pronoun, feminine word": re.compile(
            r"\bו?הוא (?:הי?יתה|הלכה|אמרה|אוהבת|הולכת|לומדת|צריכה|יכולה|טובה|גדולה|חשובה)\b"
        ),
        # Arabic gives a plural of things a feminine singular adjective.
        "plural noun, singular adjective": re.compile(
            r"\w{2}(?:ים|ות) ה?(?:גדולה|קטנה|טובה|חדשה|חשובה|יפה|קשה|רבה|שונה)\b"
        ),
        "numeral of the other gender": re.compile(
            r"\b(?:שני|שלושה|ארבעה|חמישה) (?:בנות|ילדות|שעות|שנים|דקות|פעמים)\b"
            r"|\b(?:שתי|שלוש|ארבע|חמש) (?:בנים|ילדים|ימים|ספרים|שקלים|חודשים)\b"
        ),
    },
)
_SPANISH = LanguageRules(
    function_words=frozenset(
        [
            "el",
            "la",
            "los",
            "las",
            "lo",
            "un",
            "una",
            "unos",
            "unas",
            "al",
            "del",
            "yo",
            "tú",
            "él",
            "ella",
            "usted",
            "nosotros",
            "ellos",
            "ellas",
            "me",
            "te",
            "se",
            "nos",
            "le",
            "les",
            "mi",
            "mis",
            "tu",
            "su",
            "sus",
            "este",
            "esta",
            "esto",
            "ese",
            "esa",
            "eso",
            "a",
            "con",
            "de",
            "desde",
            "en",
            "entre",
            "hacia",
            "hasta",
            "para",
            "por",
            "sin",
            "sobre",
            "y",
            "e",
            "o",
            "ni",
            "pero",
            "sino",
            "aunque",
            "porque",
            "pues",
            "que",
            "si",
            "como",
            "cuando",
            "donde",
            "mientras",
            "ya",
            "no",
            "sí",
            "muy",
            "más",
            "también",
            "tan",
            "todo",
            "es",
            "son",
            "era",
            "fue",
            "está",
            "están",
            "estaba",
            "hay",
            "había",
            "ha",
            "he",
        ]
    ),
    prefix_pattern=None,
    clause_pattern=re.compile(
        r"\b(?:que|porque|pero|aunque|cuando|donde|mientras|si|quien|cual)\b"
    ),
    confusable_letters=("bv", "sz", "sc", "gj", "nñ", "aá", "eé", "ií", "oó", "uú", "ao"),
    error_patterns={
        "masculine article, feminine ending": re.compile(r"\b(?:(?:el|un) \w{3,}a|los \w+as)\b"),
        "feminine article, masculine ending": re.compile(r"\b(?:(?:la|una) \w{3,}o|las \w+os)\b"),
        "plural article, singular ending": re.compile(r"\b(?:los|las|mis|sus) \w+[aeo]\b"),
        "singular article, plural ending": re.compile(r"\b(?:el|un|una|mi|su) \w{2,}[ao]s\b"),
        "missed contraction": re.compile(r"\b(?:a|de) el\b"),
    },
)
LANGUAGE_RULES = {"he": _HEBREW, "es": _SPANISH}
