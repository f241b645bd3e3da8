"""The items that follow the current one, selected and scored while the reviewer reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ghirbal_core.project.item_index import ItemIndex
from ghirbal_models.utils.scores import Scores

type ItemState = tuple[bool, int, bool]


def _get_item_state(index: ItemIndex, item_id: int) -> ItemState:
    return (
        bool(index.present[item_id]),
        int(index.status[item_id]),
        bool(index.group_answered[item_id]),
    )


@dataclass(frozen=True)
class QueuePlan:
    """Lets a key press advance without scanning the project or running the model.

    Scores that arrive after planning do not reorder it; the next plan reflects them.
    """

    index: ItemIndex
    context: object  # all else that the order depends on, such as the queue and its scope
    ids: Sequence[int]
    states: Sequence[ItemState]
    scores_by_id: Mapping[int, Scores] = field(default_factory=dict)

    @classmethod
    def from_ids(cls, index: ItemIndex, context: object, ids: Sequence[int]) -> QueuePlan:
        return cls(index, context, ids, [_get_item_state(index, item_id) for item_id in ids])

    def find_next_id(
        self, index: ItemIndex, context: object, visited_ids: Sequence[int]
    ) -> int | None:
        """Return the first id that is not in `visited_ids`, unless it or a copy has been decided.

        Return None if there is none, or if `index` or `context` differ from the plan's.
        """
        if index is not self.index or context != self.context:
            return None
        return next(
            (
                item_id
                for item_id, state in zip(self.ids, self.states, strict=True)
                if _get_item_state(index, item_id) == state and item_id not in visited_ids
            ),
            None,
        )
