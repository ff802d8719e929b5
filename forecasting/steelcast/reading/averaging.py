"""Several prices in a month: daily and weekly series, and purchase logs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.reading import mixing, words
from steelcast.reading.date_order import usual_day_share
from steelcast.reading.dates import Dates, Days
from steelcast.reading.series import Series, named_series, require_values, values_of
from steelcast.reading.table import Table
from steelcast_schemas.reading import ReadOptions

_WEEKEND = 2
_WEEKS_IN_A_MONTH = 4
_TOTALS = frozenset({"amount", "total", "value", "tutar", "tutari", "toplam", "betrag"})


def dated_within_months(dates: Dates) -> bool:
    """Whether the dates are those of daily or weekly prices or a log, not one a month."""
    days = np.unique(dates.days)
    _, per_month = np.unique(days.astype("datetime64[M]"), return_counts=True)
    often = np.mean(per_month > 1) > 0.1 and usual_day_share(days) < 0.75
    return bool(often or per_month.max() >= _WEEKS_IN_A_MONTH)


def monthly_means(
    table: Table,
    chosen: Sequence[Series],
    dates: Dates,
    values: Floats,
    daily: bool,
    options: ReadOptions,
    notices: list[str],
) -> pd.DataFrame:
    """sum(w x) / sum(w) over each month's rows that have both; indexed by month ordinal."""
    names, months = [series.name for series in chosen], dates.months
    purchases = options.weight or options.average
    if not purchases:
        mixing.refuse_repeats(table, dates.days if daily else months, values, names, daily)
    weight = _weights(table, options, notices)
    if daily or purchases:
        mixing.refuse_mixed_measures(table, months, values[:, 0], names[0])
        _note_averaging(table, chosen, values, options, notices)
    present = ~np.isnan(values) & ~np.isnan(weight)[:, None]
    keys = months.astype(np.int64)
    totals = pd.DataFrame(np.where(present, weight[:, None], 0.0)).groupby(keys).sum()
    sums = pd.DataFrame(np.where(present, values * weight[:, None], 0.0)).groupby(keys).sum()
    return (sums / totals.where(totals > 0)).set_axis(names, axis="columns")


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


def _weights(table: Table, options: ReadOptions, notices: list[str]) -> Floats:
    if not options.weight:
        return np.ones(len(table.body.cells))
    column = named_series(table, [options.weight], options, notices)
    weights = values_of(table, column, options, notices)
    require_values([options.weight], np.where(weights > 0, weights, np.nan), "above zero")
    for odd, what in (
        (np.isnan(weights[:, 0]), f"with no '{options.weight}' were left out"),
        (weights[:, 0] < 0, f"with a negative '{options.weight}' were netted off as returns"),
    ):
        if odd.any():
            place = table.body.place(int(odd.argmax()))
            notices.append(f"Rows {what}: {odd.sum()}, the first in {place}.")
    return weights[:, 0]


def _note_averaging(
    table: Table, chosen: Sequence[Series], values: Floats, options: ReadOptions, notices: list[str]
) -> None:
    how = f"weighted by '{options.weight}'" if options.weight else "each counting the same"
    notices.append(f"Averaged {len(values):,} rows to months, {how}.")
    if not any(series.label for series in chosen):
        mixing.note_mixed_labels(table, notices)
    if options.weight and words.mentions(chosen[0].name, _TOTALS):
        notices.append(f"'{chosen[0].name}' must be a price per unit, not an invoice's total.")
    zeros = (values == 0) & ~(values < 0).any(axis=0)
    if zeros.any():
        row, position = np.argwhere(zeros)[0]
        notices.append(
            f"'{chosen[position].name}' is 0 in {table.body.place(row)}, which lowers that month's "
            "average. If 0 means no price, pass --missing 0."
        )
