"""Result types of a trend analysis. Each `ids` field lists a finding's items, for review."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from ghirbal_core.domain.codebook import Codebook
from ghirbal_core.search.campaigns import Campaign
from ghirbal_core.trends.periods import Period, PeriodUnit
from ghirbal_core.trends.prevalence import PrevalenceTrends
from ghirbal_core.trends.properties import PropertyShare
from ghirbal_core.trends.selection import TrendSelection
from ghirbal_core.trends.shares import ShareSeries
from ghirbal_core.trends.threats import ThreatSummary
from ghirbal_models.utils.scores import FloatArray, IntArray


@dataclass(frozen=True)
class QueueShares:
    flagged: ShareSeries  # confirmed by a reviewer, and flagged by the model but undecided
    uncertain: ShareSeries  # labelled, and still undecided
    model_flagged: ShareSeries  # likewise; by score alone, and without reference data


@dataclass(frozen=True)
class TrendAlert:
    term: str
    start: date  # the day of the rise's first post
    end: date  # the day of its last post
    is_ongoing: bool
    count: int
    expected_count: float
    p_value: float
    related_terms: tuple[str, ...]
    share_history: FloatArray  # the term's share of the flagged and uncertain texts in each period
    ids: IntArray


@dataclass(frozen=True)
class CampaignFinding:
    campaign: Campaign
    words: tuple[str, ...]  # empty for all but the largest campaigns


@dataclass(frozen=True)
class DriftFinding:
    period: Period
    auc: float
    words: tuple[str, ...]
    ids: IntArray


@dataclass(frozen=True)
class ThemeFinding:
    words: tuple[str, ...]
    count: int
    examples: tuple[str, ...]
    ids: IntArray


@dataclass(frozen=True)
class ClassProfile:
    """One class: the items with one label, or the undecided items of one queue."""

    name: str
    is_predicted: bool
    item_count: int
    properties: Mapping[str, PropertyShare | None]
    typical_words: tuple[str, ...]


@dataclass(frozen=True)
class TrendAnalysis:
    unit: PeriodUnit
    periods: tuple[Period, ...]
    item_count: int
    excluded_count: int  # items with no time, or from before the first period
    provisional_count: int
    codebook: Codebook
    selection: TrendSelection
    prevalence: PrevalenceTrends
    threats: ThreatSummary
    campaigns: tuple[CampaignFinding, ...]  # the largest first
    shares: QueueShares
    shares_by_target: Mapping[str, QueueShares]
    alerts: tuple[TrendAlert, ...]  # ongoing first, then by ascending p-value
    drifts: tuple[DriftFinding, ...]  # the latest first
    themes: tuple[ThemeFinding, ...]
    profiles: tuple[ClassProfile, ...]
