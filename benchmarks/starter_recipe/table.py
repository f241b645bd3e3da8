"""The table of texts that every member learns from, with a target for each known output."""

import json
import lzma
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from starter_recipe.sentences import ARABIZI_WORDS, transliterate

# The signals, then outputs for corpora that draw the line elsewhere.
OUTPUTS = ("insult", "hate", "threat", "lhs", "l-hsab/offensive", "l-hsab/hate", "osact4/offensive")
FOLD_COUNT = 4
ROWS_FILE = "rows.json.xz"
SPELLINGS_FILE = "spellings.json"

Targets = Mapping[str, tuple[float, float]]  # output: (target, weight)


@dataclass(frozen=True)
class RecipeRow:
    """`split` is train, pool, transfer (read by the student only) or dev (never trained on).

    A respelt copy has the index of its source row in `origin`, and takes that row's soft targets.
    """

    text: str
    source: str
    split: str
    targets: Targets = field(default_factory=dict)
    fold: int = -1
    origin: int = -1

    @property
    def is_positive(self) -> bool:
        return any(target for target, _ in self.targets.values())


def dump_rows(rows: Iterable[RecipeRow]) -> bytes:
    cells = [(row.text, row.source, row.split, row.targets, row.fold, row.origin) for row in rows]
    return lzma.compress(json.dumps(cells, ensure_ascii=False).encode(), preset=2)


def read_rows(path: Path) -> list[RecipeRow]:
    return [RecipeRow(*cells) for cells in json.loads(lzma.decompress(path.read_bytes()))]


def load_table(work_directory: Path) -> list[RecipeRow]:
    """Return the stored rows, followed by their respelt copies."""
    rows = read_rows(work_directory / ROWS_FILE)
    spellings = json.loads((work_directory / SPELLINGS_FILE).read_text("utf-8"))
    return rows + create_respelt_copies(rows, spellings)


def merge_spellings(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Group (Arabic, Arabizi) `pairs` by word. The model-written spellings take precedence."""
    spellings = defaultdict(list)
    for arabic, arabizi in pairs:
        spellings[arabic].append(arabizi.lower())
    return spellings | {
        word.replace("ى", "ي"): forms.split() for word, forms in ARABIZI_WORDS.items()
    }


def create_respelt_copies(
    rows: Sequence[RecipeRow], spellings: Mapping[str, Sequence[str]]
) -> list[RecipeRow]:
    """Return Arabizi copies, and copies with split words and added emoji."""
    random, copies = Random(0), []
    emoji = sorted({row.text for row in rows if row.source == "emoji"})
    for index, row in enumerate(rows):
        if row.split not in ("train", "pool") or not re.search("[ء-ي]", row.text):
            continue
        is_positive = row.is_positive
        is_levantine = row.source in ("lhs", "l-hsab", "shami", "written")
        copy = replace(row, origin=index)
        if len(row.text) <= 160:
            probability = (
                (0.8 if is_positive else 0.3) if is_levantine else 0.25 if is_positive else 0.08
            )
            if random.random() < probability:
                text = transliterate(row.text, spellings, random)
                copies.append(replace(copy, text=text, source="arabizi copy"))
            if random.random() < probability * (1 + is_positive):
                text = transliterate(row.text, spellings, random)
                copies.append(replace(copy, text=text, source="arabizi copy", split="transfer"))
        if random.random() < (0.8 if is_positive else 0.25 if row.targets else 0.05):
            words = [_split_word(word, random) for word in row.text.split()]
            text = " ".join(words + random.sample(emoji, random.random() < 0.4))
            copies.append(replace(copy, text=text, source="noisy copy", split="transfer"))
    return copies


def _split_word(word: str, random: Random) -> str:
    if len(word) < 4 or random.random() > 0.2:
        return word
    index = random.randrange(1, len(word))
    return f"{word[:index]} {word[index:]}"
