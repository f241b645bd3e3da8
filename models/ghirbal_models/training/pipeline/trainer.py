"""Training of the configured members, with a checkpoint after each fold."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, partial

import numpy as np
import torch

from ghirbal_models.members.ensemble_members import WordEmbeddings
from ghirbal_models.text.forms import TextForm
from ghirbal_models.training.bilstm import BILSTM_SCHEDULE, fit_bilstm
from ghirbal_models.training.examples import TrainingExamples
from ghirbal_models.training.lexical import fit_lexical_member
from ghirbal_models.training.member import MemberFit, TrainedMember
from ghirbal_models.training.network import TrainingSchedule
from ghirbal_models.training.pipeline.checkpoints import CheckpointStore
from ghirbal_models.training.pipeline.config import (
    AugmentationMethod,
    EncoderConfig,
    TrainingConfig,
)
from ghirbal_models.training.pipeline.export_check import (
    ExportCheck,
    check_exported_files,
    validate_export,
)
from ghirbal_models.training.pipeline.fine_tuning import compute_epoch_count, fine_tune_encoder
from ghirbal_models.training.pipeline.frozen_classifier import compute_classifier_states, fit_head
from ghirbal_models.training.pipeline.voters import fit_voting_member
from ghirbal_models.training.quantisation import WeightPrecision
from ghirbal_models.training.stacked_lstm import fit_stacked_lstm
from ghirbal_models.training.transformer import EncoderNetwork, PretrainedEncoder
from ghirbal_models.utils.arrays import dump_arrays, load_arrays
from ghirbal_models.utils.progress import ProgressCallback
from ghirbal_models.utils.scores import FloatArray
from ghirbal_resources.messages import GhirbalError, Message

FLOAT32 = WeightPrecision.FLOAT32
_MAX_CALIBRATION_TEXTS = 64

# One fit of a member, at each precision that it can be exported in, the preferred one first.
_FitByPrecision = Callable[
    [TrainingExamples, ProgressCallback], Mapping[WeightPrecision, MemberFit]
]


@dataclass(frozen=True)
class MemberTrainingResult:
    member: TrainedMember
    precision: str
    check: ExportCheck


@dataclass(frozen=True)
class MemberTrainer:
    """Runs `fold_count` fits that each hold out one fold, then a final fit on all rows."""

    config: TrainingConfig
    examples: TrainingExamples
    vectors: WordEmbeddings
    vector_files: Mapping[str, bytes]
    check_texts: Sequence[str]  # used to compare each export with its original model
    fold_count: int
    checkpoints: CheckpointStore
    progress: ProgressCallback
    form: TextForm

    def train_fast_members(self) -> list[MemberTrainingResult]:
        config, vectors = self.config, self.vectors
        use_smote = AugmentationMethod.SMOTE in config.augmentations
        schedule = replace(BILSTM_SCHEDULE, seed=config.seed)
        fit_functions: dict[str, _FitByPrecision] = {
            "lexical": lambda subset, progress: {FLOAT32: fit_lexical_member(subset, progress)},
            "vote": lambda subset, progress: {
                FLOAT32: fit_voting_member(
                    vectors, subset, config.voting, use_smote, config.seed, progress
                )
            },
            "bilstm": lambda subset, progress: {
                FLOAT32: fit_bilstm(vectors, subset, schedule, progress)
            },
        }
        if self.form is TextForm.PAIR:
            fit_functions["bilstm"] = lambda subset, progress: {
                FLOAT32: fit_stacked_lstm(vectors, subset, config.seed, progress)
            }
        return [
            self._train_member(name, fit_functions[name])
            for name in fit_functions
            if name in config.members
        ]

    def train_encoder(
        self, pretrained: PretrainedEncoder, encoder_config: EncoderConfig
    ) -> MemberTrainingResult:
        """Train the encoder and export it at the fastest precision that preserves
        its predictions.
        """
        epochs = encoder_config.epochs or compute_epoch_count(
            len(self.examples), encoder_config.batch_size
        )
        schedule = TrainingSchedule(
            epochs, encoder_config.batch_size, encoder_config.learning_rate, self.config.seed
        )
        get_states = cache(
            lambda: compute_classifier_states(pretrained, self.examples.texts, self.progress)
        )

        def fit_encoder(
            subset: TrainingExamples, progress: ProgressCallback
        ) -> dict[WeightPrecision, MemberFit]:
            model: EncoderNetwork
            if encoder_config.is_classifier:
                rows = self.examples.find_rows(subset.texts)
                model = fit_head(pretrained, get_states()[rows], subset, schedule.seed, progress)
            else:
                model = fine_tune_encoder(pretrained, subset, schedule, self.checkpoints, progress)
            calibration_texts = subset.texts[:: -(-len(subset.texts) // _MAX_CALIBRATION_TEXTS)]
            return {
                precision: MemberFit(
                    model.compute_logits,
                    partial(model.export_files, precision, calibration_texts),
                    model.head.export_weights(),
                )
                for precision in (WeightPrecision if encoder_config.quantise else [FLOAT32])
            }

        try:
            return self._train_member("encoder", fit_encoder)
        except torch.OutOfMemoryError as error:
            raise GhirbalError("The GPU has run out of memory. Try a smaller --batch.") from error

    def _train_member(self, name: str, fit_member: _FitByPrecision) -> MemberTrainingResult:
        held_out_logits = np.full(self.examples.targets.shape, np.nan, dtype=np.float32)
        for fold in range(self.fold_count):
            fold_data = self.checkpoints.run_step(
                f"{name}-{fold}", partial(self._predict_fold, fit_member, fold)
            )
            held_out_logits[self.examples.folds == fold] = load_arrays(fold_data)["logits"]
        member_data = self.checkpoints.run_step(
            name, partial(self._export_member, name, fit_member, held_out_logits)
        )
        precision, check = json.loads(self.checkpoints.read_entry(f"{name}-check"))
        return MemberTrainingResult(
            TrainedMember.from_bytes(member_data), precision, ExportCheck(**check)
        )

    def _predict_fold(self, fit_member: _FitByPrecision, fold: int) -> bytes:
        fold_mask = self.examples.folds == fold
        fit, *_ = fit_member(
            self.examples.filter_rows(~fold_mask), self._create_round_callback(fold)
        ).values()
        logits = fit.compute_logits(self.examples.filter_rows(fold_mask).texts)
        if not np.isfinite(logits).all():
            raise GhirbalError("Training has diverged. Try a lower --rate.")
        return dump_arrays({"logits": logits})

    def _export_member(
        self, name: str, fit_member: _FitByPrecision, held_out_logits: FloatArray
    ) -> bytes:
        texts = self.check_texts
        for precision, fit in fit_member(
            self.examples, self._create_round_callback(self.fold_count)
        ).items():
            self.progress(0, 1, Message("Exporting to ONNX and checking: {name}", name=name))
            logits, files = fit.compute_logits(texts), fit.export_files()
            check = check_exported_files({**self.vector_files, **files}, texts, logits)
            self.checkpoints.write_entry(
                f"{name}-check", json.dumps([precision, asdict(check)]).encode()
            )
            if check.is_close:  # otherwise try the next higher precision
                break
        validate_export(name, check)
        return TrainedMember(name, files, held_out_logits, fit.head).to_bytes()

    def _create_round_callback(self, round_index: int) -> ProgressCallback:
        def report_progress(done: int, total: int | None, stage: Message | None = None) -> None:
            round_arguments = {"round": round_index + 1, "rounds": self.fold_count + 1}
            self.progress(
                done,
                total,
                Message("{stage}, round {round} of {rounds}", stage=stage, **round_arguments),
            )

        return report_progress
