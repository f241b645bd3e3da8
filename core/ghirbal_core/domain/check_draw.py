"""One draw of the check sample, as it is stored."""

from dataclasses import dataclass
from enum import StrEnum

from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray


class DrawKind(StrEnum):
    """The values are stored in project files."""

    AUTOMATIC = "automatic"  # from all items of new imports
    REQUESTED = "requested"  # from a selection, because a figure needed more answers
    REFERENCE = "reference"  # from a large labelled file, for measuring the model


@dataclass(frozen=True)
class CheckDraw:
    """`rates` and `is_held_out` have one value for each of `item_ids`."""

    kind: DrawKind
    import_uuids: tuple[str, ...]  # the imports of which every item could be drawn
    item_ids: IntArray
    rates: FloatArray
    is_held_out: BoolArray  # from training; False for a label that the model already had
