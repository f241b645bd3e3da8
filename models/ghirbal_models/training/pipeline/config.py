"""The training configuration of a pack. This module does not require the `train` extra."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ghirbal_resources import RESOURCES_DIRECTORY
from ghirbal_resources.messages import GhirbalError

GROUP_NAMES_PATH = RESOURCES_DIRECTORY / "words" / "targets.json"
FAST_MEMBERS = ("lexical", "vote", "bilstm")


@dataclass(frozen=True)
class EncoderPreset:
    hub_id: str
    licence: str
    max_tokens: int | None = None  # a limit of its pretraining that its files do not state


ENCODER_PRESETS = {
    "gigabert": EncoderPreset("lanwuwei/GigaBERT-v4-Arabic-and-English", "Apache-2.0"),
    "arabert": EncoderPreset(
        "aubmindlab/bert-base-arabertv02-twitter", "its makers' own licence", 64
    ),
    "arabicbert": EncoderPreset("asafaya/bert-base-arabic", "see its model card"),
    "marbert": EncoderPreset("UBC-NLP/MARBERTv2", "research use only"),
}


class VotingMethod(StrEnum):
    SOFT = "soft"
    HARD = "hard"


class AugmentationMethod(StrEnum):
    SWAP = "swap"
    EDIT = "edit"
    SMOTE = "smote"


class VectorSource(StrEnum):
    STARTER = "starter"
    OWN = "own"


@dataclass(frozen=True)
class EncoderConfig:
    """`source` is a key of `ENCODER_PRESETS`, a hub id or a directory.

    With `is_classifier`, the model is already fine-tuned and its weights are frozen. `batch_size`
    and `learning_rate` default to the published values. `epochs` defaults to the published 2, or
    more for a small data set.
    """

    source: str = "gigabert"
    is_classifier: bool = False
    epochs: int | None = None
    batch_size: int = 16
    learning_rate: float = 5e-5
    quantise: bool = True

    @property
    def directory(self) -> Path | None:
        path = Path(self.source).expanduser()
        return path if path.is_dir() else None

    @property
    def public_name(self) -> str:
        """The hub id, or the base name of the directory."""
        preset = ENCODER_PRESETS.get(self.source.lower())
        return (
            self.directory.resolve().name
            if self.directory
            else preset.hub_id
            if preset
            else self.source
        )


@dataclass(frozen=True)
class TrainingConfig:
    """If `vectors` is None, Arabic uses the starter's vectors and other languages train new ones.

    `fold_count` is how many of the five folds are held out; by default, the minimum that suffices.
    """

    encoder: EncoderConfig | None = EncoderConfig()
    members: tuple[str, ...] = FAST_MEMBERS
    vectors: Path | VectorSource | None = None
    voting: VotingMethod = VotingMethod.SOFT
    augmentations: tuple[AugmentationMethod, ...] = ()
    group_names_path: Path = GROUP_NAMES_PATH
    fold_count: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.members or not set(self.members) <= set(FAST_MEMBERS):
            raise GhirbalError(
                "Besides the encoder, a pack needs one or more of these members: {names}.",
                names=", ".join(FAST_MEMBERS),
            )
        if AugmentationMethod.SMOTE in self.augmentations and "vote" not in self.members:
            raise GhirbalError("SMOTE works on the vote, which this pack leaves out.")
        if isinstance(self.vectors, Path) and not self.vectors.exists():
            raise GhirbalError("There are no word vectors at {path}.", path=self.vectors)
