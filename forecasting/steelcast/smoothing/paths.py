"""Simulated futures of a fitted damped trend, and intervals from them."""

from dataclasses import replace

import numpy as np

from steelcast.arrays import Floats
from steelcast.smoothing.fit import DampedFit
from steelcast.smoothing.model import State
from steelcast.smoothing.process import Paths, TrendProcess
from steelcast.smoothing.random_coefficient import Match, match_random_coefficient

PATHS = 10_000
INTERVAL_QUANTILES = {"lo80": 0.1, "hi80": 0.9, "lo95": 0.025, "hi95": 0.975}
_LONGEST_WARM_UP = 120


def fitted_process(fit: DampedFit, random_coefficient: bool = False) -> Match:
    """The process that the fit estimates, with a fixed or a random coefficient."""
    if random_coefficient:
        return match_random_coefficient(fit.model, fit.sigma, len(fit.state.season), fit.variance)
    return Match(TrendProcess(fit.model.phi, fit.model.gains, fit.sigma, False, fit.variance), 0.0)


def simulate_future(
    fit: DampedFit, process: TrendProcess, horizon: int, paths: int = PATHS, *, seed: int = 0
) -> Floats:
    """Futures (paths, horizon) under `process`. Their expectation is `fit.forecast(horizon)`."""
    generator = np.random.default_rng(seed)
    start = Paths(fit.state, paths)
    if process.random_coefficient:
        _blur(start, fit, process, generator)
    return process.run(start, horizon, generator)


def simulated_intervals(
    fit: DampedFit, process: TrendProcess, horizon: int, paths: int = PATHS, *, seed: int = 0
) -> dict[str, Floats]:
    """`lo80, hi80, lo95, hi95`, each (horizon,). The parameters are taken as known."""
    futures = simulate_future(fit, process, horizon, paths, seed=seed)
    bounds = np.quantile(futures, list(INTERVAL_QUANTILES.values()), axis=0)
    return dict(zip(INTERVAL_QUANTILES, bounds, strict=True))


def _blur(
    start: Paths, fit: DampedFit, process: TrendProcess, generator: np.random.Generator
) -> None:
    """Add the smoother's error in the state, since it cannot see when the slope restarted.

    The error is drawn by running the smoother on simulated pasts whose true state is known.
    """
    if process.variance == "relative":
        sigma = process.sigma * abs(fit.state.level)
        process = replace(process, sigma=sigma, variance="constant")
    rest = State(0.0, 0.0, (0.0,) * len(start.season))
    true, smoothed = Paths(rest, len(start.level)), Paths(rest, len(start.level))
    phi = fit.model.phi
    for values in process.run(true, min(len(fit.y), _LONGEST_WARM_UP), generator).T:
        smoothed.advance(phi, fit.model.gains, values - smoothed.expected(phi))
    start.level += true.level - smoothed.level
    start.slope += true.slope - smoothed.slope
    for term, actual, estimate in zip(start.season, true.season, smoothed.season, strict=True):
        term += actual - estimate
