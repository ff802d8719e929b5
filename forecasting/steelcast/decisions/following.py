"""What the price follows, how closely and how late, and how well that has been forecast."""

from dataclasses import dataclass

import numpy as np

from steelcast.data.snapshot import Snapshot
from steelcast.estimators.following import FITTED_MONTHS, LAGS
from steelcast.models.references import fit_references
from steelcast.sample import HORIZONS, REFERENCE_MONTHS, Sample
from steelcast_schemas.model import Transform
from steelcast_schemas.notices import Notice

# The best of many fits explains about this share, over the number of months, by chance.
_CHANCE = 8.0
_LEAST_CLOSENESS = 0.1
_SUPPOSED_MOVE = 0.1
_YEAR = HORIZONS[:12]
_TRIED_MONTHS_AGO = range(120, 11, -3)
_FEWEST_TRIES = 24
_RECORD = (
    "{subject} has too short a record of its own, but it borrows the forecast of {driver}. "
    "Tried at {tries} earlier dates, that forecast "
)
_BETTER = "had an error {gain:.0%} smaller than the better naive forecast's."
_NO_BETTER = "was no better than a naive one."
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


def borrowed_record(follows: Follows, snapshot: Snapshot, transform: Transform) -> Notice | None:
    """How the followed driver's own forecast has done, if its history is long enough to tell."""
    sample, column = Sample.of(snapshot, transform), snapshot.driver_names.index(follows.driver)
    levels, errors = sample.relative_x(), []
    own = levels[:, column]
    began = max(int(np.argmax(own != own[0])) - 1, 0)
    for ago in _TRIED_MONTHS_AGO:
        if (then := len(own) - 1 - ago) - began >= REFERENCE_MONTHS:
            ours = fit_references(sample, ago).changes(levels[: then + 1], sample.origin - ago)
            drift = _YEAR * (own[then] - own[began]) / (then - began)
            forecasts = np.array([ours[: len(_YEAR), column], drift, 0 * drift])
            errors.append(np.abs(own[then] + forecasts - own[then + _YEAR]).mean(axis=1))
    if len(errors) < _FEWEST_TRIES:
        return None
    error, *naive = np.mean(errors, axis=0)
    gain = 1 - error / min(naive) if min(naive) else 0.0
    words = _RECORD + (_BETTER if gain >= 0.005 else _NO_BETTER)
    values = {"driver": follows.driver, "tries": len(errors), "gain": gain}
    return Notice("borrowed_record", words, "routine", follows.target, **values)
