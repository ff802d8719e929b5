"""The state from which smoothing starts."""

from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from steelcast.arrays import Floats

Initial = Literal["local", "global"]

LOCAL_POINTS = 5
_LOCAL_CYCLES = 3


def initial_states(y: Floats, initial: Initial, period: int) -> tuple[Floats, Floats, Floats]:
    """Level (series,), slope (series,) and season (series, period) at time 0, for y (series, n).

    The season is classical decomposition's, from the first three cycles (local) or all (global).
    Level and slope are those of a line through the first five adjusted values, or all of them.
    """
    local = initial == "local"
    season = np.zeros((len(y), 1))
    if period > 1:
        early = y[:, : _LOCAL_CYCLES * period] if local else y
        season = seasonal_means(early - centred_average(early, period), period)
        season -= season.mean(axis=1, keepdims=True)
    time = np.arange(LOCAL_POINTS if local else y.shape[1])
    adjusted = y[:, : len(time)] - season[:, time % period]
    centred = time - time.mean()
    slope = ((adjusted - adjusted[:, :1]) * centred).sum(axis=1) / (centred**2).sum()
    return adjusted.mean(axis=1) - slope * (time.mean() + 1), slope, season


def centred_average(y: Floats, period: int) -> Floats:
    """The moving average over one cycle along the last axis, NaN for half a cycle at each end."""
    half = period // 2
    weights = np.full(2 * half + 1, 1 / period)
    if period % 2 == 0:
        weights[[0, -1]] /= 2
    average = np.full(y.shape, np.nan)
    average[..., half:-half] = (sliding_window_view(y, len(weights), axis=-1) * weights).sum(-1)
    return average


def seasonal_means(values: Floats, period: int) -> Floats:
    """The mean at each position in the cycle (..., period), leaving out NaN."""
    padding = np.full((*values.shape[:-1], -values.shape[-1] % period), np.nan)
    cycles = np.concatenate([values, padding], axis=-1).reshape(*values.shape[:-1], -1, period)
    return np.asarray(np.nanmean(cycles, axis=-2))
