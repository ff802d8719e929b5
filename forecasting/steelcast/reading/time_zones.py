"""Local midnights that a database wrote in UTC, where they fall on the evening before."""

import re
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo, available_timezones

import numpy as np

from steelcast.arrays import Mask
from steelcast.reading.dates import Dates
from steelcast.reading.sheet import Cell, Cells

_CLOCK = re.compile(
    r"[T ](\d\d):(00|15|30|45)(?::00(?:\.0+)?)? ?(Z|UTC|GMT|\+00(?::?00)?)?$", re.IGNORECASE
)
# In UTC, the earliest midnight is New Zealand's. With no zone, an afternoon is a closing time.
_EARLIEST_IN_UTC, _EARLIEST_UNZONED, _NOON = 11, 21, 12
_FRIDAY, _SUNDAY = 4, 6
_THURSDAY_1970 = 3


def evenings_before(cells: Cells, dates: Dates) -> Mask:
    """The cells that stand for the next day, which only the whole column can show.

    It does if every date then begins a month, or if weeks then run from Monday, not Sunday,
    and if some place has its midnight at all of these times.
    """
    hours = np.zeros(len(cells))
    none = np.zeros(len(cells), dtype=bool)
    for row in np.flatnonzero(dates.known).tolist():
        if (hour := _hour_of_a_midnight(cells[row])) is None:
            return none
        hours[row] = hour
    late = hours > 0
    if set(hours[late]) <= {_NOON}:
        return none
    days = (dates.days + late)[dates.known]
    weekdays = set((dates.days[late].astype(int) + _THURSDAY_1970) % 7)
    start_months = (days == days.astype("datetime64[M]")).all()
    start_weeks = _SUNDAY in weekdays and weekdays.isdisjoint((_FRIDAY, _FRIDAY + 1))
    if not (start_months or start_weeks):
        return none
    times = [
        datetime.combine(day, time(), UTC) + timedelta(hours=hour)
        for day, hour in zip(dates.days[late].tolist(), hours[late], strict=True)
    ]
    return late if _midnight_somewhere(times) else none


def is_a_midnight(cell: Cell) -> bool:
    return _hour_of_a_midnight(cell) is not None


def _midnight_somewhere(times: list[datetime]) -> bool:
    """A market's close follows its own summer time, and so is seldom another place's midnight."""
    if len({when.time() for when in times}) == 1 and not times[0].minute:
        return True
    zones = map(ZoneInfo, available_timezones())
    return any(all(when.astimezone(zone).time() == time() for when in times) for zone in zones)


def _hour_of_a_midnight(cell: Cell) -> float | None:
    """The cell's hour, if it is midnight somewhere from Greenwich eastwards."""
    if isinstance(cell, datetime) and cell.utcoffset() in (None, timedelta()):
        cell = cell.isoformat()
    if not isinstance(cell, str) or not (clock := _CLOCK.search(cell)):
        return None
    hour = int(clock[1])
    earliest = _EARLIEST_IN_UTC if clock[3] else _EARLIEST_UNZONED
    return 0 if hour == 0 else hour + int(clock[2]) / 60 if hour >= earliest else None
