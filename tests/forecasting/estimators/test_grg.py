from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog

from steelcast.estimators.grg import grg_weights
from steelcast_schemas.errors import SteelcastError

KINDS = ["plain", "duplicate", "average", "near", "biased", "few_rows", "rounded", "scales"]


def problem(kind, k, seed=0):
    """Synthetic prices, members and observation weights."""
    rng = np.random.default_rng([seed, k, KINDS.index(kind)])
    n = 4 if kind == "few_rows" else 60
    actual = 500 + rng.normal(0, 10, n).cumsum()
    errors = rng.normal(0, 10, (n, 1)) + rng.normal(0, rng.uniform(1, 15, k), (n, k))
    if kind == "duplicate":
        errors[:, -1] = errors[:, 0]
    elif kind == "average":
        errors[:, -1] = errors[:, :2].mean(axis=1)
    elif kind == "near":
        errors = errors[:, :1] + errors * 10.0 ** rng.uniform(-5, -2, k)
    elif kind == "biased":
        errors += rng.uniform(0, 60, k)
    elif kind == "scales":
        errors *= 10.0 ** rng.uniform(-2, 3, k)
    elif kind == "rounded":
        actual, errors = actual.round(-2), errors.round(-1)
    return actual[:, None] + errors, actual, rng.uniform(0.2, 2, n) if k % 2 else np.ones(n)


def exact_squared(forecasts, actual, shares, constrained):
    """Least squares, on every face of the simplex if constrained."""
    design, goal = forecasts * np.sqrt(shares)[:, None], actual * np.sqrt(shares)
    if not constrained:
        return np.sum((design @ np.linalg.lstsq(design, goal)[0] - goal) ** 2)
    best = np.inf
    for size in range(1, design.shape[1] + 1):
        for first, *rest in combinations(range(design.shape[1]), size):
            moves, missed = design[:, rest] - design[:, [first]], goal - design[:, first]
            weights = np.linalg.lstsq(moves, missed)[0]
            if (weights >= 0).all() and weights.sum() <= 1:
                best = min(best, np.sum((moves @ weights - missed) ** 2))
    return best


def exact_mape(forecasts, actual, shares, constrained):
    """The loss at the solution of the linear program."""
    n, k = forecasts.shape
    rows, goal = np.hstack([forecasts, np.eye(n), -np.eye(n)]), actual
    if constrained:
        rows, goal = np.vstack([rows, np.arange(k + 2 * n) < k]), np.r_[actual, 1]
    cost = np.r_[np.zeros(k), shares / actual, shares / actual]
    bounds = [(0 if constrained else None, None)] * k + [(0, None)] * 2 * n
    weights = linprog(1e4 * cost, A_eq=rows, b_eq=goal, bounds=bounds).x[:k]
    return shares @ np.abs(1 - forecasts @ weights / actual)


@pytest.mark.parametrize("constrained", [True, False])
@pytest.mark.parametrize("loss", ["squared", "mape"])
@pytest.mark.parametrize("kind", KINDS)
def test_matches_an_exact_solver_in_any_order(kind, loss, constrained, seed=0):
    for k in range(1, 11):
        forecasts, actual, shares = problem(kind, k, seed)
        options = {"constrained": constrained, "loss": loss, "sample_weight": shares}
        weights = grg_weights(forecasts, actual, **options)
        errors = actual - forecasts @ weights
        found = shares @ (errors**2 if loss == "squared" else np.abs(errors / actual))
        exact = exact_squared if loss == "squared" else exact_mape
        best = exact(forecasts, actual, shares, constrained)
        assert found == pytest.approx(best, rel=1e-6, abs=1e-8)
        if constrained:
            assert weights.min() >= 0
            assert weights.sum() == pytest.approx(1, abs=1e-12)
        order = np.random.default_rng(k).permutation(k)
        assert (grg_weights(forecasts[:, order], actual, **options) == weights[order]).all()


def test_two_members_get_the_bates_granger_weight():
    actual = np.full(4, 10.0)
    errors = np.array([[1, 2], [-1, 2], [1, -2], [-1, -2]])
    weights = grg_weights(actual[:, None] + errors, actual, constrained=True)
    assert weights == pytest.approx([0.8, 0.2])


@pytest.mark.parametrize("loss", ["squared", "mape"])
def test_perfect_twins_share_all_the_weight(loss):
    actual = np.arange(1.0, 9.0)
    forecasts = np.column_stack([actual, actual + 1, actual])
    weights = grg_weights(forecasts, actual, constrained=True, loss=loss)
    assert weights == pytest.approx([0.5, 0, 0.5], abs=1e-8)


def test_mape_refuses_a_zero_actual():
    with pytest.raises(SteelcastError, match="zero"):
        grg_weights(np.ones((3, 2)), np.arange(3.0), constrained=True, loss="mape")
