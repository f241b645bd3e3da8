from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from ghirbal_core.project.item_index import NO_TIME
from ghirbal_core.trends.periods import PeriodUnit, build_timeline, convert_to_local_times


@pytest.mark.parametrize("name", ["Asia/Beirut", "America/St_Johns", "Africa/Casablanca"])
def test_local_times_follow_every_clock_change(name):
    zone = ZoneInfo(name)
    times = np.random.default_rng(0).integers(1_700_000_000, 1_740_000_000, 5000)
    expected = [
        datetime.fromtimestamp(time, zone).replace(tzinfo=UTC).timestamp()
        for time in times.tolist()
    ]
    assert convert_to_local_times(np.append(times, NO_TIME), zone).tolist() == [*expected, NO_TIME]


@pytest.mark.parametrize(
    ("unit", "utc_start", "local_start"),
    [
        (PeriodUnit.DAY, date(2024, 3, 31), date(2024, 4, 1)),
        (PeriodUnit.WEEK, date(2024, 3, 25), date(2024, 4, 1)),
        (PeriodUnit.MONTH, date(2024, 3, 1), date(2024, 4, 1)),
    ],
)
def test_a_period_starts_at_local_midnight(unit, utc_start, local_start):
    times = np.array([int(datetime(2024, 3, 31, 22, 30, tzinfo=UTC).timestamp())])
    starts = [
        build_timeline(times, np.ones(1, int), {}, unit, zone).periods[0].start
        for zone in (UTC, ZoneInfo("Asia/Amman"))
    ]
    assert starts == [utc_start, local_start]
