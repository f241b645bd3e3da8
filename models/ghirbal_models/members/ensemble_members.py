"""Loading of a pack's members, and the column order of their features."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ghirbal_models.features.topic_model import TOPIC_MODEL_FILE, TopicModel
from ghirbal_models.members.bilstm import BiLstmMember
from ghirbal_models.members.encoder import EncoderMember
from ghirbal_models.members.lexical import LexicalMember
from ghirbal_models.members.lexicon import LexiconVectors
from ghirbal_models.members.subword_vectors import SubwordVectors
from ghirbal_models.members.voting import VotingMember
from ghirbal_models.members.word_list import WordListMember
from ghirbal_models.pack_format.manifest import ENCODER_FILE
from ghirbal_models.text.word_segmentation import SEGMENTER_FILE, WordSegmenter
from ghirbal_models.utils.arrays import load_arrays
from ghirbal_models.utils.scores import FloatArray

MEMBER_FILES = {
    "lexical": "lexical.npz",
    "word list": "word-list.npz",
    "vote": "vote.onnx",
    "bilstm": "bilstm.onnx",
    "encoder": ENCODER_FILE,
}
VECTORS_FILE = "vectors.npz"
LEXICON_FILE = "lexicon.npz"
TOKENIZER_FILE = "tokenizer.json"

WordEmbeddings = SubwordVectors | LexiconVectors


def load_vectors(files: Mapping[str, bytes]) -> WordEmbeddings | None:
    if LEXICON_FILE in files:
        return LexiconVectors.from_bytes(files[LEXICON_FILE])
    return SubwordVectors.from_bytes(files[VECTORS_FILE]) if VECTORS_FILE in files else None


class EnsembleMembers:
    """Every member is optional. Each method requires at least one text."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        models = {member: files[name] for member, name in MEMBER_FILES.items() if name in files}
        self._segmenter = WordSegmenter(files[SEGMENTER_FILE]) if SEGMENTER_FILE in files else None
        self.lexical = None
        if "lexical" in models:
            self.lexical = LexicalMember.from_arrays(load_arrays(models["lexical"]))
        self._text_members: list[LexicalMember | WordListMember] = (
            [self.lexical] if self.lexical else []
        )
        if "word list" in models:
            self._text_members.append(WordListMember.from_bytes(models["word list"]))
        self.vectors = load_vectors(files)
        self._embedding_members: list[VotingMember | BiLstmMember] = []
        if "vote" in models:
            self._embedding_members.append(VotingMember(models["vote"]))
        if "bilstm" in models:
            self._embedding_members.append(BiLstmMember(models["bilstm"]))
        self._topic_model = (
            TopicModel.from_bytes(files[TOPIC_MODEL_FILE]) if TOPIC_MODEL_FILE in files else None
        )
        self._encoder = None
        if "encoder" in models:
            self._encoder = EncoderMember(models["encoder"], files[TOKENIZER_FILE])

    @property
    def embedding_dimension(self) -> int:
        return self.vectors.dimension if self.vectors else 0

    def compute_fast_blocks(self, texts: Sequence[str]) -> list[FloatArray]:
        """Return the mean word vectors, then each fast member's features in
        `MEMBER_FILES` order.
        """
        texts = self.segment_texts(texts)
        text_blocks = [member.compute_features(texts) for member in self._text_members]
        if not self.vectors:
            return text_blocks
        sentences = self.vectors.embed_texts(texts)
        if self._topic_model:
            sentences = replace(
                sentences, extra_features=self._topic_model.compute_similarities(texts)
            )
        return [
            sentences.mean_vectors,
            *text_blocks,
            *(member.compute_features(sentences) for member in self._embedding_members),
        ]

    def compute_draft_inputs(self, texts: Sequence[str]) -> FloatArray:
        """Return the logits of the members that need no word vectors, without segmentation."""
        return np.hstack([member.compute_features(texts) for member in self._text_members])

    def compute_encoder_blocks(self, texts: Sequence[str]) -> list[FloatArray]:
        return [self._encoder.compute_features(self.segment_texts(texts))] if self._encoder else []

    def segment_texts(self, texts: Sequence[str]) -> Sequence[str]:
        return [self._segmenter.segment_text(text) for text in texts] if self._segmenter else texts
