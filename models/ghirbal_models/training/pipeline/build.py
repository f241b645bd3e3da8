"""Building a pack from labelled texts and a training configuration."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from ghirbal_models.heads.dialect_classifier import DIALECT_FILE
from ghirbal_models.members.ensemble_members import LEXICON_FILE, VECTORS_FILE, load_vectors
from ghirbal_models.pack_format.manifest import compute_checksum, read_manifest, read_pack
from ghirbal_models.training.assembly import PackSpec, assemble_pack
from ghirbal_models.training.examples import (
    FOLD_COUNT,
    LabelledCorpus,
    TrainingExamples,
    merge_corpora,
)
from ghirbal_models.training.network import DEVICE
from ghirbal_models.training.pipeline.augmentation import (
    GroupNameSwapper,
    augment_by_editing,
    augment_by_swapping,
)
from ghirbal_models.training.pipeline.build_record import (
    BUILD_RECORD_FILE,
    BuildRecord,
    MemberRecord,
)
from ghirbal_models.training.pipeline.checkpoints import CheckpointStore
from ghirbal_models.training.pipeline.config import (
    ENCODER_PRESETS,
    AugmentationMethod,
    TrainingConfig,
    VectorSource,
)
from ghirbal_models.training.pipeline.encoder_files import find_encoder, load_encoder
from ghirbal_models.training.pipeline.export_check import sample_evenly
from ghirbal_models.training.pipeline.trainer import MemberTrainer, MemberTrainingResult
from ghirbal_models.training.pipeline.vector_files import import_vectors
from ghirbal_models.training.subwords import train_vectors
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_resources import STARTER_PACK
from ghirbal_resources.messages import Message

# Thresholds and weights are stable once this many texts of the rarest label have been held out.
_TARGET_HELD_OUT_COUNT = 200
_MIN_EMBEDDING_TEXT_COUNT = 10_000


@dataclass(frozen=True)
class BuildRequest:
    """The inputs of a pack build. Texts are normalised."""

    name: str
    corpus: LabelledCorpus
    config: TrainingConfig
    unlabelled_texts: Sequence[str] = ()  # for word vectors and export checks
    extra_training_texts: Sequence[str] = ()  # of an already fine-tuned classifier
    credits: tuple[str, ...] = ()


def build_pack(
    request: BuildRequest,
    path: Path,
    checkpoint_directory: Path,
    progress: ProgressCallback = ignore_progress,
) -> None:
    """Write the pack to `path`. The caller deletes `checkpoint_directory` afterwards."""
    corpus, config = request.corpus, request.config
    encoder_directory = pretrained = None
    if config.encoder:
        encoder_directory = find_encoder(config.encoder)
        pretrained = load_encoder(encoder_directory, config.encoder, corpus.texts)
    # After the encoder's check, because augmentation by editing trains a model.
    corpora = [corpus, *_iter_augmented_corpora(corpus, config)]
    examples = merge_corpora(corpora)
    vector_source = config.vectors or get_default_vector_source(corpus)
    checkpoints = CheckpointStore(
        checkpoint_directory,
        _compute_build_hash(request, examples, [encoder_directory, vector_source]),
    )
    files = prepare_vector_files(
        vector_source, [*corpus.texts, *request.unlabelled_texts], checkpoints, progress
    )
    vectors = load_vectors(files)
    assert vectors is not None
    # A model is most confident on its training texts, so other texts test an export more strictly.
    check_texts = sample_evenly(
        request.unlabelled_texts
        if len(request.unlabelled_texts) >= _TARGET_HELD_OUT_COUNT
        else corpus.texts
    )
    trainer = MemberTrainer(
        config,
        examples,
        vectors,
        files,
        check_texts,
        _compute_fold_count(request),
        checkpoints,
        progress,
        corpus.task.form,
    )
    results = trainer.train_fast_members()
    if config.encoder and pretrained:
        results.append(trainer.train_encoder(pretrained, config.encoder))
    progress(0, 1, Message("Joining the members"))
    record = _create_build_record(request, vector_source, examples, results)
    credits = (*request.credits, *_iter_credits(record))
    spec = PackSpec(
        request.name,
        (corpus.task,),
        corpora,
        credits,
        extra_training_texts=request.extra_training_texts,
    )
    members = [result.member for result in results]
    assemble_pack(path, spec, examples, members, {**files, BUILD_RECORD_FILE: record.to_bytes()})


def _iter_augmented_corpora(
    corpus: LabelledCorpus, config: TrainingConfig
) -> Iterator[LabelledCorpus]:
    if AugmentationMethod.SWAP in config.augmentations:
        yield augment_by_swapping(corpus, GroupNameSwapper(config.group_names_path), config.seed)
    if AugmentationMethod.EDIT in config.augmentations:
        yield augment_by_editing(corpus, config.seed)


def get_default_vector_source(corpus: LabelledCorpus) -> VectorSource:
    starter_task = read_manifest(STARTER_PACK).tasks[0]
    matches_starter = (corpus.task.language, corpus.task.script) == (
        starter_task.language,
        starter_task.script,
    )
    return VectorSource.STARTER if matches_starter else VectorSource.OWN


def _compute_fold_count(request: BuildRequest) -> int:
    min_label_count = int(np.bincount(request.corpus.labels).min())
    return request.config.fold_count or min(
        FOLD_COUNT, -(-_TARGET_HELD_OUT_COUNT * FOLD_COUNT // min_label_count)
    )


def _compute_build_hash(
    request: BuildRequest, examples: TrainingExamples, sources: Sequence[object]
) -> str:
    """Return a hash of the texts, labels, configuration and the files in `sources`."""
    paths = [source for source in sources if isinstance(source, Path)]
    files = sorted(
        file for path in paths for file in (path.glob("[!.]*") if path.is_dir() else [path])
    )
    file_stats = [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    rows = examples.texts, examples.targets.tobytes(), request.unlabelled_texts
    hash_inputs = (
        request.config,
        request.corpus.task,
        rows,
        file_stats,
        read_manifest(STARTER_PACK).id,
    )
    return compute_checksum(ascii(hash_inputs).encode())[:16]


def prepare_vector_files(
    source: Path | VectorSource,
    texts: Sequence[str],
    checkpoints: CheckpointStore,
    progress: ProgressCallback,
) -> Mapping[str, bytes]:
    if isinstance(source, Path):
        return {
            LEXICON_FILE: checkpoints.run_step(
                LEXICON_FILE, lambda: import_vectors(source, texts, progress).to_bytes()
            )
        }
    if source is VectorSource.OWN:
        # Repeating a small corpus keeps rare words above `min_count` and adds training steps.
        repeated_texts = list(texts) * -(-_MIN_EMBEDDING_TEXT_COUNT // len(texts))
        return {
            VECTORS_FILE: checkpoints.run_step(
                VECTORS_FILE, lambda: train_vectors(repeated_texts, progress=progress).to_bytes()
            )
        }
    # The starter's dialect classifier uses the same vectors, so it is included.
    _, files = read_pack(STARTER_PACK)
    return {name: files[name] for name in (VECTORS_FILE, DIALECT_FILE) if name in files}


def _create_build_record(
    request: BuildRequest,
    vector_source: Path | VectorSource,
    examples: TrainingExamples,
    results: Sequence[MemberTrainingResult],
) -> BuildRecord:
    """Record only the base name of a file or directory, because its full path is private."""
    corpus, config = request.corpus, request.config
    rows = examples.find_rows(corpus.texts)

    def create_member_record(result: MemberTrainingResult) -> MemberRecord:
        logits = result.member.held_out_logits[rows, 0]
        pairs = corpus.is_flagged[np.isfinite(logits)], logits[np.isfinite(logits)]
        auc, ap = (round(score(*pairs), 4) for score in (roc_auc_score, average_precision_score))
        return MemberRecord(auc, ap, result.precision, result.check.agreement)

    return BuildRecord(
        labels=dict(zip(corpus.task.labels, np.bincount(corpus.labels).tolist(), strict=True)),
        synthetic_count=len(examples) - len(set(corpus.texts)),
        augmentations=config.augmentations,
        encoder=config.encoder.public_name if config.encoder else None,
        vectors=vector_source.name if isinstance(vector_source, Path) else vector_source.value,
        voting=config.voting if "vote" in config.members else None,
        device=DEVICE.type,
        members={result.member.name: create_member_record(result) for result in results},
    )


def _iter_credits(record: BuildRecord) -> Iterator[str]:
    licence_by_hub_id = {
        encoder.hub_id: f" ({encoder.licence})" for encoder in ENCODER_PRESETS.values()
    }
    if record.encoder:
        yield f"Encoder: {record.encoder}{licence_by_hub_id.get(record.encoder, '')}"
    if record.vectors == VectorSource.STARTER:
        yield "Word vectors: those of Ghirbal's starter pack, whose model card credits their texts"
    elif record.vectors != VectorSource.OWN:
        yield f"Word vectors: {record.vectors}"
