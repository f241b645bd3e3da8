import json
import shutil

import pytest

from support.tweets import TEXTS


@pytest.mark.parametrize(
    ("name", "tokenizer_settings", "expected"),
    [
        ("any-bert", {}, 128),
        ("any-bert", {"model_max_length": 48}, 48),
        ("bert-base-arabertv02-twitter", {"model_max_length": 512}, 64),
    ],
)
def test_an_encoder_reads_no_more_than_its_own_token_limit(
    tiny_bert, tmp_path, name, tokenizer_settings, expected
):
    from ghirbal_models.normalise import normalise
    from ghirbal_models.training.pipeline.config import EncoderConfig
    from ghirbal_models.training.pipeline.encoder_files import load_encoder

    directory = shutil.copytree(tiny_bert, tmp_path / name)
    (directory / "tokenizer_config.json").write_text(json.dumps(tokenizer_settings))
    texts = [normalise(text) for text in TEXTS[:60]]
    encoder = load_encoder(directory, EncoderConfig(str(directory)), texts)
    assert len(encoder.tokenizer.encode(" ".join(texts))) == expected
