"""Measures how many inflected forms of a topic word a search finds, and how many false ones.

    python benchmarks/search_forms.py [--stemmers]

The labels are in `search_forms.toml`. The rules were tuned on other words: لاجئ, كلب, سوري, خائن,
حكومة, شعب, عميل, مجرم, مشكلة and منحوس. To measure release 0.2.0, put it first on PYTHONPATH and
pass `--expander MODULE:FUNCTION`, naming its function from a token to that token's forms.
"""

import argparse
import pkgutil
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean

import regex
from corpora import load_search_pool

from ghirbal_models.normalise import normalise

type Expander = Callable[[str], Iterable[str]]


def split_tokens(text: str) -> list[str]:
    """Tokenise as every release does, without importing a module that one of them lacks."""
    return regex.findall(r"[\p{L}\p{M}\p{N}]+", regex.sub("[ؤئ]", "ء", normalise(text)))


def build_stem_expander(stem_word: Callable[[str], str], vocabulary: Iterable[str]) -> Expander:
    forms_by_stem = defaultdict(list)
    for form in vocabulary:
        forms_by_stem[stem_word(form)].append(form)
    return lambda word: forms_by_stem[stem_word(word)]


def build_stemmer_expanders(vocabulary: Iterable[str]) -> dict[str, Expander]:
    from nltk.stem import ARLSTem2, ISRIStemmer, SnowballStemmer

    stemmers = {
        "Snowball": SnowballStemmer("arabic"),
        "ISRI": ISRIStemmer(),
        "ARLSTem2": ARLSTem2(),
    }
    return {
        name: build_stem_expander(stemmer.stem, vocabulary) for name, stemmer in stemmers.items()
    }


def compute_scores(matched: set[str], expected: set[str], post_counts: Counter[str]) -> list[float]:
    """Return recall and precision over distinct forms, then over their occurrences in posts."""
    scores = []
    for measure in (len, lambda forms: sum(post_counts[form] for form in forms)):
        correct = measure(matched & expected)
        scores += [correct / measure(expected), correct / max(1, measure(matched))]
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--expander", default="ghirbal_core.search.inflection:expand_word_forms")
    parser.add_argument("--stemmers", action="store_true", help="Also measure NLTK's stemmers.")
    arguments = parser.parse_args()
    post_counts = Counter(token for text in load_search_pool() for token in set(split_tokens(text)))
    expanders = {"Ghirbal": pkgutil.resolve_name(arguments.expander)}
    expanders |= build_stemmer_expanders(post_counts) if arguments.stemmers else {}
    labels = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    print("form recall, form precision, occurrence recall, occurrence precision")
    for name, expand_word in expanders.items():
        for section, forms_by_word in labels.items():
            rows = {
                word: compute_scores(
                    post_counts.keys() & set(expand_word(split_tokens(word)[0])),
                    set(forms.split()),
                    post_counts,
                )
                for word, forms in forms_by_word.items()
            }
            mean_row = {"mean": list(map(fmean, zip(*rows.values(), strict=True)))}
            for word, scores in (rows | mean_row if name == "Ghirbal" else mean_row).items():
                print(*(f"{score:.3f}" for score in scores), name, section, word)


if __name__ == "__main__":
    main()
