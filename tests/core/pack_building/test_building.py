import itertools
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from ghirbal_core.domain.rows import InputRow
from ghirbal_core.pack_building.build_runner import build_pack, get_checkpoint_directory
from ghirbal_core.pack_building.comparison import compare_with_default_pack
from ghirbal_core.pack_building.training_data import build_training_data
from ghirbal_models.task import HATE
from ghirbal_models.training.pipeline.config import EncoderConfig, TrainingConfig
from ghirbal_models.utils.progress import JobCancelledError

pytestmark = pytest.mark.usefixtures("train_extra")

ARAVEC_ARCHIVE = Path(__file__).parents[2] / "cases" / "gensim-3" / "full_grams_sg_8_twitter.zip"
FAST_BUILD_OPTIONS = ("--members", "lexical", "--rounds", 1)
TINY_SCHEDULE_OPTIONS = ("--epochs", 8, "--rate", 0.01)
NO_TRAIN_EXTRA_SCRIPT = """
import sys
class Absent:
    def find_spec(name, *_):
        if name in "torch transformers onnx xgboost catboost pandas".split():
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent)
from ghirbal.cli.app import run_cli
run_cli()
"""


@pytest.fixture
def pack_path(tmp_path):
    return tmp_path / "our.pack"


@pytest.fixture
def run_build(run_cli, training_file, pack_path):
    def run_command(*options, source=training_file, expect_error=False):
        return run_cli(
            "pack", "build", source, "-o", pack_path, *options, expect_error=expect_error
        )

    return run_command


def test_a_pack_with_an_encoder_and_aravec_runs_without_the_train_extra(
    run_build, tiny_bert, pack_path, held_out_file
):
    options = ("--encoder", tiny_bert, "--vectors", ARAVEC_ARCHIVE, "--augment", "swap,edit,smote")
    build_result = run_build(
        *options, *TINY_SCHEDULE_OPTIONS, "--rounds", 1, "--credit", "Our team"
    )
    assert build_result["members"] == ["lexical", "vote", "bilstm", "encoder"]
    assert build_result["credits"] == [
        "Our team",
        "Encoder: tiny-bert",
        f"Word vectors: {ARAVEC_ARCHIVE.name}",
    ]
    assert build_result["build"]["made_up"] > 0
    assert (
        build_result["figures"]["hate"]["rows"] == 18
    )  # a fifth of the real rows, and no augmented one
    encoder = build_result["build"]["members"]["encoder"]
    assert (encoder["weights"], encoder["export_agreement"]) == ("int8", 1)
    assert list(pack_path.parent.iterdir()) == [pack_path]

    command = [
        sys.executable,
        "-c",
        NO_TRAIN_EXTRA_SCRIPT,
        "evaluate",
        held_out_file,
        "--pack",
        pack_path,
        "--json",
    ]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert result["macro_f1"] > 0.9
    assert result["members"]["encoder"]["roc_auc"] > 0.9


def test_a_pack_is_built_for_a_projects_own_labels_in_another_script(
    run_build, run_cli, labelled_pairs, write_rows, pack_path, tmp_path
):
    cyrillic = {code: 0x430 + code % 32 for code in range(0x621, 0x64B)}
    custom_pairs = [
        (text.translate(cyrillic), "calm" if label == "normal" else "AB"["حمار" in text])
        for text, label in labelled_pairs
    ]
    project = tmp_path / "own.ghirbal"
    run_cli("import", project, write_rows(custom_pairs[:150]), "--labels", "calm,A,B")
    build_result = run_build(
        "--encoder", "none", "--members", "lexical,bilstm", "--rounds", 2, source=project
    )
    assert (build_result["tasks"]["custom"]["script"], build_result["build"]["vectors"]) == (
        "Cyrillic",
        "own",
    )
    run_cli("pack", "use", project, pack_path)
    result = run_cli("evaluate", write_rows(custom_pairs), "--project", project)
    assert (result["rows"], result["left_out"]["seen_by_pack"]) == (150, 150)
    assert result["macro_f1"] > 0.9


def test_a_pretrained_classifier_keeps_its_weights_and_its_training_texts_count_as_seen(
    run_build, run_cli, tiny_bert, labelled_pairs, write_rows, pack_path, tmp_path, monkeypatch
):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    from ghirbal_models.training.pipeline import trainer

    directory = tmp_path / "classifier"
    model = AutoModelForSequenceClassification.from_pretrained(tiny_bert, num_labels=4)
    model.save_pretrained(directory)
    AutoTokenizer.from_pretrained(tiny_bert).save_pretrained(directory)
    monkeypatch.delattr(trainer, "fine_tune_encoder")
    seen_file = write_rows(labelled_pairs[80:120])
    build_result = run_build(
        "--classifier", directory, "--trained-on", seen_file, "--no-quantise", *FAST_BUILD_OPTIONS
    )
    assert build_result["left_out"] == {"seen_by_classifier": 10}
    assert build_result["build"]["members"]["encoder"]["weights"] == "float32"
    result = run_cli("evaluate", write_rows(labelled_pairs), "--pack", pack_path)
    assert result["left_out"]["seen_by_pack"] == 120
    assert result["members"]["encoder"]["roc_auc"] > 0.9


@pytest.mark.parametrize("expected_precision", ["calibrated int8", "int8 in blocks", "float32"])
def test_an_encoder_that_int8_would_degrade_is_kept_at_higher_precision(
    run_build, tiny_bert, monkeypatch, expected_precision
):
    import onnx

    from ghirbal_models.training import transformer
    from ghirbal_models.training.quantisation import quantise_graph

    def quantise_lossily(graph, precision, sample_inputs):
        if precision == expected_precision:
            return quantise_graph(graph, precision, sample_inputs)
        model = onnx.load_from_string(graph)
        for weights in model.graph.initializer:
            weights.raw_data = bytes(len(weights.raw_data))
        return model.SerializeToString()

    monkeypatch.setattr(transformer, "quantise_graph", quantise_lossily)
    build_result = run_build("--encoder", tiny_bert, *TINY_SCHEDULE_OPTIONS, *FAST_BUILD_OPTIONS)
    encoder = build_result["build"]["members"]["encoder"]
    assert (encoder["weights"], encoder["export_agreement"]) == (expected_precision, 1)


@pytest.mark.parametrize(
    ("cause", "rows_later", "first_step"),
    [(JobCancelledError, 90, 3), (KeyboardInterrupt, 90, 5), (KeyboardInterrupt, 91, 0)],
)
def test_a_stopped_build_resumes_unless_its_rows_have_changed(
    tiny_bert, labelled_pairs, pack_path, monkeypatch, cause, rows_later, first_step
):
    from ghirbal_models.training.pipeline import fine_tuning

    # By this clock the weights are due to be saved before every fourth step.
    clock = itertools.count(step=fine_tuning.CHECKPOINT_INTERVAL_SECONDS / 4)
    monkeypatch.setattr(fine_tuning, "monotonic", clock.__next__)
    config = TrainingConfig(
        EncoderConfig(str(tiny_bert), epochs=2), members=("lexical",), fold_count=1
    )
    last_round, steps = "Fine-tuning the encoder, round 2 of 2", []

    def run_pack_build(count, report):
        training_data = build_training_data(
            HATE, [InputRow(text, label=label) for text, label in labelled_pairs[:count]]
        )
        return build_pack(training_data, config, pack_path, progress=report)

    def interrupt_build(done, total, stage):
        if (str(stage), done) == (last_round, 5):
            raise cause

    with pytest.raises(cause):
        run_pack_build(90, interrupt_build)
    assert list(pack_path.parent.iterdir()) == [get_checkpoint_directory(pack_path)]
    run_pack_build(rows_later, lambda done, total, stage: steps.append((str(stage), done)))
    assert (steps[0][0] == last_round) == bool(first_step)
    assert next(done for stage, done in steps if stage == last_round) == first_step
    assert list(pack_path.parent.iterdir()) == [pack_path]


@pytest.mark.parametrize(
    ("options", "hub_id"),
    [((), "lanwuwei/GigaBERT-v4"), (("--encoder", "MARBERT"), "UBC-NLP/MARBERTv2")],
)
def test_an_unreachable_hub_gets_a_message_that_says_how_to_use_a_directory(
    run_build, pack_path, monkeypatch, options, hub_id
):
    def raise_connection_error(*arguments, **keywords):
        raise ConnectionError

    monkeypatch.setattr(
        "ghirbal_models.training.pipeline.encoder_files.snapshot_download", raise_connection_error
    )
    error = run_build(*options, expect_error=True)
    assert hub_id in error
    assert re.search(r"--local-dir ([\w-]+)”.* --encoder \1\.", error)
    assert not list(pack_path.parent.iterdir())


@pytest.mark.parametrize("missing", ["config.json", "pytorch_model.bin", "vocab.txt"])
def test_an_encoder_with_a_file_missing_is_refused(run_build, tiny_bert, tmp_path, missing):
    directory = shutil.copytree(
        tiny_bert, tmp_path / "part", ignore=shutil.ignore_patterns(missing)
    )
    assert "vocabulary" in run_build("--encoder", directory, expect_error=True)


def test_weights_are_never_randomly_initialised_for_an_encoder_or_a_classifier(
    run_build, tiny_bert, tmp_path
):
    assert "not a fine-tuned classifier" in run_build("--classifier", tiny_bert, expect_error=True)
    config = shutil.copytree(tiny_bert, tmp_path / "deeper") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 2}))
    assert "do not fit" in run_build("--encoder", config.parent, expect_error=True)


def test_a_pack_that_the_starter_beats_is_reported_as_weaker(labelled_pairs, pack_path):
    # Shuffled labels teach the pack nothing, while the starter knows the insults.
    labels = Random(0).sample([label for _, label in labelled_pairs[:90]], 90)
    noise_data = build_training_data(
        HATE,
        [InputRow(text, label=labels[row]) for row, (text, _) in enumerate(labelled_pairs[:90])],
    )
    noise_pack = build_pack(noise_data, TrainingConfig(None, members=("lexical",)), pack_path)
    real_data = build_training_data(
        HATE, [InputRow(text, label=label) for text, label in labelled_pairs[:90]]
    )
    assert "ranks better than the new one" in str(
        compare_with_default_pack(noise_pack, real_data.corpus)
    )
    trained_pack = build_pack(real_data, TrainingConfig(None, members=("lexical",)), pack_path)
    assert compare_with_default_pack(trained_pack, real_data.corpus) is None


def test_too_few_texts_of_a_label_are_refused_before_any_training(
    run_build, labelled_pairs, write_rows
):
    assert "“hate” has 7" in run_build(source=write_rows(labelled_pairs[:21]), expect_error=True)


def test_a_file_that_is_not_a_pack_is_never_replaced(run_build, pack_path):
    pack_path.write_text("notes")
    assert "is not a pack" in run_build("--encoder", "none", expect_error=True)
    assert pack_path.read_text() == "notes"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--members", "forest"), "lexical, vote, bilstm"),
        (("--augment", "more"), "swap, edit and smote"),
        (("--augment", "smote", "--members", "lexical"), "SMOTE"),
        (("--vectors", "absent.zip"), "absent.zip"),
        (("--encoder", "./absent/folder"), "neither a folder"),
        (("--encoder", "a", "--classifier", "b"), "not both"),
    ],
)
def test_a_bad_option_is_named(run_build, options, cause):
    assert cause in run_build(*options, expect_error=True)


def test_an_unreachable_encoder_is_reported_before_any_training(run_build, monkeypatch, tmp_path):
    from huggingface_hub import constants

    from ghirbal_models.training.pipeline import build

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    for name in ("augment_by_editing", "prepare_vector_files", "MemberTrainer"):
        monkeypatch.setattr(build, name, lambda *_, name=name: pytest.fail(f"{name} was called"))
    error = run_build("--encoder", "arabert", "--augment", "edit", expect_error=True)
    assert "--local-dir bert-base-arabertv02-twitter" in error
