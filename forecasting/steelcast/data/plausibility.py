"""Values that are more likely a mistake than a market: slips, and rewritten history."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from steelcast.arrays import Mask
from steelcast.data.vintages import ordinals, rebase_factor

# Markets have tripled in a month. A misplaced decimal mark is ten times, give or take a real move.
_SLIP = np.log(5.0)
_LEAP = np.log(2.0)
_SWING = np.log(1.5)
_LONGEST_STEP = 12
_MOST_NAMED = 5
_FEWEST_COMPARED = 6
# History counts as rewritten when a quarter of it moves by 5%, or twelve periods by 20%.
_WIDE_SHARE, _WIDE_CHANGE = 0.25, 0.05
_DEEP_COUNT, _DEEP_CHANGE = 12, 0.20


@dataclass(frozen=True)
class Review:
    problems: tuple[str, ...]
    """Reasons not to archive the update unless someone accepts it."""
    notices: tuple[str, ...] = ()


def find_slips(name: str, values: "pd.Series[float]") -> list[str]:
    """A line for each likely typo or change of unit in a series by month."""
    values = values.dropna()
    return _slips(name, values, pd.Series(True, values.index))


def review_update(name: str, archived: "pd.Series[float]", fetched: "pd.Series[float]") -> Review:
    """Judge a series as just fetched against the archive's, whose own values are not questioned."""
    archived, fetched = archived.dropna(), fetched.dropna()
    lost = archived.index.difference(fetched.index)
    loss = _loss(name, lost, len(archived))
    # An export of the last so many years sheds old months. Other losses suggest a cut-off file.
    if loss and (
        len(lost) >= max(_FEWEST_COMPARED, _WIDE_SHARE * len(archived))
        or (lost > fetched.index.min()).sum() >= _FEWEST_COMPARED
    ):
        return Review((loss,))
    before = archived.reindex(fetched.index)
    factor = rebase_factor(before, fetched) if before.count() >= _FEWEST_COMPARED else 1.0
    if problem := _rewritten(name, before, fetched, factor):
        return Review((problem,))
    # A rebase rounds every value again, so only more than a rounding counts as a change.
    changed = ~((fetched - factor * before).abs() <= _WIDE_CHANGE * fetched.abs())
    notices = [loss] if loss else []
    if factor != 1:
        notices.append(
            f"'{name}' was rebased: its history is {factor:.4g} times what it was. Earlier "
            "forecasts are scored on their own base."
        )
    if _ends_with_a_leap(fetched) and changed.iloc[-1]:
        notices.append(f"{_contrast(name, fetched, -1, -2)}. That is rare, so check it.")
    return Review(tuple(_slips(name, fetched, changed)), tuple(notices))


def _loss(name: str, lost: pd.Index, held: int) -> str | None:
    if lost.empty:
        return None
    when = f"between {lost[0]} and {lost[-1]}" if len(lost) > 1 else f"that of {lost[0]}"
    return f"'{name}' has lost {len(lost)} of its {held} archived values, {when}."


def _rewritten(
    name: str, before: "pd.Series[float]", fetched: "pd.Series[float]", factor: float
) -> str | None:
    before = before.dropna()
    if len(before) < _FEWEST_COMPARED:
        return None
    after = fetched[before.index]
    for step, way in ((1, "later"), (-1, "earlier")):
        if ((after == before.shift(step)) & (after != before)).mean() > 0.5:
            return f"The values of '{name}' are each dated one period {way} than they were."
    # Any revision moves a rate near zero by much of itself, so it is measured by its spread.
    size = before.abs() if _is_level(before) else 5 * before.std()
    change = (after / factor - before).abs() / size
    moved = change.index[change > _WIDE_CHANGE]
    if len(moved) > max(2, _WIDE_SHARE * len(before)) or (
        (change > _DEEP_CHANGE).sum() >= _DEEP_COUNT
    ):
        worst = int(change.argmax())
        return (
            f"The history of '{name}' was rewritten: {len(moved)} of {len(before)} values changed, "
            f"and not by one factor ({before.index[worst]} was {before.iloc[worst]:g} and is "
            f"{after.iloc[worst]:g})."
        )
    powers = np.log10(factor)
    if round(powers) and abs(powers - round(powers)) < 0.005:
        return f"All of '{name}' is {factor:.4g} times what it was, as if its unit had changed."
    return None


def _is_level(values: "pd.Series[float]") -> bool:
    """Prices and indices are positive and seldom swing by half. Rates and counts can do either."""
    steps = np.abs(np.diff(np.log(values[values > 0].to_numpy())))
    swings = ((steps > _SWING) & (steps < _SLIP)).sum()
    return bool(
        (values < 0).sum() <= max(2, 0.02 * len(values)) < len(steps)
        # A spreadsheet's formula shows an empty month as 0, and a switch is 0 or one other value.
        and (values == 0).sum() <= (max(2, 0.2 * len(values)) if steps.any() else 0)
        and swings <= max(2, 0.1 * len(steps))
    )


def _ends_with_a_leap(values: "pd.Series[float]") -> bool:
    """Whether the last value has doubled or halved, which is rare but no proof of a slip."""
    if not _is_level(values) or values.iloc[-2:].min() <= 0:
        return False
    return _LEAP < abs(np.log(values.iloc[-1] / values.iloc[-2])) <= _SLIP


def _contrast(name: str, values: "pd.Series[float]", odd: int, neighbour: int) -> str:
    value, usual = values.iloc[odd], values.iloc[neighbour]
    ratio = f"{value / usual:,.1f} times" if value > usual else f"1/{usual / value:,.1f} of"
    months = values.index
    return f"'{name}' is {value:g} in {months[odd]}, {ratio} its {usual:g} in {months[neighbour]}"


def _slips(name: str, values: "pd.Series[float]", questioned: "pd.Series[bool]") -> list[str]:
    if not _is_level(values):
        return []
    lines = [
        f"'{name}' is {value:g} in {month}, among positive values: a typo, or meant to be empty?"
        for month, value in values[(values <= 0) & questioned].items()
    ]
    values, questioned = values[values > 0], questioned[values > 0]
    for first, last, neighbour in _odd_stretches(values, questioned.to_numpy()):
        contrast = _contrast(name, values, first, neighbour)
        extent = f", and stays there until {values.index[last]}" if last > first else ""
        lines.append(f"{contrast}{extent}: a typo, or another unit?")
    if len(lines) > _MOST_NAMED:
        lines[_MOST_NAMED:] = [f"'{name}' has {len(lines) - _MOST_NAMED} more such values."]
    return lines


def _odd_stretches(values: "pd.Series[float]", questioned: Mask) -> list[tuple[int, int, int]]:
    """The first and last position of each stretch on another scale, and its sound neighbour's."""
    steps = np.diff(np.log(values.to_numpy()))
    adjacent = np.diff(ordinals(values.index)) <= _LONGEST_STEP
    open_to_doubt = adjacent & (questioned[:-1] | questioned[1:])
    jumps = np.flatnonzero((np.abs(steps) > _SLIP) & open_to_doubt).tolist()
    stretches = []
    while jumps:
        jump = jumps.pop(0)
        returns = bool(jumps) and abs(steps[jump] + steps[jumps[0]]) < _SLIP
        if jump == 0 and not (returns and jumps[0] == 1):
            stretches.append((0, 0, 1))
        else:
            last = jumps[0] if jumps else len(steps)
            stretches.append((jump + 1, last, jump))
            jumps = jumps[1:] if returns else jumps
    return stretches
