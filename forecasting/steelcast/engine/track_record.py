"""Past forecasts beside the outcomes that were known at an origin."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from steelcast.arrays import Floats
from steelcast.sample import HORIZONS


@dataclass(frozen=True)
class TrackRecord:
    """The w months before an origin, oldest first, as changes from each month's own price.

    NaN marks a forecast that was not made, or an outcome that was unknown or filled in.
    """

    forecasts: Floats
    """Shape (w, 24, models)."""
    outcomes: Floats
    """Shape (w, 24)."""
    scales: Floats
    """Shape (w, 24): the size of error that was to be expected at the time."""

    @classmethod
    def of(cls, forecasts: Floats, scales: Floats, known: Floats) -> Self:
        """`known` is the target up to the origin, on the model's scale, NaN where filled in."""
        window = len(forecasts)
        recent = known[-window - 1 :]
        padded = np.pad(recent, (window + 1 - len(recent), len(HORIZONS)), constant_values=np.nan)
        outcomes = padded[np.arange(window)[:, None] + HORIZONS] - padded[:window, None]
        return cls(forecasts, outcomes, scales)
