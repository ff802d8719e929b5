"""From a table's dated rows to one value a month."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Ints, Mask
from steelcast.reading import averaging
from steelcast.reading.conversion import converted
from steelcast.reading.currencies import has_monthly_rates
from steelcast.reading.date_choice import date_column_for, table_starts
from steelcast.reading.dates import A_DAY, A_MONTH, A_QUARTER, A_YEAR, Dates
from steelcast.reading.headers import matches
from steelcast.reading.labels import with_written_measures
from steelcast.reading.purchases import DailyPrices
from steelcast.reading.rows import dated_rows, rows_where
from steelcast.reading.series import Series, require_values, values_of
from steelcast.reading.table import Table
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import ReadOptions

_FEWEST_TO_SHOW_SPACING = 3
_COMPLETE = Option("last_month_complete")


@dataclass(frozen=True)
class MonthlyFile:
    table: pd.DataFrame
    """Floats by month, with every month from the first to the last."""
    notices: tuple[Notice, ...] = ()
    quarterly: frozenset[str] = frozenset()
    """The columns with one value a quarter, filed under its last month."""
    log_ends: pd.Period | None = None
    """For rows dated within months, the month of the last one, whichever rows were chosen."""
    days: Mapping[str, DailyPrices] = field(default_factory=dict)
    """The columns that are dated within months, by day, with the month that is not over."""
    bought: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """With a weight, each month's `quantity` and `cost`, less returns and credit notes."""


def monthly_table(
    table: Table,
    chosen: Sequence[Series],
    options: ReadOptions,
    today: date | None,
    notices: list[Notice],
) -> MonthlyFile:
    today = today or date.today()
    starts = table_starts(table, options)
    side_by_side: dict[int, list[Series]] = {}
    for series in chosen:
        side_by_side.setdefault(bisect(starts, series.position), []).append(series)
    parts = [_by_month(table, group, options, today, notices) for group in side_by_side.values()]
    frame = pd.concat([part.table for part in parts], axis="columns")[
        [series.name for series in chosen]
    ]
    filled = frame.dropna(how="all").index
    ordinals = np.arange(filled.min(), filled.max() + 1)
    months = pd.PeriodIndex.from_ordinals(ordinals, freq="M", name="month")
    frame = frame.reindex(ordinals).set_axis(months)
    return MonthlyFile(
        frame,
        tuple(dict.fromkeys(notices)),
        frozenset(name for part in parts for name in part.quarterly),
        max((part.log_ends for part in parts if part.log_ends is not None), default=None),
        {name: one for part in parts for name, one in part.days.items() if len(one.days)},
        {name: one for part in parts for name, one in part.bought.items()},
    )


def _by_month(
    table: Table, chosen: Sequence[Series], options: ReadOptions, today: date, notices: list[Notice]
) -> MonthlyFile:
    """Series that share their dates, indexed by month ordinal."""
    names = [series.name for series in chosen]
    wanted = [series.position for series in chosen]
    column = date_column_for(wanted[0], table, options, notices)
    table, all_dates = dated_rows(table, column, wanted, options, notices, headings=True)
    weight = matches(options.weight, table.headings) if options.weight else []
    table = with_written_measures(table, [*wanted, *weight], options.where)
    kept = rows_where(table, options.where, notices)
    future = all_dates.days > np.datetime64(today)
    _note_future(table.take(kept & future), wanted, today, notices)
    any_future, kept = (kept & future).any(), kept & ~future
    table = converted(table, all_dates.days, kept, chosen, options, notices)
    dates = all_dates.take(kept)

    values = values_of(table, chosen, options, notices)
    require_values(names, values, "up to today" if any_future else "")
    daily = averaging.dated_within_months(all_dates)
    kept = _finest_rows(dates, values, daily, notices)
    table, dates, values = table.take(kept), dates.take(kept), values[kept]

    frame, days, bought = averaging.monthly_means(
        table, chosen, dates, values, daily, options, notices
    )
    purchases = bool(options.weight or options.average)
    frame, quarterly = _filed_under_last_month(frame, int(dates.spans.max()), purchases, notices)
    whole_log = all_dates.days[all_dates.days <= np.datetime64(today)]
    if not options.last_month_complete:
        frame = _without_current_month(frame, today, notices)
        if daily and not options.where:
            frame = _without_short_months(frame, dates, values, notices)
        elif daily and averaging.stops_early(whole_log):
            frame = _without_last_month(frame, whole_log.max(), today, notices)
    require_values(names, frame.to_numpy(), "in a finished month (see {option})", option=_COMPLETE)
    log_ends = pd.Period(str(whole_log.max()), "M") if daily else None
    # A month's mean rate is known only once it is over, and so are the prices converted at it.
    days = {} if has_monthly_rates(options) else days
    return MonthlyFile(frame, (), quarterly, log_ends, days, bought)


def _month(ordinal: int) -> str:
    return str(np.datetime64(int(ordinal), "M"))


def _note_future(future: Table, wanted: list[int], today: date, notices: list[Notice]) -> None:
    rows = np.flatnonzero((future.body.cells[:, wanted] != "").any(axis=1))
    if len(rows):
        notices.append(
            Notice(
                "future_rows",
                "Left out {count} row"
                + "s" * (len(rows) > 1)
                + " dated in the future, after {today} (first in {place}).",
                count=len(rows),
                today=today,
                place=future.body.place(rows[0]),
            )
        )


def _finest_rows(dates: Dates, values: Floats, daily: bool, notices: list[Notice]) -> Mask:
    """The rows with a value, less the figures for longer periods that are set among them."""
    filled = np.any(~np.isnan(values), axis=1)
    coarse = filled & (dates.spans > max(dates.spans[filled].min(), A_MONTH))
    if daily and (monthly := filled & (dates.spans == A_MONTH)).any():
        coarse |= monthly & np.isin(dates.months, dates.months[filled & (dates.spans == A_DAY)])
    if coarse.any():
        template = "Left out {count} figures that sum up a year, quarter or month."
        notices.append(Notice("summaries", template, "routine", count=coarse.sum()))
    return filled & ~coarse


def _filed_under_last_month(
    frame: pd.DataFrame, span: int, purchases: bool, notices: list[Notice]
) -> tuple[pd.DataFrame, frozenset[str]]:
    """Move quarterly and yearly values to their period's last month, before which none is known."""
    ordinals, values = frame.index.to_numpy(), frame.to_numpy()
    calendar = np.arange(ordinals[0], ordinals[-1] + A_YEAR)
    filed = np.full((len(calendar), frame.shape[1]), np.nan)
    by_span: dict[int, list[str]] = {}
    for position, name in enumerate(frame.columns):
        present = ~np.isnan(values[:, position])
        months = ordinals[present]
        own = span if span > A_MONTH else A_MONTH if purchases else _spacing(months)
        filed[months - months % own + own - 1 - calendar[0], position] = values[present, position]
        by_span.setdefault(own, []).append(name)
    for own, period in ((A_QUARTER, "quarter"), (A_YEAR, "year")):
        if names := by_span.get(own):
            more = " (and {more} more)" if len(names) > 1 else ""
            filing = f"is {period}ly: each value is filed under its {period}'s last month."
            template = f"'{{column}}'{more} {filing}"
            notices.append(
                Notice("coarse", template, "routine", column=names[0], more=len(names) - 1)
            )
    return pd.DataFrame(filed, calendar, frame.columns), frozenset(by_span.get(A_QUARTER, ()))


def _spacing(months: Ints) -> int:
    steps = np.diff(months)
    for span in (A_YEAR, A_QUARTER) if len(months) >= _FEWEST_TO_SHOW_SPACING else ():
        if not (steps % span).any() and np.mean(steps == span) > 0.5:
            return span
    return A_MONTH


def _without_current_month(frame: pd.DataFrame, today: date, notices: list[Notice]) -> pd.DataFrame:
    first_unfinished = (np.datetime64(today) + 1).astype("datetime64[M]").astype(int)
    unfinished = frame.loc[first_unfinished:].dropna(how="all")
    if len(unfinished):
        template = "Left out {month}, which is unfinished on {today} (see {option})."
        month = _month(unfinished.index[0])
        notices.append(Notice("unfinished", template, month=month, today=today, option=_COMPLETE))
    return frame.loc[: first_unfinished - 1]


def _without_short_months(
    frame: pd.DataFrame, dates: Dates, values: Floats, notices: list[Notice]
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
    notices += map(_stopped_on, sorted(last_days)[-3:])
    return pd.DataFrame(means, frame.index, frame.columns)


def _without_last_month(
    frame: pd.DataFrame, day: np.datetime64, today: date, notices: list[Notice]
) -> pd.DataFrame:
    """An export that stops within a month does so for every grade, however seldom it is bought."""
    month = day.astype("datetime64[M]")
    if month < (np.datetime64(today) + 1).astype("datetime64[M]"):
        notices.append(_stopped_on(day))
    return frame.loc[: month.astype(int) - 1]


def _stopped_on(day: np.datetime64) -> Notice:
    template = "Left out {month}, which is unfinished: its prices stop on {day} (see {option})."
    month = day.astype("datetime64[M]")
    return Notice("unfinished", template, month=month, day=day, option=_COMPLETE)
