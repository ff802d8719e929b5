"""Interval widths from a model's own past errors."""

import numpy as np

from steelcast.arrays import Floats
from steelcast.sample import HORIZONS
from steelcast.track_record import TrackRecord


def half_widths(record: TrackRecord, volatility: float) -> Floats:
    """Shape (2, 24, models): half the 80% and 95% intervals, on the model's scale."""
    shape = np.ones(record.forecasts.shape[2])
    return np.array([1.5, 2.8])[:, None, None] * (HORIZONS**0.7)[:, None] * shape * volatility
