"""Fitting the damped trend, and using the result."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from steelcast.arrays import Floats
from steelcast.smoothing.arima import ArimaForm, ErrorFilter
from steelcast.smoothing.initial import LOCAL_POINTS, Initial, initial_states
from steelcast.smoothing.least_squares import best_parameters
from steelcast.smoothing.model import DampedTrend, State, Variance
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import suggest

LONGEST_SEASON = 366
_LARGEST_VALUE = 1e100


@dataclass(frozen=True, eq=False)
class DampedFit:
    """A fitted damped trend: the states before the first value and after the last."""

    model: DampedTrend
    variance: Variance
    initial: State
    state: State
    y: Floats
    errors: Floats

    @property
    def fitted(self) -> Floats:
        """One-step forecasts (n,). `errors` are y less these."""
        return self.y - self.errors

    @property
    def sigma(self) -> float:
        """The root mean squared one-step error; a fraction, if the variance is relative."""
        errors = self.errors / self.fitted if self.variance == "relative" else self.errors
        return float(np.sqrt(np.mean(errors**2)))

    @property
    def arima(self) -> ArimaForm:
        """The ARIMA model with the same forecasts."""
        return ArimaForm.of(self.model.phi, self.model.gains, len(self.state.season))

    def forecast(self, horizon: int) -> Floats:
        """The next `horizon` values."""
        return self.model.forecast(self.state, horizon)


def fit_damped_trend(
    y: Floats,
    initial: Initial = "local",
    season: int | None = None,
    variance: Variance = "constant",
) -> DampedFit:
    """Fit `DampedTrend` to y (n,) by least squares, with each parameter in [0, 1].

    `initial` draws the starting line through the first five values or all of them. `season` is
    the period of an additive season. A `relative` variance makes errors proportional to the
    forecast, and is fitted by maximum likelihood.
    """
    return fit_many([y], initial, season, variance)[0]


def fit_many(
    series: Sequence[Floats],
    initial: Initial = "local",
    season: int | None = None,
    variance: Variance = "constant",
) -> list[DampedFit]:
    """`fit_damped_trend` on each series, with the same results in a fraction of the time."""
    check_options(initial, season, variance)
    by_length = defaultdict(list)
    for position, y in enumerate(series):
        if problem := unfit_because(np.asarray(y, dtype=float), season, variance):
            raise SteelcastError(f"The series {problem}")
        by_length[len(y)].append(position)
    fits: dict[int, DampedFit] = {}
    for positions in by_length.values():
        batch = np.array([series[position] for position in positions], dtype=float)
        fits.update(zip(positions, _fit_batch(batch, initial, season or 1, variance), strict=True))
    return [fits[position] for position in range(len(series))]


def check_options(initial: Initial, season: int | None, variance: Variance) -> None:
    """Refuse options that `fit_damped_trend` does not know."""
    for name, value, kind in ("initial", initial, Initial), ("variance", variance, Variance):
        if value not in get_args(kind):
            raise SteelcastError(f"{name} cannot be '{value}'. {suggest(value, get_args(kind))}")
    if season is not None and not 1 <= season <= LONGEST_SEASON:
        raise SteelcastError(f"The season is {season}. Give a period from 2 to {LONGEST_SEASON}.")


def fewest_values(season: int | None) -> int:
    """Five, or two full cycles."""
    return max(LOCAL_POINTS, 2 * (season or 1))


def unfit_because(y: Floats, season: int | None, variance: Variance) -> str | None:
    """The end of a sentence on why y cannot be fitted, with the remedy; None if it can."""
    if y.ndim != 1:
        return f"has shape {y.shape}. Give one series at a time."
    if len(y) < (needed := fewest_values(season)):
        remedy = "Give more, or leave out the season." if needed > LOCAL_POINTS else "Give more."
        return f"has {len(y)} values and needs {needed}. {remedy}"
    if not np.abs(y).max() < _LARGEST_VALUE:
        return "has a missing, infinite or absurdly large value. Fill it in or correct it."
    if variance == "relative" and y.min() <= 0:
        return "has a value of zero or less. Use the constant variance."
    return None


def _fit_batch(y: Floats, initial: Initial, period: int, variance: Variance) -> list[DampedFit]:
    levels, slopes, seasons = initial_states(y, initial, period)
    error_filter = ErrorFilter(y, levels, slopes, seasons)
    parameters = best_parameters(y, error_filter, variance)
    errors = error_filter.errors(np.arange(len(y)), parameters[:, None])[:, 0]
    fits = []
    for i, row in enumerate(parameters.tolist()):
        model = DampedTrend(*row)
        start = State(levels.item(i), slopes.item(i), tuple(seasons[i].tolist()))
        end = _final_state(model, start, y[i], errors[i])
        fits.append(DampedFit(model, variance, start, end, y[i], errors[i]))
    return fits


def _final_state(model: DampedTrend, start: State, y: Floats, errors: Floats) -> State:
    """The recursions summed up, given the errors."""
    n, period = len(y), len(start.season)
    level_gain, slope_gain, season_gain = model.gains
    fading = model.phi ** np.arange(n - 1.0, -1, -1)
    slope = model.phi**n * start.slope + slope_gain * (fading * errors).sum()
    season = start.season + season_gain * np.bincount((np.arange(n) % period), errors)
    season = season[(n + np.arange(period)) % period]
    level = y[-1] - season[-1] - (1 - level_gain - season_gain) * errors[-1]
    return State(float(level), float(slope), tuple(season.tolist()))
