"""When a target's next forecast is expected, and when it is overdue."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import count

import numpy as np
import pandas as pd

from steelcast_flows.store.ledger import Entry
from steelcast_schemas.series import PublishedSeries, with_inputs
from steelcast_schemas.settings import Settings

# A release that is a week or two late is ordinary.
GRACE_DAYS = 21


@dataclass(frozen=True)
class Due:
    origin: pd.Period
    day: date
    """The first scheduled run from that month's usual release."""

    def complaint(self, today: date) -> str | None:
        """Why the forecast is overdue, if it is."""
        late = (today - self.day).days
        if late <= GRACE_DAYS:
            return None
        return f"The forecast from {self.origin} was expected on {self.day}, {late} days ago."


def next_due(settings: Settings, newest: Entry) -> Due:
    months = newest.price_series().index
    origin = newest.origin + int(np.diff(months.astype("int64"))[-12:].min())
    names = with_inputs([settings.targets[newest.target].series], settings.series)
    blocks = [settings.series[name] for name in names]
    delay = max(block.delay_days for block in blocks if isinstance(block, PublishedSeries))
    days = (origin.end_time.date() + timedelta(wait) for wait in count(delay))
    return Due(origin, next(day for day in days if day.day in settings.schedule.days))
