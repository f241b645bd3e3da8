"""Part-of-speech tagging with a spaCy pipeline that the user has installed."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any


def find_tagger(language: str) -> EntryPoint | None:
    """Return the first pipeline whose name starts with `language`, without importing spaCy."""
    pipelines = sorted(entry_points(group="spacy_models"), key=lambda entry_point: entry_point.name)
    return next(
        (entry_point for entry_point in pipelines if entry_point.name.startswith(f"{language}_")),
        None,
    )


@cache
def _load_pipeline(tagger: EntryPoint) -> Any:
    return tagger.load().load(exclude=["parser", "ner", "lemmatizer"])


def tag_sentences(tagger: EntryPoint, sentences: Sequence[str]) -> list[list[str]]:
    return [
        [token.pos_ for token in document] for document in _load_pipeline(tagger).pipe(sentences)
    ]
