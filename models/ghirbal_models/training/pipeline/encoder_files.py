"""Locating, loading and validating a pretrained encoder."""

from collections.abc import Sequence
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from tokenizers import Tokenizer
from transformers import (
    AutoModel,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    logging,
)

from ghirbal_models.training.pipeline.config import ENCODER_PRESETS, EncoderConfig
from ghirbal_models.training.pipeline.export_check import sample_evenly
from ghirbal_models.training.transformer import MAX_TOKENS, PretrainedEncoder
from ghirbal_resources.messages import GhirbalError

_CONFIG_PATTERNS = ["*.json", "*.txt", "*.model"]
# Many repositories hold the same weights in several formats, and one is enough.
_WEIGHT_PATTERNS = ("model*.safetensors", "pytorch_model*.bin")
_MAX_UNKNOWN_TOKEN_FRACTION = 0.5


def find_encoder(config: EncoderConfig) -> Path:
    """Return the local directory of `config`, downloading it first if `source` is a name or
    hub id.
    """
    if config.directory:
        return config.directory
    hub_id = config.public_name
    try:
        for weight_pattern in _WEIGHT_PATTERNS:
            directory = Path(
                snapshot_download(hub_id, allow_patterns=[*_CONFIG_PATTERNS, weight_pattern])
            )
            if any(directory.glob(weight_pattern)):
                break
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise GhirbalError(
            "“{name}” is neither a folder nor a model that the hub offers. Give a folder that "
            "holds the model's files, a hub id, or one of: {names}.",
            name=hub_id,
            names=", ".join(ENCODER_PRESETS),
        ) from error
    # huggingface_hub propagates the exceptions of its HTTP library.
    except Exception as error:
        raise GhirbalError(
            "{name} cannot be fetched from the Hugging Face hub. On a machine that is online, run "
            "“hf download {name} --local-dir {directory}”, copy that folder here and give "
            "--encoder {directory}. Or build without an encoder: --encoder none.",
            name=hub_id,
            directory=Path(hub_id).name,  # `_get_token_limit` recognises a preset by this name
        ) from error
    return directory


def load_encoder(directory: Path, config: EncoderConfig, texts: Sequence[str]) -> PretrainedEncoder:
    """Load the encoder without executing code from `directory`; .bin files load as weights only."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    model_class = AutoModelForSequenceClassification if config.is_classifier else AutoModel
    try:
        model, loading_info = model_class.from_pretrained(
            directory, dtype=torch.float32, output_loading_info=True, trust_remote_code=False
        )
        tokenizer = AutoTokenizer.from_pretrained(directory, trust_remote_code=False)
        pretrained = PretrainedEncoder(model, tokenizer.backend_tokenizer)
        pretrained.tokenizer.no_padding()
        pretrained.tokenizer.enable_truncation(_get_token_limit(config, model, tokenizer))
        with torch.no_grad():
            model(input_ids=torch.tensor([pretrained.tokenizer.encode("a " * MAX_TOKENS).ids]))
    # Each file format raises different exception types.
    except Exception as error:
        raise GhirbalError(
            "{path} cannot be used as an encoder. It needs config.json, weights and a vocabulary. "
            "The cause: {reason}",
            path=directory,
            reason=str(error).strip().partition("\n")[0],
        ) from error
    _validate_weights(directory, config, loading_info["missing_keys"])
    _validate_vocabulary(directory, pretrained.tokenizer, tokenizer.unk_token_id, texts)
    return pretrained


def _get_token_limit(
    config: EncoderConfig, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase
) -> int:
    """Return the lowest of `MAX_TOKENS` and the limits that the encoder's files or preset state."""
    name = Path(config.public_name).name
    limits = [
        MAX_TOKENS,
        tokenizer.model_max_length,
        getattr(model.config, "max_position_embeddings", None),
        *(
            preset.max_tokens
            for preset in ENCODER_PRESETS.values()
            if Path(preset.hub_id).name == name
        ),
    ]
    return min(limit for limit in limits if limit)


def _validate_weights(directory: Path, config: EncoderConfig, missing_keys: Sequence[str]) -> None:
    """Reject `missing_keys`, which transformers would otherwise initialise randomly."""
    if missing_keys and config.is_classifier:
        raise GhirbalError(
            "{path} is not a fine-tuned classifier. To fine-tune it, give it as --encoder.",
            path=directory,
        )
    if required_keys := sorted(name for name in missing_keys if not name.startswith("pooler.")):
        raise GhirbalError(
            "The weights in {path} do not fit its config.json: {name} is missing.",
            path=directory,
            name=required_keys[0],
        )


def _validate_vocabulary(
    directory: Path, tokenizer: Tokenizer, unknown_token_id: int | None, texts: Sequence[str]
) -> None:
    sample = sample_evenly(texts)
    encodings = tokenizer.encode_batch(sample, add_special_tokens=False)
    tokens = [token for encoding in encodings for token in encoding.ids]
    if sum(token == unknown_token_id for token in tokens) >= _MAX_UNKNOWN_TOKEN_FRACTION * len(
        tokens
    ):
        raise GhirbalError(
            "The encoder in {path} cannot read these texts. "
            "Its vocabulary is missing, or is for another script.",
            path=directory,
        )
