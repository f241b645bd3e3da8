"""Use of an already fine-tuned classifier, with frozen weights, as the encoder."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ghirbal_models.training.examples import TrainingExamples
from ghirbal_models.training.network import (
    DEVICE,
    DropoutHead,
    MaskedCrossEntropyLoss,
    TrainingSchedule,
    build_shuffled_batches,
    to_array,
    to_tensor,
    train_network,
)
from ghirbal_models.training.pipeline.fine_tuning import compute_epoch_count
from ghirbal_models.training.transformer import (
    EncoderNetwork,
    PretrainedEncoder,
    TokenisedTexts,
    mean_pool_states,
)
from ghirbal_models.utils.progress import ProgressCallback
from ghirbal_models.utils.scores import FloatArray
from ghirbal_resources.messages import Message

_BATCH_SIZE = 32
_LEARNING_RATE = 1e-3


class FrozenClassifierNetwork(EncoderNetwork):
    """Its state is the classifier's logits, followed by the mean of its last layer.

    The dropout head is trained on that state, so the classifier's labels may differ from the
    task's.
    """

    def __init__(self, pretrained: PretrainedEncoder, output_count: int) -> None:
        nn.Module.__init__(self)
        self.pretrained = pretrained
        self.backbone = pretrained.model.eval()
        config = self.backbone.config
        self.head = DropoutHead(config.num_labels + config.hidden_size, output_count)

    def compute_state(self, token_ids: Tensor, mask: Tensor | None = None) -> Tensor:
        model_output = self.backbone(
            input_ids=token_ids, attention_mask=mask, output_hidden_states=True
        )
        return torch.cat(
            [model_output.logits, mean_pool_states(model_output.hidden_states[-1], mask)], dim=1
        )


@torch.no_grad()
def compute_classifier_states(
    pretrained: PretrainedEncoder, texts: Sequence[str], progress: ProgressCallback
) -> FloatArray:
    """Return the state of each of `texts`, computed once and reused by every fit of the head."""
    network, tokens = (
        FrozenClassifierNetwork(pretrained, 1).to(DEVICE),
        TokenisedTexts(pretrained, texts),
    )
    states = np.empty((len(texts), network.head.hidden.in_features), dtype=np.float32)
    batches = build_shuffled_batches(
        tokens.lengths, TrainingSchedule(1, _BATCH_SIZE, _LEARNING_RATE)
    )
    for step, rows in enumerate(batches):
        progress(step, len(batches), Message("Running the classifier"))
        states[rows] = to_array(network.compute_state(*tokens.get_batch(rows)))
    return states


def fit_head(
    pretrained: PretrainedEncoder,
    states: FloatArray,
    examples: TrainingExamples,
    seed: int,
    progress: ProgressCallback,
) -> FrozenClassifierNetwork:
    torch.manual_seed(seed)
    network = FrozenClassifierNetwork(pretrained, len(examples.outputs))
    inputs, loss = to_tensor(states), MaskedCrossEntropyLoss(examples)
    schedule = TrainingSchedule(
        compute_epoch_count(len(examples), _BATCH_SIZE), _BATCH_SIZE, _LEARNING_RATE, seed
    )
    train_network(
        network.head,
        lambda rows: loss(network.head(inputs[rows]), rows),
        build_shuffled_batches(np.ones(len(examples), dtype=np.int64), schedule),
        schedule.learning_rate,
        Message("Training the classifier's head"),
        progress,
    )
    return network.eval()
