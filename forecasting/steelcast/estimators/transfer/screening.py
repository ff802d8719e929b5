"""Finding the driver and delay that would best explain what a model leaves over.

This is Box and Jenkins' prewhitened cross-correlation as a score test: one pass over every driver
and delay, so that the search need only fit the most promising.
"""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from steelcast.arrays import Floats
from steelcast.estimators.polynomials import divide
from steelcast.estimators.transfer.least_squares import Estimate, solve_normal
from steelcast.estimators.transfer.space import InputRange
from steelcast.estimators.transfer.specification import Input

# Trial values of delta in 1 / (1 - delta B); zero is a driver without a denominator.
_DECAYS = (0.0, 0.5, 0.8)


def promising_inputs(estimate: Estimate, ranges: Mapping[int, InputRange]) -> list[Input]:
    """Each driver at its best delay, without and with a denominator; the most promising first."""
    longest = max(allowed.delays[-1] for allowed in ranges.values())
    gains = _gains(estimate, list(ranges), longest).tolist()
    best: dict[tuple[int, int], tuple[float, Input]] = {}
    for decay, by_driver in zip(_DECAYS, gains, strict=True):
        for (column, allowed), by_delay in zip(ranges.items(), by_driver, strict=True):
            denominator = max(int(decay > 0), allowed.denominators[0])
            if denominator in allowed.denominators and (decay or not denominator):
                delay = max(allowed.delays, key=by_delay.__getitem__)
                found = by_delay[delay], Input(column, delay, allowed.numerators[0], denominator)
                best[column, denominator] = max(found, best.get((column, denominator), found))
    return [term for _, term in sorted(best.values(), key=lambda found: -found[0])]


def _gains(estimate: Estimate, columns: list[int], longest: int) -> Floats:
    """The fall in squared error promised by each new term: (decays, columns, delays)."""
    equations, errors = estimate.equations, estimate.errors
    d = equations.specification.d
    drivers = equations.sample.differenced(d)[1:][columns, d:]
    if equations.specification.constant:  # or a level's climb from zero would pass for a signal
        drivers = drivers - drivers.mean(axis=1, keepdims=True)
    spread = np.concatenate([divide(drivers, [decay] if decay else []) for decay in _DECAYS])
    whitened = equations.whiten(spread, estimate.polynomials)[:, -len(errors) - longest :]
    delayed = sliding_window_view(whitened, len(errors), axis=1)[:, ::-1].reshape(-1, len(errors))

    jacobian = estimate.jacobian()
    shared = jacobian @ delayed.T
    explained = solve_normal(jacobian @ jacobian.T, shared)
    total = np.einsum("ij,ij->i", delayed, delayed)
    novel = np.maximum(total - (shared * explained).sum(axis=0), 1e-9 * total + 1e-250)
    gains: Floats = (delayed @ errors - (jacobian @ errors) @ explained) ** 2 / novel
    return gains.reshape(len(_DECAYS), len(columns), -1)
