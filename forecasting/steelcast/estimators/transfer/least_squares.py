"""Conditional least squares by variable projection (Golub and Pereyra, 1973).

The linear terms are solved for exactly, and Levenberg-Marquardt steps move the polynomials. These
are held as partial autocorrelations inside a box, which keeps them stable and invertible.
"""

from operator import attrgetter
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from steelcast.arrays import Floats
from steelcast.estimators.polynomials import from_partials, partials_jacobian
from steelcast.estimators.transfer.equations import Equations, Polynomials, degrees

_BOUND = 0.999
_LONGEST_STEP = 0.5
_DAMPINGS = (1e-2, 0.3, 10.0, 300.0)


class Estimate(NamedTuple):
    """Polynomials, with the linear coefficients that are best for them."""

    equations: Equations
    partials: Polynomials
    polynomials: Polynomials
    linear: Floats
    terms: Floats
    whitened: Floats
    errors: Floats
    sse: float

    def jacobian(self) -> Floats:
        """Minus the errors' derivatives, as rows: by the linear terms, then the polynomials."""
        slopes = self.equations.slopes(self.polynomials, self.linear, self.terms, self.errors)
        return np.concatenate([self.whitened[1:], slopes]) if slopes else self.whitened[1:]


def solve_normal(gram: Floats, right: Floats) -> Floats:
    """Solve normal equations, with just enough ridge for constant or repeated columns."""
    if not len(gram):
        return right
    gram = gram.copy()
    diagonal = gram.reshape(-1)[:: len(gram) + 1]
    diagonal += 1e-13 * diagonal + 1e-250
    solution: Floats = dposv(gram, right)[1]
    return solution


def begin(equations: Equations, start: Polynomials) -> Estimate:
    """The estimate at the partials `start`, cut or padded to the degrees that are needed."""
    partials: dict[str | int, list[float]] = {}
    for key, degree in degrees(equations.specification).items():
        known = start.get(key) or [_first_guess(key, equations.specification.d)]
        partials[key] = [*known, *[0.0] * degree][:degree]
    return _project(equations, partials)


def improve(
    estimate: Estimate, tolerance: float, steps: int, worthwhile: float = np.inf
) -> Estimate:
    """Descend until a step promises less than the fraction `tolerance` of the squared error.

    Give up early if a sum of squares of `worthwhile` is plainly out of reach.
    """
    exact = estimate.equations.sample.least_variance * len(estimate.errors)
    for _ in range(steps):
        position = [partial for partials in estimate.partials.values() for partial in partials]
        if not position or estimate.sse <= exact:
            break
        gram, downhill = _normal_equations(estimate, position)
        step = solve_normal(gram, downhill)
        promised = float(step @ downhill)
        if promised < tolerance * estimate.sse or estimate.sse - 2 * promised > worthwhile:
            break
        trial = _move(estimate, step)
        # Gauss-Newton misjudges the curvature of MA terms; a parabola corrects the length.
        achieved = (estimate.sse - trial.sse) / promised
        if abs(achieved - 1) > 0.3:
            length = 1 / min(max(2 - achieved, 0.25), 10)
            trial = min(trial, _move(estimate, length * step), key=attrgetter("sse"))
        for damping in _DAMPINGS:
            if trial.sse >= estimate.sse:
                damped = gram + damping * np.diag(gram.diagonal())
                trial = _move(estimate, solve_normal(damped, downhill))
        if trial.sse >= estimate.sse:
            break
        estimate = trial
    return estimate


def _first_guess(key: str | int, d: int) -> float:
    if isinstance(key, int):
        return 0.5  # at zero a denominator cannot be told from a longer numerator
    if key == "ar":
        return 0.8 if d == 0 else 0.1  # not theta's guess, or the two would cancel
    return 0.0


def _project(equations: Equations, partials: Polynomials) -> Estimate:
    polynomials = {
        key: from_partials(values) if len(values) > 1 else values
        for key, values in partials.items()
    }
    terms = equations.terms(polynomials)
    whitened = equations.whiten(terms, polynomials)
    products = whitened[1:] @ whitened.T
    linear = solve_normal(products[:, 1:], products[:, 0])
    errors = whitened[0] - linear @ whitened[1:]
    sse = float(errors @ errors)
    return Estimate(equations, partials, polynomials, linear, terms, whitened, errors, sse)


def _normal_equations(estimate: Estimate, position: list[float]) -> tuple[Floats, Floats]:
    """Gauss-Newton's equations in the partials, without those that press against a bound."""
    jacobian = estimate.jacobian()
    row = len(estimate.linear)
    for partials in estimate.partials.values():
        if len(partials) > 1:
            rows = slice(row, row + len(partials))
            jacobian[rows] = partials_jacobian(partials) @ jacobian[rows]
        row += len(partials)
    downhill = jacobian @ estimate.errors
    for row, partial in enumerate(position, len(estimate.linear)):
        if abs(partial) >= _BOUND and partial * downhill[row] > 0:
            jacobian[row] = downhill[row] = 0
    return jacobian @ jacobian.T, downhill


def _move(estimate: Estimate, full_step: Floats) -> Estimate:
    step = full_step[len(estimate.linear) :].tolist()
    shrink = _LONGEST_STEP / max(_LONGEST_STEP, *map(abs, step))
    changes = iter(step)
    partials = {
        key: [min(max(value + shrink * next(changes), -_BOUND), _BOUND) for value in values]
        for key, values in estimate.partials.items()
    }
    return _project(estimate.equations, partials)
