"""A perceptron with one hidden layer, averaged over several seeded starts.

The starts are trained side by side in one array: on a few hundred rows that is many times
faster than a general library's loop, and a backtest trains over a hundred of them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from steelcast.arrays import Floats

_LEARNING_RATE = 0.03
_MOMENTUM, _SMOOTHING = 0.9, 0.99
_Real = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Perceptron:
    """`output = [tanh([z, 1] @ inner), 1] @ outer`, with z the standardised inputs."""

    centre: Floats
    spread: Floats
    inner: Floats
    outer: Floats
    intercept: Floats

    def predict(self, inputs: Floats) -> Floats:
        """Shape (n, k) to (n,) or (n, outputs), as the training outputs were."""
        standard = (inputs - self.centre) / self.spread
        return np.tanh(standard @ self.inner[:-1] + self.inner[-1]) @ self.outer + self.intercept

    def importances(self, inputs: Floats) -> Floats:
        """How far the output moves when each input is held at its mean. They sum to one."""
        full = self.predict(inputs)
        held = (np.where(one, self.centre, inputs) for one in np.eye(inputs.shape[1], dtype=bool))
        moves = np.array([np.sqrt(np.mean((self.predict(x) - full) ** 2)) for x in held])
        return moves / moves.sum() if moves.any() else np.full(len(moves), 1 / len(moves))


def train_perceptron(
    inputs: Floats,
    outputs: Floats,
    *,
    hidden: int = 4,
    starts: int = 5,
    penalty: float = 1e-3,
    steps: int = 500,
    seed: int = 0,
) -> Perceptron:
    """Minimise the standardised squared error plus `penalty` times the squared weights, by Adam.

    `inputs` is (n, k). `outputs` is (n,) or (n, outputs); a NaN among them is ignored.
    """
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0)
    spread = np.where(spread > 1e-12 * np.abs(centre), spread, 1.0)
    x = np.vstack([((inputs - centre) / spread).T, np.ones(len(inputs))]).astype(np.float32)
    intercept = np.nanmean(outputs, axis=0)
    size = float(np.nanstd(outputs - intercept))
    y = ((outputs - intercept) / (size or 1.0)).reshape(len(inputs), -1).T.astype(np.float32)
    row_weight = (~np.isnan(y) / np.count_nonzero(~np.isnan(y))).astype(np.float32)
    y = np.nan_to_num(y)

    split = starts * hidden * len(x)
    draws = np.random.default_rng(seed).standard_normal(split + starts * len(y) * hidden)
    weights = (0.3 / np.sqrt(len(x)) * draws).astype(np.float32)
    inner = weights[:split].reshape(starts * hidden, len(x))
    outer = weights[split:].reshape(starts, len(y), hidden)
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    for step in range(1, steps + 1):
        gradient = error_gradient(inner, outer, x, y, row_weight) + penalty * weights
        mean += (1 - _MOMENTUM) * (gradient - mean)
        square += (1 - _SMOOTHING) * (gradient * gradient - square)
        rate = _LEARNING_RATE * (1 - _SMOOTHING**step) ** 0.5 / (1 - _MOMENTUM**step)
        weights -= rate * min(1.0, 2 * (1 - step / steps)) * mean / (np.sqrt(square) + 1e-8)

    averaged = outer.astype(float).transpose(0, 2, 1).reshape(starts * hidden, *outputs.shape[1:])
    return Perceptron(centre, spread, inner.T.astype(float), averaged * size / starts, intercept)


def error_gradient(inner: _Real, outer: _Real, x: _Real, y: _Real, row_weight: _Real) -> _Real:
    """Of half the weighted squared error, summed over the starts: by `inner`, then by `outer`.

    `inner` is (starts * hidden, k), `outer` (starts, outputs, hidden), `x` (k, n)
    and `y` (outputs, n).
    """
    units = np.tanh(inner @ x).reshape(len(outer), -1, x.shape[1])
    error = (outer @ units - y) * row_weight
    back = (outer.transpose(0, 2, 1) @ error) * (1 - units * units)
    by_inner = back.reshape(len(inner), -1) @ x.T
    by_outer = error @ units.transpose(0, 2, 1)
    return np.concatenate([by_inner.ravel(), by_outer.ravel()])
