"""A snapshot on the scale that models work in."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from steelcast.arrays import Floats, Ints, Mask
from steelcast.data.newest import Newest
from steelcast.data.snapshot import LONGEST, Snapshot
from steelcast.estimators.decomposition import trendiness
from steelcast.estimators.following import Following, fit_following
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import MAX_HORIZON, Transform
from steelcast_schemas.notices import Notice, Option

HORIZONS = np.arange(1, MAX_HORIZON + 1)
REFERENCE_MONTHS = 60
"""A driver that has been moving for this long is a reference: it gets a forecast of its own."""


@dataclass(frozen=True, eq=False)
class Sample:
    """The target `y` (n,) and drivers `x` (n, k), ending at the origin."""

    y: Floats
    observed: Mask
    x: Floats
    logged: Mask
    """Which drivers are in logs: under the log transform, those that were always positive."""
    origin: int
    """The ordinal of the last month; `origin % 12` is 0 in January."""
    earlier_x: Floats | None = None
    """Shape (m, k): the drivers before the target began."""
    in_logs: bool = True
    """Whether the target is."""
    newest: Newest | None = None
    """How far the drivers had got, on the scale of `x`."""

    def __post_init__(self) -> None:
        for name in ("y", "observed", "x", "logged"):
            object.__setattr__(self, name, _read_only(getattr(self, name)))

    @classmethod
    def of(cls, snapshot: Snapshot, transform: Transform, logged: Mask | None = None) -> Self:
        if transform == "log" and (snapshot.target <= 0).any():
            row = int(np.argmax((snapshot.target <= 0) & snapshot.observed))
            raise SteelcastError(
                Notice(
                    "no_logarithm",
                    "The price for {month} is {price:g}, which has no "
                    "logarithm. Correct it, or set the transform to none ({option} none).",
                    month=snapshot.months[row],
                    price=snapshot.target[row],
                    option=Option("transform"),
                )
            )
        drivers, y = snapshot.whole_drivers[-LONGEST:], snapshot.target[-LONGEST:]
        newest = snapshot.newest
        if logged is None:
            seen = np.vstack([drivers, newest.ahead]) if newest else drivers
            logged = np.asarray((seen > 0).all(axis=0) & (transform == "log"))
        if newest:
            ahead = np.where(newest.leads > 0, newest.ahead, drivers[-1])
            newest = Newest(newest.leads, np.log(ahead, out=ahead, where=logged))
        x = _read_only(np.log(drivers, out=drivers.copy(), where=logged))
        return cls(
            y=to_model_scale(y, transform),
            observed=snapshot.observed[-LONGEST:],
            x=x[-len(y) :],
            logged=logged,
            origin=snapshot.origin.ordinal,
            earlier_x=x[: -len(y)],
            in_logs=transform == "log",
            newest=newest,
        )

    @cached_property
    def largest_change(self) -> float:
        """A forecast that moves further than this, four times the price's range, has blown up."""
        return 4 * float(np.ptp(self.y)) + 1e-6 * (1 + abs(float(self.y[-1])))

    @cached_property
    def trendiness(self) -> float:
        return float(trendiness(self.y))

    @cached_property
    def whole_x(self) -> Floats:
        """Shape (m + n, k): all of the drivers' past."""
        return self.x if self.earlier_x is None else _read_only(np.vstack([self.earlier_x, self.x]))

    @cached_property
    def references(self) -> Mask:
        """Which drivers are references."""
        early = self.whole_x[: max(len(self.whole_x) + 2 - REFERENCE_MONTHS, 0)]
        return np.asarray((early != self.whole_x[0]).any(axis=0))

    @cached_property
    def y_unit(self) -> float:
        """A change in `y` over this is a share of the price."""
        return 1.0 if self.in_logs else float(_recent_size(self.y))

    @cached_property
    def x_units(self) -> Floats:
        return np.where(self.logged, 1.0, _recent_size(self.x))

    def relative_x(self, units: Floats | None = None) -> Floats:
        return self.whole_x / (self.x_units if units is None else units)

    @cached_property
    def following(self) -> Following:
        return fit_following(self.y / self.y_unit, self.observed, self.relative_x())

    @cached_property
    def series(self) -> Floats:
        """Shape (n, 1 + k): the target beside its drivers."""
        return _read_only(np.column_stack([self.y, self.x]))

    @cached_property
    def driver_paths(self) -> Floats:
        """Shape (24, k): the values already known, then level, unless a scenario says otherwise."""
        level = np.tile(self.x[-1], (MAX_HORIZON, 1))
        return _read_only(
            np.where(self.leads > 0, self.newest.ahead, level) if self.newest else level
        )

    @cached_property
    def leads(self) -> Ints:
        """The months from the origin to each driver's newest value. Negative if it is late."""
        return self.newest.leads if self.newest else np.zeros(self.x.shape[1], np.int64)

    @cached_property
    def known_ahead(self) -> Mask:
        """Shape (24, k): which of `driver_paths` are published values."""
        return HORIZONS[:, None] <= self.leads

    def beyond(self, expected: Floats | float = 0.0) -> Floats:
        """Shape (24, k): how far the drivers are known to have gone beyond the `expected` changes.

        After a driver's newest value the difference stays. It is 0 for one that is not ahead.
        """
        missed = self.driver_paths - self.x[-1] - expected
        months = np.minimum(HORIZONS[:, None], self.leads).clip(1)
        return np.where(self.leads > 0, np.take_along_axis(missed, months - 1, axis=0), 0.0)


def _recent_size(values: Floats) -> Floats:
    size = np.abs(values[-12:]).mean(axis=0)
    return np.where(size > 0, size, 1.0)


def _read_only(values: Floats) -> Floats:
    """Members share a sample, so none may write to it."""
    view = values.view()
    view.flags.writeable = False
    return view


def to_model_scale(prices: Floats, transform: Transform) -> Floats:
    return np.log(prices) if transform == "log" else prices


def moved(price: float | Floats, changes: Floats, transform: Transform) -> Floats:
    """The prices that result from `changes` on the model's scale."""
    return price * np.exp(changes) if transform == "log" else price + changes
