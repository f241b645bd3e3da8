"""Text augmentation. SMOTE, the third published method, is applied by the voting member."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from random import Random

import numpy as np

from ghirbal_models.normalise import normalise
from ghirbal_models.text.affixes import GROUP_NAME_PREFIXES, expand_suffix_notation
from ghirbal_models.training.examples import LabelledCorpus, merge_corpora
from ghirbal_models.training.lexical import fit_lexical_member
from ghirbal_resources.messages import GhirbalError

_SWAPS_PER_TEXT = 2


class GroupNameSwapper:
    """Interchangeable group names: those of one category that take the same suffix."""

    def __init__(self, path: Path) -> None:
        """The JSON file at `path` maps categories to names; سوري/ين denotes سوري and سوريين."""
        names_by_form: dict[tuple[str, str], list[str]] = defaultdict(list)
        try:
            for category, entries in json.loads(path.read_bytes()).items():
                for entry in list.copy(entries):
                    for stem, suffix in expand_suffix_notation(entry):
                        names_by_form[category, normalise(suffix)].append(normalise(stem + suffix))
        except (OSError, ValueError, AttributeError, TypeError) as error:
            raise GhirbalError(
                "{path} cannot be read as lists of group names: {reason}", path=path, reason=error
            ) from error
        self._alternatives = {
            prefix + name: [prefix + other for other in names if other != name]
            for prefix in reversed(GROUP_NAME_PREFIXES)
            for names in names_by_form.values()
            for name in names
        }

    def swap_names(self, text: str, rng: Random) -> str:
        """Replace each group name in `text`; repeated names get the same replacement."""
        words = text.split()
        group_names = [word for word in dict.fromkeys(words) if self._alternatives.get(word)]
        replacements = {word: rng.choice(self._alternatives[word]) for word in group_names}
        return " ".join(replacements.get(word, word) for word in words)


def augment_by_swapping(
    corpus: LabelledCorpus, swapper: GroupNameSwapper, seed: int
) -> LabelledCorpus:
    """Return variants of the texts of `corpus` with each group name replaced.

    Unflagged texts are included, or the members would learn that any group name indicates hate.
    """
    rng = Random(seed)
    variants = [
        (row, swapper.swap_names(text, rng))
        for row, text in enumerate(corpus.texts)
        for _ in range(_SWAPS_PER_TEXT)
    ]
    return _build_synthetic_corpus("swapped", corpus, variants)


def augment_by_editing(corpus: LabelledCorpus, seed: int) -> LabelledCorpus:
    """Return reversed, truncated or extended flagged texts that the lexical member still flags."""
    rng = Random(seed)
    unflagged_words = [
        word for text in compress(corpus.texts, ~corpus.is_flagged) for word in text.split()
    ]
    variants = [
        (row, " ".join(words))
        for row in np.flatnonzero(corpus.is_flagged).tolist()
        for words in _iter_edits(corpus.texts[row].split(), rng.choice(unflagged_words), rng)
    ]
    # Output 0 of a single corpus is whether the text is flagged.
    logits = fit_lexical_member(merge_corpora([corpus])).compute_logits(
        [text for _, text in variants]
    )[:, 0]
    return _build_synthetic_corpus("edited", corpus, list(compress(variants, logits >= 0)))


def _iter_edits(words: list[str], extra_word: str, rng: Random) -> Iterator[list[str]]:
    index = rng.randint(0, len(words))
    yield [*words[:index], extra_word, *words[index:]]
    if len(words) > 2:
        yield from (words[::-1], words[1:], words[:-1])


def _build_synthetic_corpus(
    name: str, corpus: LabelledCorpus, variants: Sequence[tuple[int, str]]
) -> LabelledCorpus:
    original_texts = set(corpus.texts)
    origin_rows = {text: row for row, text in variants if text not in original_texts}
    return replace(
        corpus,
        name=name,
        texts=list(origin_rows),
        labels=corpus.labels[list(origin_rows.values())],
        origins=[corpus.texts[row] for row in origin_rows.values()],
    )
