"""Values that are more likely a typo or another unit than a market.

A move is judged against the series' own largest move of the five years before it. The limits are
the tightest that let real prices and output through, in 1974, 2008, 2020 and 2021 too.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.vintages import ordinals
from steelcast_schemas.notices import Notice

# Markets have tripled in a month. A misplaced decimal mark is ten times, give or take a real move.
_ANOTHER_UNIT = np.log(5.0)
_SWING = np.log(1.5)
# A smaller slip is a move of 40% plus so many largest moves. Real falls are steeper than rises.
_ORDINARY = np.log(1.4)
_RISES, _DIPS, _FALLS = 2.1, 3.2, 5.5
_SMALLEST_LARGEST_MOVE = 0.03
_MOVES_COMPARED, _FEWEST_MOVES = 60, 12
_NEAR_ZERO = 2
_LONGEST_STEP = 12
_MOST_NAMED = 5

BRIEF = 3
"""A level that lasts for more values than this has proved itself, unless it is another unit."""


@dataclass(frozen=True)
class Stretch:
    """The positions of values on another scale, and that of a sound neighbour."""

    first: int
    last: int
    neighbour: int


def slips(name: str, values: "pd.Series[float]", newest: int = BRIEF) -> list[Notice]:
    """A notice for each slip, with its `month` and `last` month.

    A leap among the `newest` values need not be undone to count: there has been no time for that.
    """
    values = values.dropna()
    if not is_level(values):
        return []
    words = (
        "'{subject}' is {value:g} in {month}, among positive values: a typo, or meant to be empty?"
    )
    found = [
        Notice("slip", words, "serious", name, value=float(value), month=month, last=month)
        for month, value in values[values <= 0].items()
        if not _crosses_zero(values[values.index < month])
    ]
    values = values[values > 0]
    return found + [slip(name, values, one) for one in _stretches(values, newest)]


def slip(name: str, values: "pd.Series[float]", stretch: Stretch) -> Notice:
    value, usual = map(float, values.iloc[[stretch.first, stretch.neighbour]])
    month, last, beside = values.index[[stretch.first, stretch.last, stretch.neighbour]]
    words = "'{subject}' is {value:g} in {month}, "
    words += "{ratio} times" if value > usual else "1/{ratio} of"
    words += " its {usual:g} in {beside}"
    words += ", and stays there until {last}" if stretch.last > stretch.first else ""
    return Notice(
        "slip",
        words + ": a typo, or another unit?",
        "serious",
        name,
        value=value,
        month=month,
        last=last,
        usual=usual,
        beside=beside,
        ratio=f"{max(value / usual, usual / value):,.1f}",
    )


def first_few(found: list[Notice]) -> list[Notice]:
    if len(found) <= _MOST_NAMED:
        return found
    words, count = "'{subject}' has {count} more such values.", len(found) - _MOST_NAMED
    return [*found[:_MOST_NAMED], Notice("slip", words, "serious", found[0].subject, count=count)]


def is_level(values: "pd.Series[float]") -> bool:
    """Prices and indices are positive and seldom swing by half. Rates and counts can do either."""
    steps = np.abs(np.diff(np.log(values[values > 0].to_numpy(float))))
    swings = ((steps > _SWING) & (steps < _ANOTHER_UNIT)).sum()
    return bool(
        (values < 0).sum() <= max(2, 0.02 * len(values)) < len(steps)
        # A spreadsheet's formula shows an empty month as 0, and a switch is 0 or one other value.
        and (values == 0).sum() <= (max(2, 0.2 * len(values)) if steps.any() else 0)
        and swings <= max(min(4, len(steps) / 4), 0.1 * len(steps))
    )


def _near_zero(value: float, changes: Floats) -> bool:
    """Whether a rate is within a few of its latest changes of zero, where ratios mean nothing."""
    return bool(value < _NEAR_ZERO * np.abs(changes[-BRIEF:]).max(initial=0))


def _crosses_zero(before: "pd.Series[float]") -> bool:
    """Whether the next value may well be zero or less."""
    positive = before[before > 0].to_numpy(float)
    changes = np.diff(positive)[np.abs(np.diff(np.log(positive))) < _ANOTHER_UNIT]
    return len(positive) > 0 and _near_zero(positive[-1], changes)


def _stretches(values: "pd.Series[float]", newest: int) -> list[Stretch]:
    """Pair each odd step with the one that undoes it."""
    steps = np.diff(np.log(values.to_numpy(float)))
    jumps = _odd_steps(values, steps, newest)
    stretches = []
    while jumps:
        jump = jumps.pop(0)
        returns = bool(jumps) and _undoes(steps[jumps[0]], steps[jump])
        if jump == 0 and not (returns and jumps[0] <= BRIEF):
            stretches.append(Stretch(0, 0, 1))
        else:
            stretches.append(Stretch(jump + 1, jumps[0] if jumps else len(steps), jump))
            jumps = jumps[1:] if returns else jumps
    return stretches


def _undoes(later: float, step: float) -> bool:
    return abs(step + later) < max(abs(step), abs(later)) / 2


def _odd_steps(values: "pd.Series[float]", steps: Floats, newest: int) -> list[int]:
    """Step i leads from value i to the next. One that is odd is no yardstick for later ones."""
    months, prices = ordinals(values.index), values.to_numpy(float)
    changes: Floats = prices[1:] - prices[:-1]
    odd = np.zeros(len(steps), dtype=bool)
    large = (np.abs(steps) > _ORDINARY) & (np.diff(months) <= _LONGEST_STEP)
    for at in map(int, np.flatnonzero(large)):
        if odd[at] or _near_zero(prices[at], changes[:at][~odd[:at]]):
            continue
        step = steps[at]
        soon = range(at + 1, min(at + BRIEF + 1, len(steps)))
        back = next((later for later in soon if _undoes(steps[later], step)), None)
        compared = np.flatnonzero(~odd[:at])[-_MOVES_COMPARED:]
        if len(compared) < _FEWEST_MOVES:
            after = np.arange((back or at) + 1, len(steps))
            compared = np.append(compared, after[:_MOVES_COMPARED])
        odd[at] = abs(step) > _ANOTHER_UNIT
        if len(compared) < _FEWEST_MOVES:
            continue
        largest = max(np.abs(steps[compared]).max(), _SMALLEST_LARGEST_MOVE)
        undone = min(abs(step), abs(steps[back])) if back else 0
        if back and undone > _ORDINARY + (_RISES if step > 0 else _DIPS) * largest:
            odd[at] = odd[back] = True
        elif at == 0 or at >= len(steps) - newest:
            # After a gap, or in a contract price, one step makes up for many months.
            moved = np.flatnonzero(steps[:at])
            waited = months[at + 1] - months[moved[-1] + 1 if len(moved) else 0]
            stands_above = (step > 0) == (at > 0)
            allowed = (_RISES if stands_above else _FALLS) * largest
            odd[at] |= abs(step) > _ORDINARY + allowed * np.sqrt(np.clip(waited, 1, _LONGEST_STEP))
    return np.flatnonzero(odd).tolist()
