"""The clitics and inflectional suffixes of Arabic nouns, in normalised spelling.

Every caller matches or generates forms from the sets of this module. The sets differ because the
cost of a false match differs: a stored model must never change, and a search shows its matches.
"""

import re

ARTICLES = ("وبال", "ولل", "وال", "بال", "لل", "ال")
# These, and the particles, would turn a stem of two letters into another word.
RARE_ARTICLES = (
    *("وبهال", "وهال", "بهال", "لهال", "وعال", "وكال", "فبال", "ويال"),
    *("فال", "فلل", "كال", "عال", "هال", "يال"),
)
PARTICLES = ("و", "ب", "ل", "ف", "وب", "ول", "يا", "ويا")
# These would turn a stem of three letters into another word.
RARE_PARTICLES = ("ك", "ع", "وك", "فب", "فل")
SHORT_PRONOUNS = ("ي", "ك", "ه", "و")
LONG_PRONOUNS = ("ها", "نا", "كم", "هم", "كن", "هن", "كي", "كو", "كوا", "كون", "هون", "هما", "كما")

# The prefixes of a group's name, such as a nationality, in order of precedence.
GROUP_NAME_PREFIXES = ("", "ال", "و", "وال", "ب", "بال", "ل", "لل", "هال", "يا")

# The weights of stored packs depend on these three sets and on their order. Never change them.
WORD_LIST_ARTICLES = (
    *("", "يا", "ويا", "ال", "وال", "فال", "بال"),
    *("كال", "عال", "هال", "وهال", "لل", "ولل"),
)
WORD_LIST_PARTICLES = ("و", "ف", "ب", "ل", "وب")
WORD_LIST_SUFFIXES = (
    *("ه", "ي", "ا", "ين", "ون", "ات", "يه", "يين", "وا"),
    *("ك", "كم", "كن", "كون", "هم", "ها", "و"),
)

_LEADING_CLITICS_PATTERN = re.compile(r"(?:[وف]?(?:[بك]?ال|لل)(?=.{3}))?(?:و(?=.{4}))?")


def strip_leading_clitics(word: str) -> str:
    """Return the normalised `word` without its article or conjunction, if enough letters remain."""
    return _LEADING_CLITICS_PATTERN.sub("", word, count=1)


def expand_suffix_notation(entry: str) -> list[tuple[str, str]]:
    """Return the (stem, suffix) pairs of a word list `entry`: سوري/ين is سوري and سوريين."""
    stem, *suffixes = entry.split("/")
    return [(stem, suffix) for suffix in ("", *suffixes)]
