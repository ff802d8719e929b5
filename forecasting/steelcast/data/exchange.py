"""The exchange rate of a price in a local currency, as it was known at an origin."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.quotes import Quotes
from steelcast.data.snapshot import Remark
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option, Severity

# A rate that begins after the price costs the earlier prices, which is worth it from here on.
_ENOUGH_MONTHS = 36
_SLIGHTLY_LATE = 2
_PACE_MONTHS = 24
_PLAIN = " The price is forecast as it stands, without its exchange rate."
_WORDS = {
    "rate_unknown": "The exchange rate {subject} has no values up to {origin}." + _PLAIN,
    "rate_too_young": "The exchange rate {subject} has only {months} months of history." + _PLAIN,
    "rate_too_old": "The exchange rate {subject} ends in {end}." + _PLAIN,
    "rate_carried": "The exchange rate {subject} ends in {end}; it was estimated up to {origin}.",
    "rate_begins_late": "The exchange rate {subject} begins in {start}. No earlier price is used.",
    "rate_gaps": "The exchange rate {subject} lacks {count} months; they were interpolated.",
}
NO_RATE_FOR_PATH = Notice(
    "no_rate_for_path",
    "A path for the exchange rate needs the rate's past too. Name its series with {option}.",
    option=Option("exchange_rate"),
)


@dataclass(frozen=True)
class ExchangeRate:
    name: str
    """The series that holds the local currency per dollar. It is no driver."""
    path: Mapping[pd.Period, float] = field(default_factory=dict)
    """The user's own view of its future. Only the forecast from the newest origin follows it."""
    quotes: Quotes | None = field(default=None, compare=False)
    """The rate by day. It goes with the price's own quotes and curve."""

    def __post_init__(self) -> None:
        for month, rate in self.path.items():
            self._check(month, rate)

    def known(
        self, rates: Floats, prices: Floats, origin: pd.Period, max_age: int
    ) -> tuple[Floats | None, list[Remark]]:
        """The rate from its first month to the origin, without gaps, or None if it is of no use.

        `rates` and `prices` end at the origin, with NaN for unknown months.
        """
        seen = np.flatnonzero(~np.isnan(rates))
        if not len(seen):
            return None, [self._remark("rate_unknown", "serious", origin=origin)]
        lowest = int(np.nanargmin(rates))
        self._check(origin - (len(rates) - 1 - lowest), rates[lowest])
        months, age = len(rates) - int(seen[0]), len(rates) - 1 - int(seen[-1])
        priced = len(prices) - int(np.argmax(~np.isnan(prices)))
        if age > max_age:
            return None, [self._remark("rate_too_old", "serious", end=origin - age)]
        if months < min(_ENOUGH_MONTHS, priced - _SLIGHTLY_LATE):
            return None, [self._remark("rate_too_young", "serious", months=months)]

        filled = np.interp(np.arange(seen[0], seen[-1] + 1), seen, rates[seen])
        remarks = []
        if missing := len(filled) - len(seen):
            remarks.append(self._remark("rate_gaps", "routine", count=missing))
        if months < priced:
            remarks.append(self._remark("rate_begins_late", "notable", start=origin - months + 1))
        if age:
            # Held still, a sliding rate would pass for a rise in the dollar price.
            recent = filled[-_PACE_MONTHS - 1 :]
            pace = (recent[-1] / recent[0]) ** (1 / _PACE_MONTHS)
            filled = np.append(filled, filled[-1] * pace ** np.arange(1, age + 1))
            severity: Severity = "routine" if age == 1 else "notable"
            remarks.append(self._remark("rate_carried", severity, end=origin - age, origin=origin))
        return filled, remarks

    def _check(self, month: pd.Period, rate: float) -> None:
        if not 0 < rate < np.inf:
            words = "The exchange rate {subject} is {rate:g} in {month}. Give a rate above zero."
            raise SteelcastError(
                Notice("bad_rate", words, subject=self.name, rate=float(rate), month=month)
            )

    def _remark(self, kind: str, severity: Severity, **values: object) -> Remark:
        return partial(Notice, kind, _WORDS[kind], severity, self.name, **values)
