"""Many small minimisations over the closed unit box at once, by projected Newton steps.

SciPy's bounded optimisers take one problem a call, and on three parameters that call's overhead
is ten times the arithmetic. Each problem here follows its own path, whatever shares its batch.
"""

from collections.abc import Callable
from functools import cache
from itertools import combinations

import numpy as np

from steelcast.arrays import Floats, Ints

# From problem numbers (m,) and points (m, p, k) to values (m, p). It must be smooth and of order
# one, like a log sum of squares, and defined a hair outside the box.
Objective = Callable[[Ints, Floats], Floats]

_SPACING = 1e-5
_LONGEST_STEP = 0.5
_MOST_STEPS = 40
_TOLERANCE = 1e-7


def minimise(objective: Objective, starts: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Local minima (m, k) and their values (m,), from `starts` (m, k) whose values are given."""
    points, values = starts.copy(), values.copy()
    moving = np.arange(len(points))
    caution = np.ones(len(points))
    offsets, differencing = _stencil(points.shape[1])
    for _ in range(_MOST_STEPS):
        here, value = points[moving], values[moving]
        rises = objective(moving, here[:, None] + offsets) - value[:, None]
        rises[~np.isfinite(rises).all(axis=1)] = 0
        derivatives = (rises[:, None, None] * differencing).sum(axis=-1)
        step, promised = _newton_step(here, derivatives[:, 0], derivatives[:, 1:])
        trials = _along(here, step * caution[moving, None])
        reached = objective(moving, trials)
        best = np.arange(len(moving)), reached.argmin(axis=1)
        better = reached[best] < value
        points[moving[better]], values[moving[better]] = trials[best][better], reached[best][better]
        caution[moving] = np.where(better, 1, caution[moving] / 20)
        moving = moving[promised * caution[moving] > _TOLERANCE]
        if not len(moving):
            break
    return points, values


@cache
def _stencil(k: int) -> tuple[Floats, Floats]:
    """Offsets (p, k), and the weights (1 + k, k, p) that make gradient and Hessian of the rises."""
    axes, pairs = np.eye(k), list(combinations(range(k), 2))
    offsets = np.vstack([axes, -axes, *(axes[i] + axes[j] for i, j in pairs)])
    rise = np.eye(len(offsets))
    weights = np.empty((1 + k, k, len(offsets)))
    weights[0] = (rise[:k] - rise[k : 2 * k]) / (2 * _SPACING)
    for i in range(k):
        weights[1 + i, i] = (rise[i] + rise[k + i]) / _SPACING**2
    for both, (i, j) in enumerate(pairs, 2 * k):
        weights[1 + i, j] = weights[1 + j, i] = (rise[both] - rise[i] - rise[j]) / _SPACING**2
    return offsets * _SPACING, weights


def _newton_step(points: Floats, gradient: Floats, hessian: Floats) -> tuple[Floats, Floats]:
    """The step in the coordinates that no bound holds, and the fall that it promises."""
    free = ~(((points <= 0) & (gradient >= 0)) | ((points >= 1) & (gradient <= 0)))
    curvature, axes = np.linalg.eigh(hessian * (free[:, :, None] & free[:, None]))
    slope = (axes * (gradient * free)[:, :, None]).sum(axis=1)
    # Absolute curvature turns a saddle into a way down, and the floor bounds the step.
    along = -slope / np.maximum(np.abs(curvature), np.abs(slope) / _LONGEST_STEP + 1e-4)
    return (axes * along[:, None]).sum(axis=2) * free, -(slope * along).sum(axis=1)


def _along(points: Floats, step: Floats) -> Floats:
    """Points (m, 3, k) to try: a long step, Newton's, and one that stops short or at a bound."""
    room = np.where(step > 0, 1 - points, points)
    to_bound = np.where(room > 0, room / (np.abs(step) + 1e-300), 1).min(axis=1)
    lengths = np.ones((len(points), 3, 1))
    lengths[:, 0, 0] = 2.5
    lengths[:, 2, 0] = np.where(to_bound < 1, to_bound * (1 + 1e-9), 0.3)
    return (points[:, None] + lengths * step[:, None]).clip(0, 1)
