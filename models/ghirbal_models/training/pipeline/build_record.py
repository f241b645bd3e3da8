"""The build metadata stored in a pack. This module does not require the `train` extra."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

BUILD_RECORD_FILE = "build.json"


@dataclass(frozen=True)
class MemberRecord:
    """`roc_auc` and `average_precision` are computed on held-out rows."""

    roc_auc: float
    average_precision: float
    weights: str  # int8 or float32
    export_agreement: float

    def to_json(self) -> dict[str, object]:
        return {
            "roc_auc": self.roc_auc,
            "average_precision": self.average_precision,
            "weights": self.weights,
            "export_agreement": self.export_agreement,
        }


@dataclass(frozen=True)
class BuildRecord:
    labels: Mapping[str, int]  # training text count by label
    synthetic_count: int
    augmentations: tuple[str, ...]
    encoder: str | None
    vectors: str
    voting: str | None
    device: str
    members: Mapping[str, MemberRecord]

    def to_bytes(self) -> bytes:
        fields = {
            "labels": self.labels,
            "made_up": self.synthetic_count,
            "augmentations": self.augmentations,
            "encoder": self.encoder,
            "vectors": self.vectors,
            "voting": self.voting,
            "device": self.device,
            "members": {name: member.to_json() for name, member in self.members.items()},
        }
        return json.dumps(fields, ensure_ascii=False, indent=1).encode()
