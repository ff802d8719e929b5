"""What the price follows, how closely and how late."""

from dataclasses import dataclass

import numpy as np

from steelcast.data.snapshot import Snapshot
from steelcast.estimators.following import FITTED_MONTHS, LAGS
from steelcast.sample import Sample
from steelcast_schemas.model import Transform
from steelcast_schemas.notices import Notice

# The best of many fits explains about this share, over the number of months, by chance.
_CHANCE = 8.0
_LEAST_CLOSENESS = 0.1
_SUPPOSED_MOVE = 0.1
_WHEN = (
    "{subject} follows {driver} within the month.",
    "{subject} follows {driver} about a month later.",
    "{subject} follows {driver} about {months} months later.",
)
_HOW = (
    " A move of {move:.0%} there has meant about {effect:.1%} here, and the drivers explain "
    "{closeness:.0%} of the price's monthly changes."
)


@dataclass(frozen=True)
class Follows:
    target: str
    driver: str
    """The driver that the price has followed most closely, over the last ten years at most."""
    slope: float
    """The percent by which the price moves, in the end, when that driver moves by one."""
    delay: float
    """The average months that a move takes to arrive."""
    closeness: float
    """The share of the price's monthly changes that the drivers explain, from 0 to 1."""

    @property
    def notice(self) -> Notice:
        months = round(self.delay)
        return Notice(
            "follows",
            _WHEN[min(months, 2)] + _HOW,
            "routine",
            self.target,
            driver=self.driver,
            months=months,
            move=_SUPPOSED_MOVE,
            effect=_SUPPOSED_MOVE * self.slope,
            closeness=self.closeness,
        )


def what_it_follows(target: str, snapshot: Snapshot, transform: Transform) -> Follows | None:
    """None if no driver explains more of the price than chance would."""
    sample = Sample.of(snapshot, transform)
    fit, steps = sample.following, sample.observed[-FITTED_MONTHS:].sum() - 1
    if fit.closeness < max(_CHANCE / steps, _LEAST_CLOSENESS):
        return None
    column = int(np.argmax(fit.responses.sum(axis=0).astype(bool) * fit.shares))
    response = fit.responses[:, column]
    return Follows(
        target,
        snapshot.driver_names[column],
        slope=float(response.sum() / fit.shares[column]),
        delay=float(np.average(np.arange(LAGS), weights=response)),
        closeness=fit.closeness,
    )
