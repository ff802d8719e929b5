"""Keeping different series, currencies and units out of one average."""

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Ints
from steelcast.reading import words
from steelcast.reading.dates import Days
from steelcast.reading.series import label_columns
from steelcast.reading.sheet import quoted, text_of
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError

_MOST_LABELS = 30
_MEASURES = frozenset({"currency", "curr", "crcy", "ccy", "doviz", "para", "wahrung"}) | {
    *("unit", "units", "uom", "oun", "birim", "birimi", "einheit")
}


def refuse_repeats(table: Table, when: Days, values: Floats, names: list[str], daily: bool) -> None:
    """Raise if a month has two values; for `daily` prices, if labels show several series."""
    codes = pd.factorize(when.astype(np.int64))[0]
    if len(codes) == codes.max() + 1:
        return
    for name, column in zip(names, values.T, strict=True):
        rows = np.flatnonzero(~np.isnan(column))
        repeated = pd.Series(codes[rows]).duplicated(keep=False).to_numpy()
        if not repeated.any() or (daily and repeated.mean() < 0.9):
            continue
        first, second = rows[codes[rows] == codes[rows[repeated][0]]][:2]
        cause = (
            f"{when[first]} has more than one value of '{name}', "
            f"in {table.body.place(first)} and {table.body.place(second)}."
        )
        label = _label_of_series(table, rows, codes[rows], daily) if repeated.mean() > 0.5 else None
        if label is not None:
            example = f"{table.name(label)}={text_of(table.body.cells[first, label])}"
            raise SteelcastError(
                f"{cause} The rows differ in '{table.name(label)}': pick one series, as in "
                f"--where {quoted(example)}, or average them with --weight COL or --average."
            )
        if not daily:
            raise SteelcastError(
                f"{cause} Remove the repeated month or, if the rows are purchases, "
                "pass --weight COL or --average."
            )


def _label_of_series(table: Table, rows: Ints, periods: Ints, daily: bool) -> int | None:
    """A column whose labels, alone or with others, tell apart the rows of each period."""
    positions = label_columns(table)
    labels = pd.DataFrame({n: pd.factorize(table.body.cells[rows, n])[0] for n in positions})
    varying = [n for n in positions if 0 < labels[n].max() < len(rows) / 2]
    for group in [*([n] for n in varying), varying] if varying else ():
        kinds = len(labels[group].drop_duplicates())
        once_a_period = not labels[group].assign(period=periods).duplicated().any()
        # Unlike a purchase log, a list of quotations has nearly every kind on every day.
        if not daily or (once_a_period and len(rows) > 0.9 * kinds * len(set(periods))):
            return group[0]
    return None


def refuse_mixed_measures(table: Table, months: Days, prices: Floats, name: str) -> None:
    """Raise if a month's prices differ severalfold with their currency or unit.

    Prices that were already converted do not, whatever a column says of the invoice.
    """
    for position in label_columns(table):
        if not words.mentions(table.name(position), _MEASURES):
            continue
        labels = table.body.cells[:, position]
        rows = (prices > 0) & (labels != "")
        typical = pd.Series(prices[rows]).groupby([months[rows], labels[rows]], sort=False).median()
        by_month = typical.groupby(level=0)
        spread = (by_month.max() / by_month.min())[by_month.size() > 1]
        if len(spread) and spread.median() > 2:
            kinds = pd.unique(labels[rows])
            raise SteelcastError(
                f"'{name}' mixes prices in {', '.join(map(quoted, kinds[:3]))}. Convert them, or "
                f"pick one, as in --where {quoted(f'{table.name(position)}={kinds[0]}')}."
            )


def note_mixed_labels(table: Table, notices: list[str]) -> None:
    """Say so when an average runs over several grades, currencies or the like."""
    mixed = []
    for position in label_columns(table):
        labels = [label for label in pd.unique(table.body.cells[:, position]) if label != ""]
        if 1 < len(labels) <= min(_MOST_LABELS, len(table.body.cells) - 1):
            shown = ", ".join(map(quoted, labels[:3])) + (", ..." if len(labels) > 3 else "")
            mixed.append(f"{table.name(position)} ({shown})")
    if mixed:
        notices.append(f"The averages mix rows of every {' and '.join(mixed[:5])}; see --where.")
