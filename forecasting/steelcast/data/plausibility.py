"""What to doubt in a series, and in an update of it: slips, and lost or rewritten history."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from steelcast.data.slips import BRIEF, Stretch, first_few, is_level, slip, slips
from steelcast.data.vintages import rebase_factor
from steelcast_schemas.notices import Notice

_FEWEST_COMPARED = 6
# History counts as rewritten when a quarter of it moves by 5%, or twelve periods by 20%.
_WIDE_SHARE, _WIDE_CHANGE = 0.25, 0.05
_DEEP_COUNT, _DEEP_CHANGE = 12, 0.20


@dataclass(frozen=True)
class Review:
    problems: tuple[Notice, ...]
    """Reasons not to archive the update unless someone accepts it."""
    notices: tuple[Notice, ...] = ()


def find_slips(name: str, values: "pd.Series[float]") -> list[Notice]:
    """A notice for each likely typo or change of unit in a series by month."""
    return first_few(slips(name, values))


def review_update(
    name: str, archived: "pd.Series[float]", fetched: "pd.Series[float]", own: bool = True
) -> Review:
    """Judge a series as just fetched against the archive's. Nothing is questioned twice.

    A series that is not the user's `own` may withdraw its newest value, as publishers do.
    """
    archived, fetched = archived.dropna(), fetched.dropna()
    loss = _loss(name, archived, fetched, own)
    problems = [loss] if loss and loss.severity == "serious" else []
    notices = [loss] if loss and not problems else []
    doubted = slips(name, archived)
    before = archived.reindex(fetched.index)
    # To correct a slip, however long, is not to rewrite history.
    sound = before.copy()
    for one in doubted:
        sound.loc[one.values["month"] : one.values["last"]] = np.nan
    factor = rebase_factor(sound, fetched) if sound.count() >= _FEWEST_COMPARED else 1.0
    if problem := _rewritten(name, sound, fetched, factor):
        return Review((*problems, problem))

    # A rebase rounds every value again, so only more than a rounding counts as a change.
    same = (fetched - factor * before).abs() <= _WIDE_CHANGE * fetched.abs()
    problems += first_few(_new_slips(name, archived, fetched, doubted, fetched.index[~same]))
    if factor != 1:
        words = (
            "'{subject}' was rebased: its history is {factor} times what it was. Earlier "
            "forecasts are scored on their own base."
        )
        notices.append(Notice("rebased", words, subject=name, factor=f"{factor:.4g}"))
    if not problems and _ends_with_a_leap(fetched, doubted) and not same.iloc[-1]:
        words = "'{subject}' moved by {change:+.0%} in {month}. That is rare, so check it."
        change = fetched.iloc[-1] / fetched.iloc[-2] - 1
        notices.append(Notice("leap", words, "serious", name, change=change, month=same.index[-1]))
    return Review(tuple(problems), tuple(notices))


def _new_slips(
    name: str,
    archived: "pd.Series[float]",
    fetched: "pd.Series[float]",
    doubted: list[Notice],
    changed: pd.Index,
) -> list[Notice]:
    added = int((fetched.index > archived.index[-1]).sum()) if len(archived) else 0
    known = {
        str(month)
        for one in doubted
        for month in pd.period_range(one.values["month"], one.values["last"], freq="M")
        if month not in changed
    }
    found = []
    for one in slips(name, fetched, newest=max(BRIEF, added)):
        first, last = map(int, fetched.index.slice_locs(one.values["month"], one.values["last"]))
        if one.values["month"] not in known:
            found.append(one)
        # An accepted level that has lasted is the series' own, so leaving it is the slip.
        elif last - first > BRIEF and last == len(fetched) - 1 and added and fetched.iloc[-1] > 0:
            found.append(slip(name, fetched, Stretch(last, last, last - 1)))
    return found


def _loss(
    name: str, archived: "pd.Series[float]", fetched: "pd.Series[float]", own: bool
) -> Notice | None:
    """Serious if it suggests a cut-off file. An export of the last so many years is none."""
    lost, kept = (
        archived.index.difference(fetched.index),
        archived.index.intersection(fetched.index),
    )
    if lost.empty:
        return None
    cut_off = kept.empty or (
        len(lost) >= max(_FEWEST_COMPARED, _WIDE_SHARE * len(archived))
        or (lost > kept.min()).sum() >= _FEWEST_COMPARED
        # A month that was entered under a wrong date comes back under the right one.
        or (lost > fetched.index.max()).sum() > (fetched.index > kept.max()).sum() + (not own)
    )
    words = "'{subject}' has lost {count} of its {held} archived values, "
    words += "between {first} and {last}." if len(lost) > 1 else "that of {first}."
    return Notice(
        "lost_values",
        words,
        "serious" if cut_off else "notable",
        name,
        count=len(lost),
        held=len(archived),
        first=lost[0],
        last=lost[-1],
    )


def _rewritten(
    name: str, before: "pd.Series[float]", fetched: "pd.Series[float]", factor: float
) -> Notice | None:
    before = before.dropna()
    if len(before) < _FEWEST_COMPARED:
        return None
    after = fetched[before.index]
    for step, way in ((1, "later"), (-1, "earlier")):
        if ((after == before.shift(step)) & (after != before)).mean() > 0.5:
            words = "The values of '{subject}' are each dated one period {way} than they were."
            return Notice("shifted", words, "serious", name, way=way)
    # Any revision moves a rate near zero by much of itself, so it is measured by its spread.
    size = before.abs() if is_level(before) else 5 * before.std()
    change = (after / factor - before).abs() / size
    moved = int((change > _WIDE_CHANGE).sum())
    if moved > max(2, _WIDE_SHARE * len(before)) or (change > _DEEP_CHANGE).sum() >= _DEEP_COUNT:
        worst = int(change.argmax())
        return Notice(
            "rewritten",
            "The history of '{subject}' was rewritten: {count} of {held} values changed, and not "
            "by one factor ({month} was {old:g} and is {new:g}).",
            "serious",
            name,
            count=moved,
            held=len(before),
            month=before.index[worst],
            old=float(before.iloc[worst]),
            new=float(after.iloc[worst]),
        )
    powers = np.log10(factor)
    if round(powers) and abs(powers - round(powers)) < 0.005:
        words = "All of '{subject}' is {factor} times what it was, as if its unit had changed."
        return Notice("changed_unit", words, "serious", name, factor=f"{factor:.4g}")
    return None


def _ends_with_a_leap(values: "pd.Series[float]", doubted: list[Notice]) -> bool:
    """Whether the last value has doubled or halved, which a wild series may really do."""
    if not is_level(values) or values.iloc[-2:].min() <= 0:
        return False
    after_a_slip = any(one.values["last"] == str(values.index[-2]) for one in doubted)
    return not after_a_slip and not 0.5 <= values.iloc[-1] / values.iloc[-2] <= 2
