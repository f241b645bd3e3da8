"""The results of training a member, and the cross-fitting shared by all member types."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ghirbal_models.training.examples import FOLD_COUNT, TrainingExamples
from ghirbal_models.utils.arrays import (
    NamedArrays,
    add_key_prefix,
    dump_arrays,
    load_arrays,
    select_by_key_prefix,
)
from ghirbal_models.utils.scores import FloatArray


@dataclass(frozen=True)
class DropoutHeadWeights:
    """The weights of a dropout head: state, then hidden units with ReLU and dropout,
    then logits.
    """

    hidden: FloatArray  # (state, units)
    bias: FloatArray  # (units,)
    output: FloatArray  # (units, outputs)

    def to_arrays(self) -> NamedArrays:
        return {"hidden": self.hidden, "bias": self.bias, "output": self.output}

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> DropoutHeadWeights:
        return cls(arrays["hidden"], arrays["bias"], arrays["output"])


@dataclass(frozen=True)
class TrainedMember:
    """A trained member. Its features are its logits, followed by its head's state if it has one."""

    name: str  # a key of `MEMBER_FILES`
    files: Mapping[str, bytes]
    held_out_logits: FloatArray  # (examples, outputs); NaN if the row was never held out
    head: DropoutHeadWeights | None = None

    @property
    def feature_count(self) -> int:
        return int(self.held_out_logits.shape[1]) + (len(self.head.hidden) if self.head else 0)

    def to_bytes(self) -> bytes:
        files = {name: np.frombuffer(data, dtype=np.uint8) for name, data in self.files.items()}
        head = add_key_prefix("head", self.head.to_arrays()) if self.head else {}
        member_arrays = {"name": np.array(self.name), "held_out": self.held_out_logits}
        return dump_arrays({**member_arrays, **add_key_prefix("files", files), **head})

    @classmethod
    def from_bytes(cls, data: bytes) -> TrainedMember:
        arrays = load_arrays(data)
        files = {
            name: array.tobytes() for name, array in select_by_key_prefix("files", arrays).items()
        }
        head = select_by_key_prefix("head", arrays)
        return cls(
            str(arrays["name"]),
            files,
            arrays["held_out"],
            DropoutHeadWeights.from_arrays(head) if head else None,
        )


@dataclass(frozen=True)
class MemberFit:
    """One fit of a member. `export_files` is called only for the final fit."""

    compute_logits: Callable[[Sequence[str]], FloatArray]
    export_files: Callable[[], Mapping[str, bytes]]
    head: DropoutHeadWeights | None = None


FitFunction = Callable[[TrainingExamples], MemberFit]


def cross_fit_member(
    name: str, fit_member: FitFunction, examples: TrainingExamples, fold_count: int = FOLD_COUNT
) -> TrainedMember:
    """Compute out-of-fold logits for the first `fold_count` folds, then fit on all `examples`."""
    held_out_logits = np.full(examples.targets.shape, np.nan, dtype=np.float32)
    for fold in range(fold_count):
        fold_mask = examples.folds == fold
        fit = fit_member(examples.filter_rows(~fold_mask))
        held_out_logits[fold_mask] = fit.compute_logits(examples.filter_rows(fold_mask).texts)
    fit = fit_member(examples)
    return TrainedMember(name, fit.export_files(), held_out_logits, fit.head)
