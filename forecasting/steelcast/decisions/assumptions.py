"""The user's steps and agreed months, laid on a finished forecast."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from steelcast.data.vintages import ordinals
from steelcast.decisions.money import FORECAST_COLUMNS
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.knowledge import Assumption
from steelcast_schemas.notices import Notice

_FAR_FROM_THE_PRICE = 2.0
_WORDS = {
    ("percent", False): "Your assumption: {share:+.1%} on the price from {first}.",
    ("percent", True): "Your assumption: {share:+.1%} on the price from {first} to {last}.",
    ("amount", False): "Your assumption: {size:+,.6g} on the price from {first}.",
    ("amount", True): "Your assumption: {size:+,.6g} on the price from {first} to {last}.",
    ("agreed", False): "Your assumption: {first} is agreed at {size:,.7g}.",
    ("agreed", True): "Your assumption: {first} to {last} are agreed at {size:,.7g}.",
}
_GRADUAL = "The step from {first} arrives over {months} months."
_PASSED = "The step that you assumed from {first} is in the prices by now, and is not added again."
_ENDING = (
    "The step that you assumed from {first} is in the prices by now. It is not added again, and "
    "is taken off after {last}."
)
_KNOWN = "The price that you agreed until {last} is past: the actual prices count."
_LATER = "Your assumption from {first} begins after this forecast ends, and changes nothing in it."
_FAR = (
    "Your assumption from {first} puts the price at {share:.0%} of the last one. Check its unit "
    "and its decimal point."
)


def assume(rows: pd.DataFrame, assumptions: Sequence[Assumption], seen: pd.Period) -> pd.DataFrame:
    """One origin's rows of one model, with the forecast and its ranges under the assumptions.

    Steps come in order of date, each on top of those before. The latest price is of the month
    `seen`, so it already holds what they had done by then. An agreed price is final.
    """
    months = np.asarray(ordinals(pd.Index(rows["month"])))
    prices = before = rows[FORECAST_COLUMNS].to_numpy(float)
    steps = sorted((one for one in assumptions if one.kind != "agreed"), key=lambda one: one.first)
    (scale, shift), (scale_seen, shift_seen) = (
        _effect(steps, at[:, None]) for at in (months, np.array([seen.ordinal]))
    )
    prices = (prices - shift_seen) * (scale / scale_seen) + shift
    prices = np.where((scale == scale_seen) & (shift == shift_seen), before, prices)
    for one in assumptions:
        if one.kind == "agreed":
            prices[_in_force(one, months)] = one.size
    if len(gone := np.nonzero((prices <= 0) & (before > 0))[0]):
        words = "Your assumptions take the price or its range to zero in {month}. Check their size."
        raise SteelcastError(Notice("bad_assumption", words, month=rows["month"].iloc[gone[0]]))
    return rows.assign(**dict(zip(FORECAST_COLUMNS, prices.T, strict=True)))


def restated(assumptions: Sequence[Assumption], factor: float) -> tuple[Assumption, ...]:
    """For a price that is multiplied by `factor`."""
    return tuple(
        one if one.kind == "percent" else replace(one, size=one.size * factor)
        for one in assumptions
    )


def describe(
    assumptions: Sequence[Assumption], rows: pd.DataFrame, seen: pd.Period, latest: float
) -> Iterator[Notice]:
    """What each does to these rows. Those that count have the kind `assumption`."""
    start, end = rows["month"].min(), rows["month"].max()
    for one in assumptions:
        first = pd.Period(ordinal=one.first, freq="M")
        last = None if one.last is None else pd.Period(ordinal=one.last, freq="M")
        agreed = one.kind == "agreed"
        if first > end:
            yield Notice("assumption_later", _LATER, first=first)
        elif agreed and last is not None and last < start:
            yield Notice("assumption_passed", _KNOWN, last=last)
        elif not agreed and first + one.over - 1 <= seen:
            if last is not None and seen <= last < end:
                yield Notice("assumption", _ENDING, first=first, last=last)
            else:
                yield Notice("assumption_passed", _PASSED, first=first)
        else:
            words = _WORDS[one.kind, last != first if agreed else last is not None]
            if one.kind == "percent":
                yield Notice("assumption", words, share=one.size / 100, first=first, last=last)
            else:
                yield Notice("assumption", words, size=one.size, first=first, last=last)
                share = (one.size + latest * (not agreed)) / latest if latest > 0 else 1.0
                if not 1 / _FAR_FROM_THE_PRICE < share < _FAR_FROM_THE_PRICE:
                    yield Notice("assumption_far", _FAR, "serious", first=first, share=share)
            if one.over > 1:
                yield Notice("assumption", _GRADUAL, first=first, months=one.over)


def _effect(steps: Sequence[Assumption], months: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In each month, the steps turn a price p into `scale * p + shift`."""
    scale, shift = np.ones(months.shape), np.zeros(months.shape)
    for step in steps:
        arrived = _in_force(step, months) * np.minimum((months - step.first + 1) / step.over, 1)
        if step.kind == "percent":
            factor = (1 + step.size / 100) ** arrived
            scale, shift = scale * factor, shift * factor
        else:
            shift = shift + step.size * arrived
    return scale, shift


def _in_force(one: Assumption, months: np.ndarray) -> np.ndarray:
    return (months >= one.first) & (months <= (np.inf if one.last is None else one.last))
