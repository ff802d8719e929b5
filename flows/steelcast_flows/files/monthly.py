"""From a table's dated rows to one value a month."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Ints, Mask
from steelcast_flows.files import averaging
from steelcast_flows.files.date_order import Dates
from steelcast_flows.files.dates import A_MONTH, A_QUARTER, A_YEAR
from steelcast_flows.files.rows import date_column_of, dated_rows, rows_where
from steelcast_flows.files.series import Series, named_series, values_of
from steelcast_flows.files.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.reading import ReadOptions

_FEWEST_TO_SHOW_SPACING = 3


def monthly_table(
    table: Table, chosen: Sequence[Series], options: ReadOptions, today: date, notices: list[str]
) -> tuple[pd.DataFrame, frozenset[str]]:
    """The chosen series on an unbroken calendar of months, and which of them are quarterly."""
    names = [series.name for series in chosen]
    column = date_column_of(table, options, notices)
    wanted = [series.position for series in chosen]
    table, all_dates = dated_rows(table, column, wanted, options, notices)
    kept = rows_where(table, options.where)
    table, dates = table.take(kept), all_dates.take(kept)
    future = dates.days > np.datetime64(today)
    _note_future(table.take(future), wanted, today, notices)
    table, dates = table.take(~future), dates.take(~future)

    values = values_of(table, chosen, options)
    _require_values(names, values, "up to today" if future.any() else "")
    kept = _finest_rows(dates, values, notices)
    table, dates, values = table.take(kept), dates.take(kept), values[kept]

    daily = averaging.dated_within_months(all_dates)
    if not (options.weight or options.average):
        averaging.refuse_repeats(table, dates.days if daily else dates.months, values, names, daily)
    weights = _weights(table, options, notices)
    frame = averaging.monthly_means(dates.months, values, weights).set_axis(names, axis="columns")
    if daily or options.weight or options.average:
        _note_averaging(table, chosen, values, options, notices)
    frame, quarterly = _filed_under_last_month(frame, int(dates.spans.max()), daily, notices)
    if not options.last_month_complete:
        frame = _without_current_month(frame, today, notices)
        whole_log = all_dates.days[all_dates.days <= np.datetime64(today)]
        if daily and (not options.where or averaging.stops_early(whole_log)):
            frame = _without_short_months(frame, dates, values, notices)
    _require_values(names, frame.to_numpy(), "in a finished month (see --last-month-complete)")
    filled = frame.index[frame.notna().to_numpy().any(axis=1)]
    ordinals = np.arange(filled[0], filled[-1] + 1)
    months = pd.PeriodIndex.from_ordinals(ordinals, freq="M", name="month")
    return frame.reindex(ordinals).set_axis(months), quarterly


def _month(ordinal: int) -> str:
    return str(np.datetime64(int(ordinal), "M"))


def _require_values(names: list[str], values: Floats, when: str) -> None:
    if (empty := np.isnan(values).all(axis=0)).any():
        what = f"Column '{names[int(empty.argmax())]}' has no values {when}".strip()
        raise SteelcastError(f"{what}. Check the file, or choose another column.")


def _note_future(future: Table, wanted: list[int], today: date, notices: list[str]) -> None:
    rows = np.flatnonzero((future.body.cells[:, wanted] != "").any(axis=1))
    if len(rows):
        notices.append(
            f"Left out {len(rows)} row{'s' * (len(rows) > 1)} dated in the future, "
            f"after {today} (first in {future.body.place(rows[0])})."
        )


def _finest_rows(dates: Dates, values: Floats, notices: list[str]) -> Mask:
    """The rows with a value, less yearly and quarterly figures set among finer ones."""
    filled: Mask = ~np.isnan(values).all(axis=1)
    coarse = filled & (dates.spans > max(dates.spans[filled].min(), A_MONTH))
    if coarse.any():
        notices.append(f"Left out {coarse.sum()} figures for whole years or quarters.")
    return filled & ~coarse


def _weights(table: Table, options: ReadOptions, notices: list[str]) -> Floats | None:
    if not options.weight:
        return None
    weights = values_of(table, named_series(table, [options.weight], options, notices), options)
    _require_values([options.weight], np.where(weights > 0, weights, np.nan), "above zero")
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
        averaging.note_mixed_labels(table, notices)
    zeros = (values == 0) & ~(values < 0).any(axis=0)
    if zeros.any():
        row, position = np.argwhere(zeros)[0]
        notices.append(
            f"'{chosen[position].name}' is 0 in {table.body.place(row)}, which lowers that month's "
            "average. If 0 means no price, pass --missing 0."
        )


def _filed_under_last_month(
    frame: pd.DataFrame, span: int, daily: bool, notices: list[str]
) -> tuple[pd.DataFrame, frozenset[str]]:
    """Move quarterly and yearly values to their period's last month, before which none is known."""
    ordinals, values = frame.index.to_numpy(), frame.to_numpy()
    calendar = np.arange(ordinals[0], ordinals[-1] + A_YEAR)
    filed = np.full((len(calendar), frame.shape[1]), np.nan)
    by_span: dict[int, list[str]] = {}
    for position, name in enumerate(frame.columns):
        present = ~np.isnan(values[:, position])
        months = ordinals[present]
        own = span if span > A_MONTH else A_MONTH if daily else _spacing(months)
        filed[months - months % own + own - 1 - calendar[0], position] = values[present, position]
        by_span.setdefault(own, []).append(name)
    for own, period in ((A_QUARTER, "quarter"), (A_YEAR, "year")):
        if names := by_span.get(own):
            more = f" (and {len(names) - 1} more)" if len(names) > 1 else ""
            notices.append(
                f"'{names[0]}'{more} is {period}ly: each value is filed under its {period}'s "
                "last month."
            )
    return pd.DataFrame(filed, calendar, frame.columns), frozenset(by_span.get(A_QUARTER, ()))


def _spacing(months: Ints) -> int:
    steps = np.diff(months)
    for span in (A_YEAR, A_QUARTER) if len(months) >= _FEWEST_TO_SHOW_SPACING else ():
        if not (steps % span).any() and np.mean(steps == span) > 0.5:
            return span
    return A_MONTH


def _without_current_month(frame: pd.DataFrame, today: date, notices: list[str]) -> pd.DataFrame:
    first_unfinished = (np.datetime64(today) + 1).astype("datetime64[M]").astype(int)
    unfinished = frame.loc[first_unfinished:].dropna(how="all")
    if len(unfinished):
        notices.append(
            f"Left out {_month(unfinished.index[0])}, which is unfinished on {today} "
            "(see --last-month-complete)."
        )
    return frame.loc[: first_unfinished - 1]


def _without_short_months(
    frame: pd.DataFrame, dates: Dates, values: Floats, notices: list[str]
) -> pd.DataFrame:
    means = frame.to_numpy(copy=True)
    last_days = set()
    for position, column in enumerate(values.T):
        days = dates.days[~np.isnan(column)]
        if not len(days):
            continue
        row = frame.index == days.max().astype("datetime64[M]").astype(int)
        if row.any() and averaging.stops_early(days):
            means[row, position] = np.nan
            last_days.add(days.max())
    notices += [
        f"Left out {day.astype('datetime64[M]')}, which is unfinished: its prices stop on {day} "
        "(see --last-month-complete)."
        for day in sorted(last_days)[-3:]
    ]
    return pd.DataFrame(means, frame.index, frame.columns)
