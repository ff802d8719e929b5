"""The Diebold-Mariano test on forecasts of many horizons, with each origin as one observation."""

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.vintages import ordinals
from steelcast.evaluation.comparison import DieboldMariano, diebold_mariano


def overlap(origins: pd.Index, horizons: "pd.Index | pd.Series[int]") -> int:
    """How many origins fit inside the longest horizon, and so share outcomes."""
    spacing = np.diff(ordinals(origins)).min(initial=12)
    return int(np.ceil(horizons.to_numpy().max(initial=1) / spacing))


def compare_origins(first: Floats, second: Floats, overlapping: int) -> DieboldMariano:
    """Test two models' mean percentage errors at each origin. Negative favours the first."""
    # Two ways to one forecast differ by rounding, which the test would take for evidence.
    return diebold_mariano((first - second).round(9), overlapping, cautious=True)
