"""What was known at one origin, with its gaps filled from that knowledge alone."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Mask
from steelcast.data.head_start import HeadStart
from steelcast.data.newest import Newest
from steelcast_schemas.notices import Notice, Option, Severity

# Thirty years: older months describe another industry, and would only cost time.
LONGEST = 360
# Fewer months cannot show whether a driver matters.
_ENOUGH_DRIVER_MONTHS = 60
_SLIGHTLY_LATE = 2
_RECENT_MONTHS = 12

_WORDS = {
    "driver_too_young": "{subject} was left out: it has too little history.",
    "driver_too_old": "{subject} ends in {end}, over {limit} months back, and was left out.",
    "driver_carried": "{subject} ends in {end}; its last value was carried to {origin}.",
    "driver_without_delay": (
        "{subject} ends in {end}; its last value was carried to {origin}. If it always comes "
        "late, say so with {option} {subject}={months}."
    ),
    "driver_ahead": "{subject} is already known for {end}, and the forecast uses that.",
    "driver_begins_late": "{subject} begins in {start}, and counts as unchanged before that.",
    "quarterly": "{subject} is quarterly; the months between its values were interpolated.",
    "gap": "{subject} has no value for {latest}; it was interpolated.",
    "gaps": "{subject} lacks {count} months, the latest {latest}; they were interpolated.",
}

Remark = Callable[[], Notice]
"""A notice that is not yet in words. A backtest makes thousands, and few are ever read."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The monthly values known on an origin's day. It is all that a model sees."""

    origin: pd.Period
    target: Floats
    """Shape (n,), in price units, from the target's first month."""
    observed: Mask
    """False where the target was filled in."""
    drivers: Floats
    """Shape (n, k). Before its first month, a driver repeats its first value."""
    driver_names: tuple[str, ...]
    remarks: tuple[Remark, ...] = ()
    earlier: Floats | None = None
    """Shape (m, k): the drivers in the months before the target began, if any is that old."""
    rate: Floats | None = None
    """The target's currency per dollar, from that rate's first month, which is no later."""
    newest: Newest | None = None
    """How far the drivers had got. If None, each to the origin."""
    head_start: HeadStart | None = None
    """The day's quotes and curve. Members never see them, so the fingerprints leave them out."""

    @property
    def whole_drivers(self) -> Floats:
        """Shape (m + n, k)."""
        return self.drivers if self.earlier is None else np.vstack([self.earlier, self.drivers])

    @property
    def notices(self) -> tuple[Notice, ...]:
        return tuple(remark() for remark in self.remarks)

    @property
    def months(self) -> pd.PeriodIndex:
        return pd.period_range(end=self.origin, periods=len(self.target), freq="M")

    @cached_property
    def fingerprint(self) -> str:
        """Of the target's own months, as ledgers have always kept it."""
        layout = (self.origin.ordinal, self.driver_names)
        digest = hashlib.sha256(repr(layout).encode())
        for values in (self.target, self.observed, self.drivers):
            digest.update(values.tobytes())
        if self.rate is not None:
            digest.update(self.rate.tobytes())
        return digest.hexdigest()

    @cached_property
    def whole_fingerprint(self) -> str:
        earlier = b"" if self.earlier is None else self.earlier.tobytes()
        newest = b"" if self.newest is None else self.newest.tobytes()
        return hashlib.sha256(self.fingerprint.encode() + earlier + newest).hexdigest()


def fill_snapshot(
    origin: pd.Period,
    target_name: str,
    known: Mapping[str, Floats],
    max_age: Mapping[str, int],
    without_delay: Collection[str],
    later: Mapping[str, Floats] | None = None,
) -> Snapshot:
    """Interpolate gaps, carry late drivers forward and drop unusable ones, saying so each time.

    `known` holds arrays of one length that end at the origin, with NaN for unknown months.
    `later` holds each driver's next 24 months likewise.
    """
    first = int(np.argmax(~np.isnan(known[target_name])))
    target = known[target_name][first:]
    remarks = _gaps(target_name, target, origin, if_recent="notable")
    drivers: dict[str, Floats] = {}
    oldest = first
    for name, whole in known.items():
        if name == target_name:
            continue
        values = whole[first:]
        seen = np.flatnonzero(~np.isnan(values))
        if not len(seen) or len(values) - seen[0] < min(_ENOUGH_DRIVER_MONTHS, len(values) // 2):
            remarks.append(_remark("driver_too_young", "notable", name))
            continue
        if age := len(values) - 1 - int(seen[-1]):
            end = _month(origin, age)
            if age > (limit := max_age[name]):
                remarks.append(_remark("driver_too_old", "notable", name, end=end, limit=limit))
                continue
            kind = "driver_without_delay" if name in without_delay else "driver_carried"
            carried = {"end": end, "origin": origin, "months": age, "option": Option("delay")}
            remarks.append(_remark(kind, "routine", name, **carried))
        if (months := len(values) - int(seen[0])) < min(len(values) - _SLIGHTLY_LATE, LONGEST):
            start = _month(origin, months - 1)
            remarks.append(_remark("driver_begins_late", "routine", name, start=start))
        remarks += _gaps(name, values, origin, if_recent="routine")
        drivers[name] = np.append(_interpolate(whole)[:first], _interpolate(values))
        oldest = min(oldest, max(int(np.argmax(~np.isnan(whole))), len(whole) - LONGEST))
    table = np.array(list(drivers.values())).reshape(len(drivers), first + len(target)).T
    newest = Newest.of([np.append(known[name], later[name]) for name in drivers]) if later else None
    for name, lead in zip(drivers, newest.leads.tolist(), strict=True) if newest else ():
        if lead > 0:
            remarks.append(_remark("driver_ahead", "routine", name, end=_month(origin, -lead)))
    return Snapshot(
        origin=origin,
        target=_interpolate(target),
        observed=~np.isnan(target),
        drivers=table[first:],
        driver_names=tuple(drivers),
        remarks=tuple(remarks),
        earlier=table[oldest:first] if oldest < first else None,
        newest=newest,
    )


def _interpolate(values: Floats) -> Floats:
    seen = np.flatnonzero(~np.isnan(values))
    return np.interp(np.arange(len(values)), seen, values[seen])


def _gaps(name: str, values: Floats, origin: pd.Period, if_recent: Severity) -> list[Remark]:
    seen = np.flatnonzero(~np.isnan(values))
    missing = seen[-1] - seen[0] + 1 - len(seen)
    if not missing:
        return []
    steps = np.diff(seen)
    if len(steps) > 1 and (steps == 3).all():
        return [_remark("quarterly", if_recent, name)]
    back = len(values) - int(seen[1:][steps > 1][-1])
    severity = if_recent if back <= _RECENT_MONTHS else "routine"
    kind = "gap" if missing == 1 else "gaps"
    return [_remark(kind, severity, name, count=missing, latest=_month(origin, back))]


def _remark(kind: str, severity: Severity, name: str, **values: object) -> Remark:
    return partial(Notice, kind, _WORDS[kind], severity, name, **values)


def _month(origin: pd.Period, months_back: int) -> str:
    return str(np.datetime64(origin.ordinal - months_back, "M"))
