"""Writes the files beside it. Run it under gensim 4.4, which needs Python 3.13 or older."""

from pathlib import Path

from gensim.models import KeyedVectors

OUTPUT_DIRECTORY = Path(__file__).parent

vectors = KeyedVectors.load_word2vec_format(OUTPUT_DIRECTORY.parent / "gensim-3/same-vectors.txt")
vectors.save_word2vec_format(OUTPUT_DIRECTORY / "words.bin", binary=True)
vectors.lifecycle_events = None  # they record local paths
vectors.save(str(OUTPUT_DIRECTORY / "words.kv"))
