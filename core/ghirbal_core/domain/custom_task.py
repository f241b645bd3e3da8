"""Building a custom task from user options and a sample of rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

import regex

from ghirbal_core.domain.rows import InputRow
from ghirbal_models.normalise import strip_markup
from ghirbal_models.task import Task, TextDirection
from ghirbal_models.text.forms import TextForm
from ghirbal_resources.messages import GhirbalError

UNKNOWN_LANGUAGE = "und"
# Each script, with the language that a task gets when none is named.
DEFAULT_LANGUAGE_BY_SCRIPT = {
    "Arabic": "ar",
    "Latin": UNKNOWN_LANGUAGE,
    "Cyrillic": UNKNOWN_LANGUAGE,
    "Hebrew": "he",
    "Greek": "el",
    "Armenian": "hy",
    "Georgian": "ka",
    "Syriac": "syr",
    "Thaana": "dv",
    "Ethiopic": UNKNOWN_LANGUAGE,
    "Tifinagh": UNKNOWN_LANGUAGE,
    "Devanagari": UNKNOWN_LANGUAGE,
    "Bengali": "bn",
    "Tamil": "ta",
    "Thai": "th",
    "Hangul": "ko",
    "Han": UNKNOWN_LANGUAGE,
}
# Letters that identify a language within its script. Urdu has those of Persian too.
_DISTINCTIVE_LETTERS = {"Arabic": {"ur": "ٹڈڑںےھہ", "fa": "پچژگ"}, "Cyrillic": {"kk": "әғқұ"}}
_MIN_DISTINCTIVE_FRACTION = 0.012  # of the script's letters; Iraqi Arabic borrows fewer
_MIN_ESSAY_WORDS = 60
_LANGUAGE_CODE_PATTERN = regex.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*")
_LANGUAGE_ALIASES = {"fas": "fa", "per": "fa", "heb": "he", "iw": "he", "kaz": "kk", "ara": "ar"}


@dataclass(frozen=True)
class TaskOptions:
    """User-specified task options.

    Empty fields are taken from a template or inferred from the texts.
    """

    labels: tuple[str, ...] = ()
    flagged: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    language: str | None = None
    direction: TextDirection | None = None
    form: TextForm | None = None


def split_comma_list(text: str) -> tuple[str, ...]:
    """Split `text` on Latin or Arabic commas, dropping empty entries."""
    return tuple(name.strip() for name in text.replace("،", ",").split(",") if name.strip())


def parse_language_code(text: str) -> str:
    """Return the primary language subtag of `text`: "fa" for "fa-IR"."""
    if not (code_match := _LANGUAGE_CODE_PATTERN.fullmatch(text.strip().lower())):
        raise GhirbalError(
            "“{language}” is no language code. Give two or three letters, such as kk, fa or he.",
            language=text,
        )
    return _LANGUAGE_ALIASES.get(code_match[1], code_match[1])


def _detect_script_and_language(rows: Sequence[InputRow]) -> tuple[str, str] | None:
    """Return the most frequent script in `rows` and its likely language, or None if there are no
    letters.
    """
    text = " ".join(strip_markup(row.text[:1000]) for row in rows).lower()
    counts = Counter(
        {
            script_name: len(regex.findall(rf"\p{{Script={script_name}}}", text))
            for script_name in DEFAULT_LANGUAGE_BY_SCRIPT
        }
    )
    ((script, letter_count),) = counts.most_common(1)
    if not letter_count:
        return None
    for language, distinctive_letters in _DISTINCTIVE_LETTERS.get(script, {}).items():
        if sum(map(text.count, distinctive_letters)) >= _MIN_DISTINCTIVE_FRACTION * letter_count:
            return script, language
    return script, DEFAULT_LANGUAGE_BY_SCRIPT[script]


def _detect_form(rows: Sequence[InputRow], language: str) -> TextForm:
    """Infer the item form from `rows`.

    Long Arabic texts remain posts, so that the starter pack applies.
    """
    if any(row.details.claim for row in rows):
        return TextForm.PAIR
    is_long = rows and median(len(row.text.split()) for row in rows) >= _MIN_ESSAY_WORDS
    return TextForm.ESSAY if is_long and language != "ar" else TextForm.POST


def build_custom_task(
    options: TaskOptions, rows: Sequence[InputRow], template: Task | None = None
) -> Task:
    """Build a task from `options`, `rows` and `template`.

    By default, all labels but the first are flagged.
    """
    defaults = (template.script, template.language) if template else ("Arabic", "ar")
    script, language = _detect_script_and_language(rows) or defaults
    if template and script == template.script:
        language = template.language
    language = parse_language_code(options.language) if options.language else language
    if template and options.form not in (None, template.form):
        raise GhirbalError("A template has its own form of post. Leave out --form.")
    if template and not options.labels:
        options = replace(options, labels=template.labels)
    return Task(
        template.name if template else "custom",
        options.labels,
        options.flagged or options.labels[1:],
        language,
        script,
        template.form if template else options.form or _detect_form(rows, language),
        tuple(key.upper() for key in options.keys),
        options.direction,
    )
