"""A project's configuration, and the keys under which it is stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ghirbal_models.utils.scores import RiskThresholds


@dataclass(frozen=True)
class PackReference:
    id: str
    name: str


@dataclass(frozen=True)
class ProjectConfig:
    """An empty or None value selects the default."""

    experts: tuple[str, ...] = ()
    guide: str = ""
    pack: PackReference | None = None
    thresholds: Mapping[str, RiskThresholds | None] = field(default_factory=dict)  # by pack id
    strategy: str | None = None
    recall_goal: float | None = None
    assigned_to: str = ""  # the reviewer that this copy was made for
    is_blind: bool = False
    time_zone: str = "UTC"  # IANA name; sets days and weeks, and times that name no zone

    def to_settings(self) -> dict[str, object]:
        return {
            "experts": list(self.experts),
            "guide": self.guide,
            "pack": {"id": self.pack.id, "name": self.pack.name} if self.pack else {},
            "thresholds": {
                pack_id: thresholds and thresholds.to_list()
                for pack_id, thresholds in self.thresholds.items()
            },
            "strategy": self.strategy,
            "recall_goal": self.recall_goal,
            "assigned_to": self.assigned_to,
            "blind": self.is_blind,
            "time_zone": self.time_zone,
        }

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> ProjectConfig:
        pack = settings.get("pack")
        return cls(
            experts=tuple(settings.get("experts", ())),
            guide=settings.get("guide", ""),
            pack=PackReference(pack["id"], pack["name"]) if pack else None,
            thresholds={
                pack_id: RiskThresholds(*values) if values else None
                for pack_id, values in settings.get("thresholds", {}).items()
            },
            strategy=settings.get("strategy"),
            recall_goal=settings.get("recall_goal"),
            assigned_to=settings.get("assigned_to", ""),
            is_blind=settings.get("blind", False),
            time_zone=settings.get("time_zone", "UTC"),
        )
