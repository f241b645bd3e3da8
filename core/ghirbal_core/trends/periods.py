"""Assigns items to days, weeks, months or imports. Days are local; weeks start on Monday."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from enum import StrEnum
from typing import SupportsInt

import numpy as np

from ghirbal_core.project.item_index import NO_TIME
from ghirbal_models.utils.scores import IntArray

NO_PERIOD = -1
MAX_PERIODS = 160
SECONDS_PER_DAY = 86_400
_EPOCH = date(1970, 1, 1)  # a Thursday
_MAX_AXIS_GAP = 3
# At or below this share of dated items, the default unit is the import.
_MIN_DATED_SHARE = 0.1


class PeriodUnit(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    IMPORT = "import"


@dataclass(frozen=True)
class Period:
    start: date
    end: date  # its last day
    x_position: int  # on a chart's axis; empty periods leave a gap
    import_id: int | None = None


@dataclass(frozen=True)
class Timeline:
    """The latest `MAX_PERIODS` non-empty periods, and each item's index among them."""

    unit: PeriodUnit
    periods: tuple[Period, ...]
    period_indices: IntArray  # per item: an index into `periods`, or NO_PERIOD
    timestamps: IntArray  # local seconds since 1970: the post's time, or its import's

    def clip_periods(self, since: date | None, before: date | None) -> Timeline:
        """Return a copy whose periods have no day outside the date range."""
        if self.unit == PeriodUnit.IMPORT or not self.periods:
            return self
        first_day, last_day = since or date.min, before - timedelta(days=1) if before else date.max
        periods = (
            replace(period, start=max(period.start, first_day), end=min(period.end, last_day))
            for period in self.periods
        )
        return replace(self, periods=tuple(periods))


def convert_timestamp_to_date(timestamp: SupportsInt) -> date:
    return _EPOCH + timedelta(days=int(timestamp) // SECONDS_PER_DAY)


def convert_timestamp_to_local_date(timestamp: int, zone: tzinfo) -> date:
    return convert_timestamp_to_date(convert_to_local_times(np.array([timestamp]), zone)[0])


def convert_to_local_times(times: IntArray, zone: tzinfo) -> IntArray:
    """Add the UTC offset of `zone` to each of the Unix `times`. NO_TIME is unchanged."""
    dated_rows = np.flatnonzero(times != NO_TIME)
    days, day_indices = np.unique(times[dated_rows] // SECONDS_PER_DAY, return_inverse=True)
    start_offsets = _get_utc_offsets(days * SECONDS_PER_DAY, zone)
    offsets = start_offsets[day_indices]
    # Only on a day when the clocks change is the offset looked up for each time.
    has_transition = start_offsets != _get_utc_offsets((days + 1) * SECONDS_PER_DAY, zone)
    transition_rows = has_transition[day_indices]
    offsets[transition_rows] = _get_utc_offsets(times[dated_rows[transition_rows]], zone)
    local_times = times.copy()
    local_times[dated_rows] += offsets
    return local_times


def _get_utc_offsets(times: IntArray, zone: tzinfo) -> IntArray:
    # Windows has no offsets before 1970.
    local_times = (
        datetime.fromtimestamp(time, zone) for time in times.clip(SECONDS_PER_DAY, 2**32).tolist()
    )
    return np.array(
        [(time.utcoffset() or timedelta()).total_seconds() for time in local_times], dtype=np.int64
    )


def infer_period_unit(times: IntArray) -> PeriodUnit:
    known_times = times[times != NO_TIME]
    if len(known_times) <= _MIN_DATED_SHARE * len(times):
        return PeriodUnit.IMPORT
    first, last = np.quantile(known_times, [0.01, 0.99])  # ignore outliers
    span_days = (last - first) / SECONDS_PER_DAY
    return (
        PeriodUnit.DAY
        if span_days <= 21
        else PeriodUnit.WEEK
        if span_days <= 7 * MAX_PERIODS
        else PeriodUnit.MONTH
    )


def build_timeline(
    times: IntArray,
    import_ids: IntArray,
    import_times: Mapping[int, int],
    unit: PeriodUnit | None = None,
    zone: tzinfo = UTC,
) -> Timeline:
    """`times` and `import_ids` have one value per item.

    An undated item has a period only by import.
    """
    unit = unit or infer_period_unit(times)
    times = convert_to_local_times(times, zone)
    assigned_rows = np.flatnonzero((times != NO_TIME) | (unit == PeriodUnit.IMPORT))
    ordinals = (
        import_ids[assigned_rows]
        if unit == PeriodUnit.IMPORT
        else _compute_period_ordinals(times[assigned_rows], unit)
    )
    retained_ordinals = np.unique(ordinals)[-MAX_PERIODS:]
    period_indices = np.full(len(times), NO_PERIOD)
    period_indices[assigned_rows] = np.searchsorted(retained_ordinals, ordinals, side="right") - 1
    if unit == PeriodUnit.IMPORT:
        timestamps = np.array(
            [import_times.get(ordinal, 0) for ordinal in retained_ordinals.tolist()], dtype=int
        )
        timestamps = convert_to_local_times(timestamps, zone)
        periods = [
            Period(
                convert_timestamp_to_date(timestamp),
                convert_timestamp_to_date(timestamp),
                x_position,
                ordinal,
            )
            for x_position, (ordinal, timestamp) in enumerate(
                zip(retained_ordinals.tolist(), timestamps, strict=True)
            )
        ]
        return Timeline(unit, tuple(periods), period_indices, timestamps[period_indices])
    x_positions = (
        np.diff(retained_ordinals, prepend=retained_ordinals[:1])
        .clip(max=_MAX_AXIS_GAP + 1)
        .cumsum()
    )
    periods = [
        Period(
            _get_period_start(ordinal, unit),
            _get_period_start(ordinal + 1, unit, days_before=1),
            x_position,
        )
        for ordinal, x_position in zip(
            retained_ordinals.tolist(), x_positions.tolist(), strict=True
        )
    ]
    return Timeline(unit, tuple(periods), period_indices, times)


def _compute_period_ordinals(times: IntArray, unit: PeriodUnit) -> IntArray:
    days = times // SECONDS_PER_DAY
    if unit == PeriodUnit.MONTH:
        return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    return (days + 3) // 7 if unit == PeriodUnit.WEEK else days


def _get_period_start(ordinal: int, unit: PeriodUnit, days_before: int = 0) -> date:
    if unit == PeriodUnit.MONTH:
        days = int(np.datetime64(ordinal, "M").astype("datetime64[D]").astype(np.int64))
    else:
        days = 7 * ordinal - 3 if unit == PeriodUnit.WEEK else ordinal
    return _EPOCH + timedelta(days=min(days - days_before, (date.max - _EPOCH).days))
