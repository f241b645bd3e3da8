import bz2
import gzip
import lzma
import pickle
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from ghirbal_models.members.lexicon import LexiconVectors
from ghirbal_models.normalise import normalise
from ghirbal_models.training.pipeline import vector_files
from ghirbal_models.training.pipeline.vector_files import import_vectors
from ghirbal_models.training.pipeline.word2vec_files import read_word2vec
from ghirbal_resources.messages import GhirbalError

GENSIM_3_DIRECTORY = Path(__file__).parents[3] / "cases" / "gensim-3"
GENSIM_4 = GENSIM_3_DIRECTORY.with_name("gensim-4")
ARAVEC_ARCHIVE = GENSIM_3_DIRECTORY / "full_grams_sg_8_twitter.zip"
TEXTS = ["جاري زار البيت"]
WORDS = ["جاري", "غبي", "صباح الخير"]


@pytest.fixture(scope="module")
def lexicon():
    return LexiconVectors.from_bytes(import_vectors(ARAVEC_ARCHIVE, TEXTS).to_bytes())


@pytest.fixture
def unzipped_model_path(tmp_path):
    with zipfile.ZipFile(ARAVEC_ARCHIVE) as archive:
        archive.extractall(tmp_path / "aravec")
    return tmp_path / "aravec" / ARAVEC_ARCHIVE.with_suffix(".mdl").name


def test_aravec_keeps_the_vectors_that_gensim_3_wrote(lexicon):
    lines = (GENSIM_3_DIRECTORY / "same-vectors.txt").read_text(encoding="utf-8").splitlines()[1:]
    reference_vectors = {
        word: np.array(components, float) for word, *components in map(str.split, lines)
    }
    centred_vector = reference_vectors["غبي"] - np.mean(list(reference_vectors.values()), axis=0)
    expected = centred_vector / np.sqrt(np.mean(centred_vector**2))
    assert lexicon.embed_words(["غبي"])[0] == pytest.approx(expected, abs=0.02)


def test_a_model_reads_the_same_zipped_unzipped_or_in_one_file(lexicon, unzipped_model_path):
    for path in (unzipped_model_path, unzipped_model_path.parent, GENSIM_3_DIRECTORY / "small.mdl"):
        assert (import_vectors(path, TEXTS).embed_words(WORDS) == lexicon.embed_words(WORDS)).all()


@pytest.mark.parametrize("name", ["words.bin", "words.kv"])
def test_word2vec_and_gensim_4_files_read_the_same_as_aravec(lexicon, name):
    actual_vectors = import_vectors(GENSIM_4 / name, TEXTS).embed_words(WORDS)
    assert actual_vectors == pytest.approx(lexicon.embed_words(WORDS), abs=0.02)


@pytest.mark.parametrize(
    "source", [GENSIM_3_DIRECTORY / "same-vectors.txt", GENSIM_4 / "words.bin"]
)
@pytest.mark.parametrize(
    ("suffix", "compress"),
    [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress)],
)
def test_word2vec_files_are_read_plain_or_compressed(lexicon, tmp_path, source, suffix, compress):
    path = tmp_path / f"{source.name}{suffix}"
    path.write_bytes(compress(source.read_bytes()))
    actual_vectors = import_vectors(path, TEXTS).embed_words(WORDS)
    assert actual_vectors == pytest.approx(lexicon.embed_words(WORDS), abs=0.02)


def test_binary_vectors_may_contain_separator_bytes_and_end_with_a_newline(tmp_path):
    vector = b" \n \n\n \n "
    (tmp_path / "words.bin").write_bytes(b"2 2\na %b\nb\xd8 %b\n" % (vector, vector))
    words, vectors = read_word2vec(tmp_path / "words.bin")
    assert (words, vectors.tobytes()) == (["a", "b"], vector * 2)


@pytest.mark.parametrize(
    "source", [GENSIM_3_DIRECTORY / "same-vectors.txt", GENSIM_4 / "words.bin"]
)
def test_a_truncated_word2vec_file_is_rejected(tmp_path, source):
    (tmp_path / source.name).write_bytes(source.read_bytes()[:-28])
    with pytest.raises(GhirbalError, match="cannot be read as word vectors"):
        import_vectors(tmp_path / source.name, TEXTS)


def test_aravec_2_model_files_are_read_without_a_suffix(lexicon, unzipped_model_path, tmp_path):
    directory = unzipped_model_path.parent
    for path in list(directory.iterdir()):
        path.rename(directory / path.name.replace(unzipped_model_path.name, "tweets_sg_8"))
    (directory / "README").write_text("AraVec 2.0")
    archive = Path(shutil.make_archive(tmp_path / "tweets_sg_8", "zip", tmp_path, directory.name))
    for path in (archive, directory, directory / "tweets_sg_8"):
        assert (import_vectors(path, TEXTS).embed_words(WORDS) == lexicon.embed_words(WORDS)).all()


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("صباح الخير أخي", ["صباح الخير", "اخي"]),
        ("يا غَبِي", ["ياغبي"]),
        ("البيت و السوق", ["البيت", "والسوق"]),
        ("و البيت", ["البيت"]),
        ("سوريين مجهولين", ["سورين"]),
    ],
)
def test_a_text_is_cleaned_as_aravecs_were_and_takes_the_longest_phrase(lexicon, text, entries):
    actual_vectors = lexicon.embed_texts([normalise(text)]).stack_rows(np.array([0]))[0]
    assert actual_vectors.any(axis=1).all()
    assert (actual_vectors == lexicon.embed_words(entries)).all()


def test_a_text_with_no_known_word_has_a_vector_of_zeros(lexicon):
    assert lexicon.embed_texts(["", "مجهول"]).mean_vectors.tolist() == [[0] * 8] * 2


def test_a_rare_entry_is_kept_only_if_the_texts_use_it(monkeypatch):
    monkeypatch.setattr(vector_files, "FREQUENT_ENTRY_COUNT", 2)
    retained_vectors = import_vectors(ARAVEC_ARCHIVE, ["صباح الخير"]).embed_words(
        ["صباح الخير", "غبي"]
    )
    assert retained_vectors.any(axis=1).tolist() == [True, False]


def test_nothing_that_a_model_file_names_is_run(tmp_path):
    class FileCreatingPayload:
        def __reduce__(self):
            return Path.touch, (tmp_path / "made",)

    (tmp_path / "odd.mdl").write_bytes(pickle.dumps(FileCreatingPayload()))
    with pytest.raises(GhirbalError, match="cannot be read as word vectors"):
        import_vectors(tmp_path / "odd.mdl", TEXTS)
    assert not (tmp_path / "made").exists()


def test_a_model_without_its_table_names_the_missing_file(unzipped_model_path):
    unzipped_model_path.with_name(f"{unzipped_model_path.name}.wv.vectors.npy").unlink()
    with pytest.raises(GhirbalError, match=r"wv\.vectors\.npy is missing"):
        import_vectors(unzipped_model_path, TEXTS)


def test_vectors_for_another_language_are_refused():
    with pytest.raises(GhirbalError, match="another language"):
        import_vectors(ARAVEC_ARCHIVE, ["good morning"])
