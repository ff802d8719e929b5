"""Combination weights by the generalized reduced gradient (GRG) method.

Each active constraint eliminates one basic variable, the search moves the other variables
against the reduced gradient, and the basis changes when a variable reaches a bound.
"""

from typing import Literal

import numpy as np

from steelcast.arrays import Floats
from steelcast_schemas.errors import SteelcastError

Objective = Literal["squared", "mape"]

_TOLERANCE = 1e-10


def grg_weights(
    forecasts: Floats,
    actual: Floats,
    *,
    constrained: bool,
    loss: Objective = "squared",
    sample_weight: Floats | None = None,
) -> Floats:
    """The weights w, shape (k,), that minimise the loss of `forecasts @ w`.

    With e = actual - forecasts @ w, the loss is sum(s * e^2) or sum(s * |e / actual|), where
    `forecasts` is (n, k), and `actual` and the sample weights s are (n,). Constrained weights
    are non-negative and sum to one; unconstrained weights are free. There is no constant
    (Terregrossa and Şener, 2023). Identical members share their weight equally.
    """
    # Solving for the distinct members in a fixed order makes the given order irrelevant,
    # even where the minimum is not unique.
    keys = [member.tobytes() for member in forecasts.T]
    distinct = sorted(set(keys))
    members = forecasts.T[[keys.index(key) for key in distinct]]

    scale = np.ones(len(actual)) if sample_weight is None else sample_weight
    if loss == "squared":
        scale = np.sqrt(scale)
    elif actual.all():
        scale = scale / scale.mean() / np.abs(actual)
    else:
        raise SteelcastError("MAPE is undefined where the actual is zero. Use squared error.")

    # Weights that sum to one combine the errors, which are far less collinear than the levels.
    design = ((members - actual if constrained else members) * scale).T
    if constrained and loss == "squared":
        weights = _least_squares_on_simplex(design.T @ design)
    elif constrained:
        weights = _least_absolute(design, np.zeros(len(actual)), on_simplex=True)
    elif loss == "squared":
        # With nothing to eliminate, the reduced gradient is the gradient: one Newton step ends it.
        weights = np.linalg.lstsq(design, actual * scale)[0]
    else:
        weights = _least_absolute_free(design, actual * scale)
    return np.array([weights[distinct.index(key)] / keys.count(key) for key in keys])


def _least_squares_on_simplex(gram: Floats) -> Floats:
    """Minimise w'Gw, starting from the best member and releasing one bound at a time."""
    weights = np.zeros(len(gram))
    weights[gram.diagonal().argmin()] = 1.0
    previous = np.inf
    while True:
        gradient = gram @ weights
        value = float(weights @ gradient)
        entering = int(gradient.argmin())
        # By convexity, twice this gap bounds the distance from the minimum.
        if value - gradient[entering] <= _TOLERANCE * value or not value < previous:
            return weights / float(weights.sum())
        previous = value
        free = weights > 0
        free[entering] = True
        while (blocked := _newton_step(gram, weights, free.nonzero()[0].tolist())) is not None:
            free[blocked] = False


def _newton_step(gram: Floats, weights: Floats, free: list[int]) -> int | None:
    """Move the free weights in place; return the one whose bound cut the step short, if any."""
    # The largest weight is basic: it is one minus the others, and the furthest from its bound.
    basic = int(weights.argmax())
    free.remove(basic)
    moves = np.eye(len(gram))[free]
    moves[:, basic] = -1.0
    projected = moves @ gram
    hessian = projected @ moves.T
    # A ridge the size of the rounding error keeps collinear members solvable.
    hessian.flat[:: len(free) + 1] += 1e-14 * (gram.diagonal()[free] + gram[basic, basic])
    goal = weights - np.linalg.solve(hessian, projected @ weights) @ moves
    if goal.min() >= 0:
        weights[:] = goal
        return None
    length, blocked = _first_bound(weights, goal - weights)
    np.maximum(weights + length * (goal - weights), 0.0, out=weights)
    weights[blocked] = 0.0
    return blocked


def _first_bound(weights: Floats, direction: Floats) -> tuple[float, int]:
    """How far the weights can move before one reaches zero, and which one does."""
    room = np.divide(weights, -direction, out=np.full(len(weights), np.inf), where=direction < 0)
    blocked = int(room.argmin())
    return room[blocked], blocked


def _least_absolute_free(design: Floats, goal: Floats) -> Floats:
    """Minimise sum|Aw - b| in orthonormal coordinates, where collinearity does no harm."""
    left, singular, right = np.linalg.svd(design, full_matrices=False)
    kept = singular > singular[0] * max(design.shape) * np.finfo(float).eps
    if not kept.any():
        return np.zeros(design.shape[1])
    coordinates = _least_absolute(left[:, kept], goal, on_simplex=False)
    return np.asarray((coordinates / singular[kept]) @ right[kept])


def _least_absolute(design: Floats, goal: Floats, *, on_simplex: bool) -> Floats:
    """Minimise sum|Aw - b| exactly, treating each residual as a variable with a kink at zero.

    At every step k quantities are held, and determine the rest: residuals at zero, weights, and
    on the simplex their sum. The one with the steepest reduced gradient is released, and whatever
    ends the descent, a kink or a bound, is held in its place.
    """
    n, k = design.shape
    # Separates coinciding kinks, among which the basis could cycle.
    goal = goal + np.random.default_rng(0).uniform(-_TOLERANCE, _TOLERANCE, n)
    quantities = np.vstack([design, np.eye(k), np.ones(k)])
    held = n + np.arange(k)
    if on_simplex:
        held[0] = n + k
    weights = np.full(k, 1 / k)
    for _ in range(100 * (n + k)):
        moves = np.linalg.inv(quantities[held])
        residuals = design @ weights - goal
        residuals[held[held < n]] = 0.0
        reduced = np.sign(residuals) @ design @ moves
        slopes = (held < n) - np.abs(reduced)
        if on_simplex:
            at_bound = np.isin(held, n + np.flatnonzero(weights == 0))
            slopes[(held == n + k) | (at_bound & (reduced > 0))] = 0.0
        released = int(slopes.argmin())
        if slopes[released] > -10 * _TOLERANCE:
            return weights / weights.sum() if on_simplex else weights
        direction = -np.sign(reduced[released]) * moves[:, released]
        others = np.delete(held, released)
        direction[others[(others >= n) & (others < n + k)] - n] = 0.0
        length, held[released] = _lowest_kink(residuals, design @ direction, slopes[released])
        room, blocked = _first_bound(weights, direction)
        if on_simplex and room <= length:
            weights = np.maximum(weights + room * direction, 0.0)
            weights[blocked], held[released] = 0.0, n + blocked
        else:
            weights = weights + length * direction
    raise SteelcastError("The weights for MAPE did not converge. Use squared error.")


def _lowest_kink(residuals: Floats, rates: Floats, slope: float) -> tuple[float, int]:
    """The exact line search: the step at which the slope turns, and the residual zeroed there."""
    shrinking = np.flatnonzero(residuals * rates < 0)
    lengths = -residuals[shrinking] / rates[shrinking]
    order = lengths.argsort()
    slopes = slope + 2 * np.abs(rates[shrinking[order]]).cumsum()
    turn = order[min(int(np.searchsorted(slopes, 0.0)), len(order) - 1)]
    return lengths[turn], int(shrinking[turn])
