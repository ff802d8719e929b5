"""Several prices in a month: daily and weekly series, and purchase logs."""

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast_flows.files.date_order import Dates, Days, usual_day_share
from steelcast_flows.files.series import label_columns
from steelcast_flows.files.sheet import quoted
from steelcast_flows.files.table import Table
from steelcast_schemas.errors import SteelcastError

_MOST_LABELS = 30
_WEEKEND = 2


def dated_within_months(dates: Dates) -> bool:
    """Whether the dates are those of daily or weekly prices or a log, not one a month."""
    days = np.unique(dates.days)
    _, per_month = np.unique(days.astype("datetime64[M]"), return_counts=True)
    return bool(np.mean(per_month > 1) > 0.1 and usual_day_share(days) < 0.75)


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
        for position in label_columns(table) if repeated.mean() > 0.5 else ():
            labels = table.body.cells[rows, position]
            pairs = pd.DataFrame({"when": codes[rows], "label": pd.factorize(labels)[0]})
            kinds, periods = pairs["label"].nunique(), pairs["when"].nunique()
            is_panel = not pairs.duplicated().any() and len(pairs) > 0.9 * kinds * periods
            if is_panel or (not daily and 1 < kinds <= len(pairs) / 2):
                raise SteelcastError(
                    f"{cause} The rows differ in '{table.name(position)}': pick one series, as in "
                    f"--where {quoted(f'{table.name(position)}={labels[0]}')}, "
                    "or average them with --weight COL or --average."
                )
        if not daily:
            raise SteelcastError(
                f"{cause} Remove the repeated month or, if the rows are purchases, "
                "pass --weight COL or --average."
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


def monthly_means(months: Days, values: Floats, weights: Floats | None) -> pd.DataFrame:
    """sum(w x) / sum(w) over each month's rows that have both; indexed by month ordinal."""
    weight = np.ones(len(months)) if weights is None else weights
    present = ~np.isnan(values) & ~np.isnan(weight)[:, None]
    keys = months.astype(np.int64)
    totals = pd.DataFrame(np.where(present, weight[:, None], 0.0)).groupby(keys).sum()
    sums = pd.DataFrame(np.where(present, values * weight[:, None], 0.0)).groupby(keys).sum()
    return sums / totals.where(totals > 0)


def stops_early(days: Days) -> bool:
    """Whether the last month's dates stop sooner before its end than those of other months."""
    days = np.unique(days)
    months = days.astype("datetime64[M]")
    days_left = ((months + 1).astype("datetime64[D]") - days).astype(int) - 1
    *earlier, last = days_left[np.r_[months[1:] != months[:-1], True]]
    gaps = np.diff(days).astype(int)
    if not len(gaps):
        return False
    # One more day allows for a holiday. One long shutdown must not excuse every short month.
    usual = max(*earlier[-24:], np.median(gaps) - 1, _WEEKEND) + 1
    return bool(last > min(usual, 4 * gaps.mean()))
