"""Resumable fine-tuning of an encoder."""

from io import BytesIO
from time import monotonic

import torch

from ghirbal_models.training.examples import TrainingExamples
from ghirbal_models.training.network import (
    MaskedCrossEntropyLoss,
    TrainingSchedule,
    build_shuffled_batches,
    train_network,
)
from ghirbal_models.training.pipeline.checkpoints import CheckpointStore
from ghirbal_models.training.transformer import EncoderNetwork, PretrainedEncoder, TokenisedTexts
from ghirbal_models.utils.progress import ProgressCallback
from ghirbal_resources.messages import Message

CHECKPOINT_INTERVAL_SECONDS = 120
# Two epochs of a few hundred rows end before an encoder has begun to learn (Mosbach 2021).
_MIN_STEPS = 200


def compute_epoch_count(row_count: int, batch_size: int) -> int:
    return min(max(2, -(-_MIN_STEPS * batch_size // row_count)), 20)


def fine_tune_encoder(
    pretrained: PretrainedEncoder,
    examples: TrainingExamples,
    schedule: TrainingSchedule,
    checkpoints: CheckpointStore,
    progress: ProgressCallback,
) -> EncoderNetwork:
    """Save a checkpoint periodically and on Ctrl+C. Resuming warms up a new optimiser."""
    torch.manual_seed(schedule.seed)
    model = EncoderNetwork(pretrained, len(examples.outputs))
    tokens, loss = TokenisedTexts(pretrained, examples.texts), MaskedCrossEntropyLoss(examples)
    batches = build_shuffled_batches(tokens.lengths, schedule)
    first_step = 0
    if checkpoint := checkpoints.load_checkpoint():
        first_step, weights = torch.load(BytesIO(checkpoint), map_location="cpu", weights_only=True)
        model.load_state_dict(weights)
    current_step, saved_at = first_step, monotonic()

    def save_checkpoint() -> None:
        torch.save((current_step, model.state_dict()), buffer := BytesIO())
        checkpoints.save_checkpoint(buffer.getvalue())

    def report_step(done: int, _: int | None, stage: Message | None = None) -> None:
        nonlocal current_step, saved_at
        current_step = first_step + done
        if monotonic() - saved_at >= CHECKPOINT_INTERVAL_SECONDS:
            save_checkpoint()
            saved_at = monotonic()
        progress(current_step, len(batches), stage)

    try:
        train_network(
            model,
            lambda rows: loss(model(*tokens.get_batch(rows)), rows),
            batches[first_step:],
            schedule.learning_rate * (1 - first_step / len(batches)),
            Message("Fine-tuning the encoder"),
            report_step,
        )
    except KeyboardInterrupt:
        save_checkpoint()
        raise
    return model
