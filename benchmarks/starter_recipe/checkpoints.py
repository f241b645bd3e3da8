"""Pretrained checkpoints, pruned to the vocabulary that the table uses."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from ghirbal_models.members.ensemble_members import TOKENIZER_FILE
from ghirbal_models.normalise import fold_characters
from starter_recipe.token_table import MAX_TOKENS, PAD_ID

# Both models have XLM-R's vocabulary.
TEACHER_ID = "FacebookAI/xlm-roberta-large"
STUDENT_ID = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_SPECIAL_TOKENS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]

# The (original token id, log probability) of each piece that folds to one pruned piece.
Variants = Sequence[tuple[int, float]]


def write_checkpoints(directory: Path, texts: Sequence[str], hub_ids: Mapping[str, str]) -> None:
    """Write a tokenizer for `texts`, and a pruned checkpoint for each name in `hub_ids`."""
    variants = _prune_vocabulary(texts)
    _create_tokenizer(variants).save(str(directory / TOKENIZER_FILE))
    for name, hub_id in hub_ids.items():
        config = json.loads(Path(hf_hub_download(hub_id, "config.json")).read_text("utf-8"))
        state = {
            key: _merge_rows(value, variants) if len(value) == config["vocab_size"] else value
            for key, value in load_file(hf_hub_download(hub_id, "model.safetensors")).items()
            if not re.search("pooler|position_ids|decoder", key)
        }
        (directory / name).mkdir(exist_ok=True)
        config |= {"vocab_size": len(variants), "pad_token_id": PAD_ID}
        (directory / name / "config.json").write_text(json.dumps(config), "utf-8")
        save_file(state, directory / name / "model.safetensors", {"format": "pt"})


def _prune_vocabulary(texts: Sequence[str]) -> dict[str, Variants]:
    """Fold the pieces as `normalise` folds text, and keep those that `texts` use."""
    original = json.loads(Path(hf_hub_download(TEACHER_ID, "tokenizer.json")).read_text("utf-8"))
    variants = defaultdict(list, {token: [] for token in _SPECIAL_TOKENS})
    for token_id, (piece, score) in enumerate(original["model"]["vocab"]):
        folded_piece = piece if piece in _SPECIAL_TOKENS else fold_characters(piece)
        if folded_piece and " " not in folded_piece:
            variants[folded_piece].append((token_id, score))
    model, piece_counts = _create_tokenizer(variants).model, Counter()
    for word, count in Counter(word for text in texts for word in text.split()).items():
        for token in model.tokenize(f"▁{word}"):
            piece_counts[token.id] += count
    return {
        piece: variants[piece]
        for index, piece in enumerate(variants)
        if piece in _SPECIAL_TOKENS
        or piece_counts[index] >= (12 if re.search("[a-z].|.[a-z]", piece) else 2)
    }


def _create_tokenizer(variants: Mapping[str, Variants]) -> Tokenizer:
    vocabulary = [
        (piece, float(np.logaddexp.reduce([score for _, score in piece_variants])))
        for piece, piece_variants in variants.items()
    ]
    tokenizer = Tokenizer(models.Unigram(vocabulary, unk_id=_SPECIAL_TOKENS.index("<unk>")))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def _merge_rows(table: torch.Tensor, variants: Mapping[str, Variants]) -> torch.Tensor:
    """Give each piece the frequency-weighted mean of the rows that fold to it."""
    rows = []
    for piece_variants in variants.values():
        token_ids, scores = zip(*piece_variants, strict=True)
        rows.append(torch.tensor(scores).softmax(0) @ table[list(token_ids)].float())
    return torch.stack(rows)
