"""Calibration of the trained members, and writing of the pack."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.torch import load_file
from tokenizers import Tokenizer
from transformers import AutoModel

from ghirbal_models.members.ensemble_members import TOKENIZER_FILE
from ghirbal_models.normalise import normalise
from ghirbal_models.task import ABUSE, HATE, Task
from ghirbal_models.text.word_segmentation import SEGMENTER_FILE, WordSegmenter
from ghirbal_models.training.assembly import PackSpec, assemble_pack
from ghirbal_models.training.examples import LabelledCorpus, TrainingExamples
from ghirbal_models.training.member import TrainedMember
from ghirbal_models.training.quantisation import WeightPrecision
from ghirbal_models.training.signal_fitting import SignalSpec
from ghirbal_models.training.transformer import EncoderNetwork, PretrainedEncoder
from ghirbal_models.utils.scores import SIGNALS, RiskThresholds
from starter_recipe.encoder import HELD_OUT_LOGITS_FILE, STUDENT_FILE
from starter_recipe.rows import iter_labelled_rows
from starter_recipe.table import OUTPUTS, RecipeRow

# Corpora that draw the line elsewhere have tasks of their own, which the pack does not serve.
_OFFENCE = Task("offence", ABUSE.labels, ABUSE.flagged)
_SIGNAL_TASK = Task("signal", ("absent", "present"), ("present",))
_CORPUS_TASKS = {
    "lhs": HATE,
    "l-hsab": ABUSE,
    "osact4": _OFFENCE,
    "osact5": _OFFENCE,
    "mpold": _OFFENCE,
}
# The synthetic sources oversample abuse, so their harmless rows have a weight of their own.
_HARMLESS_ARABIZI, _HARMLESS_WRITTEN = "harmless arabizi copy", "harmless written"
_AUXILIARY_WEIGHTS = {
    "hate": {
        "l-hsab": 0.1,
        "osact4": 0.1,
        _HARMLESS_WRITTEN: 0.02,
        "arabizi copy": 0.015,
        _HARMLESS_ARABIZI: 0.08,
    },
    "abuse": {
        "osact4": 0.3,
        "mpold": 0.1,
        "osact5": 0.03,
        _HARMLESS_WRITTEN: 0.02,
        "arabizi copy": 0.015,
        _HARMLESS_ARABIZI: 0.08,
    },
}
_SHARED_WEIGHTS = {
    "l-hsab": 1,
    "osact4": 1,
    "mpold": 1,
    "arabizi copy": 0.07,
    _HARMLESS_ARABIZI: 0.7,
}
_SIGNAL_SOURCE_WEIGHTS = {
    "insult": _SHARED_WEIGHTS
    | {"lhs": 0.3, "osact5": 0.3, "written": 0.2, _HARMLESS_WRITTEN: 0.2, _HARMLESS_ARABIZI: 0.35},
    "hate": _SHARED_WEIGHTS
    | {"lhs": 0.5, "osact5": 1, "sectarian": 5, "written": 0.12, _HARMLESS_WRITTEN: 0.5},
    # The corpora of insults weigh more here, so that a direct insult does not pass for a threat.
    "threat": _SHARED_WEIGHTS
    | {"l-hsab": 5, "osact4": 2, "mpold": 2}
    | {"lhs": 0.5, "osact5": 1, "dangerous": 5, "written": 0.3, _HARMLESS_WRITTEN: 0.3},
}


def _create_signal_spec(
    signal: str, thresholds: RiskThresholds, encoder_threshold: float, abuse_label: str
) -> SignalSpec:
    weights = {
        f"{signal}/{name}": weight for name, weight in _SIGNAL_SOURCE_WEIGHTS[signal].items()
    }
    return SignalSpec(
        weights, thresholds, encoder_threshold, {"hate": "hate", "abuse": abuse_label}
    )


# The thresholds keep the review queues small on the pool and on held-out harmless sentences.
_SIGNAL_SPECS = (
    _create_signal_spec("insult", RiskThresholds(0.35, 0.48, 0.999), 0.15, "abusive"),
    _create_signal_spec("hate", RiskThresholds(0.12, 0.5, 0.9), 0.05, "hate"),
    _create_signal_spec("threat", RiskThresholds(0.18, 0.5, 0.8), 0.04, "abusive"),
)
_CREDITS = (
    "LHS: AbdelHamid, Jafar and Rahal 2022",
    "L-HSAB: Mulki, Haddad, Bechikh Ali and Alshabani 2019",
    "OSACT4 and OSACT5: their organisers, 2020 and 2022",
    "MPOLD: Chowdhury et al. 2020 (Apache-2.0)",
    "MLMA: Ousidhoum et al. 2019 (MIT)",
    "Offensive YouTube comments: Alakrot, Murray and Nikolov 2018",
    "Dangerous speech: Alshehri, Nagoudi and Abdul-Mageed 2020",
    "Sectarian hate: Aref et al. 2020",
    "Dynamically generated hate: Vidgen et al. 2021",
    "ATAR: Talafha, Abu Ammar and Al-Ayyoub 2021",
    "ATSAD: Abu Kwaik et al. 2020 (Apache-2.0)",
    "Shami corpus, 2018 (Apache-2.0), and further Levantine text: Abu Kwaik et al.",
    "Tweets found by abusive keywords: Alrasheed",
    "ArSentD-LEV",
    "ArSarcasm-v2: Abu Farha, Zaghouani and Magdy 2021 (MIT)",
    "Arabic Online Commentary, as split by Elaraby and Abdul-Mageed 2018",
    "Encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 (Apache-2.0)",
)


def export_encoder(work_directory: Path) -> TrainedMember:
    """Return the trained student as a member, on the code path of any other pack's encoder."""
    backbone = AutoModel.from_pretrained(work_directory / "student_init", add_pooling_layer=False)
    tokenizer = Tokenizer.from_file(str(work_directory / TOKENIZER_FILE))
    network = EncoderNetwork(PretrainedEncoder(backbone, tokenizer), len(OUTPUTS))
    network.load_state_dict(
        {
            key.replace("body.", "backbone.", 1)
            if key.startswith("body.")
            else f"head.{key}": value
            for key, value in load_file(work_directory / STUDENT_FILE).items()
        }
    )
    held_out_logits = np.load(work_directory / HELD_OUT_LOGITS_FILE)
    files = network.export_files(WeightPrecision.INT8)
    return TrainedMember("encoder", files, held_out_logits, network.head.export_weights())


def write_starter(
    path: Path,
    rows: Sequence[RecipeRow],
    members: Sequence[TrainedMember],
    shared_files: Mapping[str, bytes],
) -> None:
    """Calibrate `members`, whose held-out logits are indexed like `rows`, and write the pack."""
    indices = [i for i, row in enumerate(rows) if row.split == "train" and row.source != "dynahate"]
    train_rows = [
        replace(row, source=f"harmless {row.source}")
        if row.source in ("arabizi copy", "written") and not row.is_positive
        else row
        for row in (rows[index] for index in indices)
    ]
    examples = TrainingExamples(
        [row.text for row in train_rows],
        OUTPUTS,
        np.full((len(indices), len(OUTPUTS)), np.nan),
        np.ones(len(indices)),
        np.array([row.fold for row in train_rows]),
    )
    spec = PackSpec(
        "Starter",
        (HATE, ABUSE),
        _build_corpora(train_rows),
        _CREDITS,
        _AUXILIARY_WEIGHTS,
        _list_unsegmented_texts(rows, WordSegmenter(shared_files[SEGMENTER_FILE])),
        _SIGNAL_SPECS,
        extra_scripts=("Latin",),
    )
    members = [replace(m, held_out_logits=m.held_out_logits[indices]) for m in members]
    assemble_pack(path, spec, examples, members, shared_files)


def _build_corpora(rows: Sequence[RecipeRow]) -> list[LabelledCorpus]:
    """Return a corpus for each source that calibrates a task, and one for each SIGNAL/SOURCE in
    use.
    """
    corpora = []
    for source, task in _CORPUS_TASKS.items():
        source_rows = [row for row in rows if row.source == source]
        outputs = ("lhs",) if task is HATE else ("insult", "hate")
        labels = [sum(row.targets[output][0] for output in outputs) for row in source_rows]
        texts = [row.text for row in source_rows]
        corpora.append(LabelledCorpus(source, task, texts, np.array(labels, dtype=int)))
    # Written hatred reaches a task through the signals; in its head it would penalise group names.
    for source in (_HARMLESS_WRITTEN, "arabizi copy", _HARMLESS_ARABIZI):
        source_rows = [row for row in rows if row.source == source]
        labels = [2 if row.targets.get("hate", (0,))[0] else row.is_positive for row in source_rows]
        texts = [row.text for row in source_rows]
        corpora.append(
            LabelledCorpus(source, _OFFENCE, texts, np.array(labels, dtype=int), origins=texts)
        )
    for signal, spec in zip(SIGNALS, _SIGNAL_SPECS, strict=True):
        for name in spec.corpus_weights:
            source_rows = [
                r for r in rows if f"{signal}/{r.source}" == name and signal in r.targets
            ]
            labels = [row.targets[signal][0] for row in source_rows]
            texts = [row.text for row in source_rows]
            corpora.append(LabelledCorpus(name, _SIGNAL_TASK, texts, np.array(labels, dtype=int)))
    return corpora


def _list_unsegmented_texts(rows: Sequence[RecipeRow], segmenter: WordSegmenter) -> list[str]:
    """Return the normalised training texts, by which a pack recognises what it has seen."""
    train_texts = {row.text for row in rows if row.split == "train"}
    texts = (normalise(row.text) for row in iter_labelled_rows() if row.split == "train")
    return [text for text in texts if segmenter.segment_text(text) in train_texts]
