"""How a price that is set now and then makes up, at each reset, for its drivers' moves."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from steelcast.arrays import Floats

Rows = NDArray[np.int_]

# A rule counts by its squared error to this power, so a clearly best one decides alone.
_SHARPNESS = -6


@dataclass(frozen=True, eq=False)
class CatchingUp:
    """A mix of rules such as "the scrap price, averaged over the quarter before the reset"."""

    length: int
    slopes: Floats
    """One for each driver in each window, times the weight of that rule."""
    trust: float
    """The share of the steps' variance that the rules explain, beyond the luck of choosing."""

    @classmethod
    def fit(cls, prices: Floats, resets: Rows, drivers: Floats, length: int) -> Self | None:
        """`prices` were set in the rows `resets` of `drivers` (n, k), and held for `length`.

        There is no answer if the drivers explain no more than luck would.
        """
        steps, moves = np.diff(prices), np.diff(_readings(drivers, resets, length), axis=0)
        spread = float(np.var(steps)) * len(steps)
        if not moves.size or not spread:
            return None
        slopes = np.maximum(steps @ moves, 0) / np.maximum((moves**2).sum(axis=0), 1e-300)
        unexplained = ((steps[:, None] - moves * slopes) ** 2).sum(axis=0) / spread + 1e-9
        weights = (unexplained / unexplained.min()) ** _SHARPNESS
        luck = len(slopes) ** (2 / len(steps))
        trust = 1 - luck * float(unexplained.min())
        return cls(length, slopes * weights / weights.sum(), trust) if trust > 0 else None

    def changes(self, drivers: Floats, resets: Rows) -> Floats:
        """The price's change from the first of the `resets` to each of them."""
        levels = _readings(drivers, resets, self.length) @ self.slopes
        return np.asarray(levels - levels[0])


def _readings(drivers: Floats, resets: Rows, length: int) -> Floats:
    """Shape (resets, windows * k): each driver's mean over each window of months before a reset."""
    windows = ([0], [1], range(1, length + 1), range(2, length + 2))
    rows = (np.subtract.outer(resets, back).clip(0) for back in windows)
    return np.hstack([drivers[window].mean(axis=1) for window in rows])
