"""What was known at one origin, with its gaps filled from that knowledge alone."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Mask

# Thirty years: older months describe another industry, and would only cost time.
LONGEST = 360
# Fewer months cannot show whether a driver matters.
_ENOUGH_DRIVER_MONTHS = 60
_SLIGHTLY_LATE = 2


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Monthly values from the target's first month to the origin. It is all that a model sees."""

    origin: pd.Period
    target: Floats
    """Shape (n,), in price units."""
    observed: Mask
    """False where the target was filled in."""
    drivers: Floats
    """Shape (n, k). Before its first month, a driver repeats its first value."""
    driver_names: tuple[str, ...]
    notices: tuple[str, ...] = ()

    @property
    def months(self) -> pd.PeriodIndex:
        return pd.period_range(end=self.origin, periods=len(self.target), freq="M")

    @cached_property
    def fingerprint(self) -> str:
        layout = (self.origin.ordinal, self.driver_names)
        digest = hashlib.sha256(repr(layout).encode())
        for values in (self.target, self.observed, self.drivers):
            digest.update(values.tobytes())
        return digest.hexdigest()


def fill_snapshot(
    origin: pd.Period,
    target_name: str,
    known: Mapping[str, Floats],
    max_age: Mapping[str, int],
    late_advice: Mapping[str, str],
) -> Snapshot:
    """Interpolate gaps, carry late drivers forward and drop unusable ones, saying so each time.

    `known` holds arrays of one length that end at the origin, with NaN for unknown months.
    """
    first = int(np.argmax(~np.isnan(known[target_name])))
    target = known[target_name][first:]
    notices = _gap_notices(target_name, target, origin)
    drivers: dict[str, Floats] = {}
    for name, whole in known.items():
        if name == target_name:
            continue
        values = whole[first:]
        seen = np.flatnonzero(~np.isnan(values))
        if not len(seen) or len(values) - seen[0] < min(_ENOUGH_DRIVER_MONTHS, len(values) // 2):
            notices.append(f"{name} was left out: it has too little history.")
            continue
        if age := len(values) - 1 - int(seen[-1]):
            ending = f"{name} ends in {_month(origin, age)}"
            if age > max_age[name]:
                notices.append(f"{ending}, over {max_age[name]} months back, and was left out.")
                continue
            advice = late_advice.get(name, "").format(months=age)
            notices.append(f"{ending}; its last value was carried to {_month(origin, 0)}.{advice}")
        if (months := len(values) - int(seen[0])) < min(len(values) - _SLIGHTLY_LATE, LONGEST):
            began = _month(origin, months - 1)
            notices.append(f"{name} begins in {began}, and counts as unchanged before that.")
        notices += _gap_notices(name, values, origin)
        drivers[name] = _interpolate(values)
    return Snapshot(
        origin=origin,
        target=_interpolate(target),
        observed=~np.isnan(target),
        drivers=np.array(list(drivers.values())).reshape(len(drivers), len(target)).T,
        driver_names=tuple(drivers),
        notices=tuple(notices),
    )


def _interpolate(values: Floats) -> Floats:
    seen = np.flatnonzero(~np.isnan(values))
    return np.interp(np.arange(len(values)), seen, values[seen])


def _gap_notices(name: str, values: Floats, origin: pd.Period) -> list[str]:
    seen = np.flatnonzero(~np.isnan(values))
    missing = seen[-1] - seen[0] + 1 - len(seen)
    if not missing:
        return []
    steps = np.diff(seen)
    if len(steps) > 1 and (steps == 3).all():
        return [f"{name} is quarterly; the months between its values were interpolated."]
    latest = _month(origin, len(values) - int(seen[1:][steps > 1][-1]))
    if missing == 1:
        return [f"{name} has no value for {latest}; it was interpolated."]
    return [f"{name} lacks {missing} months, the latest {latest}; they were interpolated."]


def _month(origin: pd.Period, months_back: int) -> str:
    return str(np.datetime64(origin.ordinal - months_back, "M"))
