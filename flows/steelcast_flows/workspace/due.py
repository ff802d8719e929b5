"""When a target's next forecast is expected, and when it is overdue."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import count

import numpy as np
import pandas as pd

from steelcast_flows.files.reader import read_series
from steelcast_flows.store.ledger import Entry
from steelcast_flows.workspace.folder import Folder
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice
from steelcast_schemas.series import FileSeries, PublishedSeries, with_inputs

# A release that is a week or two late is ordinary.
GRACE_DAYS = 21

_LONGEST_MONTH = 31
_RECENT_GAPS = 24


@dataclass(frozen=True, eq=False)
class Due:
    workspace: Folder
    series: list[str]
    months: pd.Index
    origin: pd.Period
    day: date
    """The first scheduled run from that month's usual release."""

    def complaint(self, today: date) -> Notice | None:
        """Why the forecast is overdue, if it is."""
        late = (today - self.day).days
        excused = (days_excused(self.workspace, name, self.months, today) for name in self.series)
        if late <= GRACE_DAYS or late <= GRACE_DAYS + max(excused):
            return None
        words = "The forecast from {origin} was expected on {day}, {late} days ago."
        return Notice("overdue", words, "serious", origin=self.origin, day=self.day, late=late)


def next_due(workspace: Folder, newest: Entry) -> Due:
    settings, months = workspace.settings, newest.price_series().dropna().index
    origin = newest.origin + int(np.diff(months.astype("int64"))[-12:].min())
    names = list(with_inputs([settings.targets[newest.target].series], settings.series))
    blocks = [settings.series[name] for name in names]
    delay = max(block.delay_days for block in blocks if isinstance(block, PublishedSeries))
    days = (origin.end_time.date() + timedelta(wait) for wait in count(delay))
    day = next(day for day in days if day.day in settings.schedule.days)
    return Due(workspace, names, months, origin, day)


def days_excused(workspace: Folder, series: str, months: pd.Index, today: date) -> int:
    """How much later than usual the next value may come, since not every month has a purchase.

    A log may stay quiet for a month more than its longest recent gap, counted from its last row
    of any grade. After that, it is no longer being updated.
    """
    block = workspace.settings.series[series]
    if not isinstance(block, FileSeries) or len(months) < 2:
        return 0
    gaps = np.diff(months.astype("int64"))[-_RECENT_GAPS:]
    excused, is_log = int(gaps.max() - gaps.min()), bool(block.weight or block.average)
    if block.where:
        # A file that cannot be read has an alert of its own.
        with suppress(SteelcastError):
            path = workspace.path_of(block.path)
            if (ends := read_series(path, block, block.column, today).log_ends) is not None:
                excused, is_log = excused + max(0, (ends - months[-1]).n), True
    return _LONGEST_MONTH * (excused + is_log)
