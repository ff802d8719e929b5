"""Columns of numbers taken row by row, whatever the rows' dates or lack of them."""

from bisect import bisect
from collections.abc import Sequence

import numpy as np
import pandas as pd

from steelcast.reading.date_choice import date_column_for, table_starts
from steelcast.reading.dates import Days
from steelcast.reading.headers import matches
from steelcast.reading.labels import label_columns
from steelcast.reading.rows import dated_rows, plain_rows, rows_where
from steelcast.reading.series import Series, values_of
from steelcast.reading.sheet import text_of
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option, Quoted
from steelcast_schemas.reading import ReadOptions


def plain_table(
    table: Table, chosen: Sequence[Series], options: ReadOptions, dated: bool, notices: list[Notice]
) -> pd.DataFrame:
    """The series, oldest row first. Rows that share a date keep no date, unless `dated`."""
    _refuse_other_dates(table, chosen, options)
    table = table if dated else plain_rows(table, notices)
    table = table.take(rows_where(table, options.where, notices))
    table, days = _oldest_first(table, chosen, options, dated, notices)
    chosen = _one_for_each_id(table, chosen)
    values = values_of(table, chosen, options, notices)
    index = None if days is None else pd.DatetimeIndex(days)
    frame = pd.DataFrame(values, index, [series.name for series in chosen])
    if days is None or frame.index.is_unique:
        return frame
    if any(series.label for series in chosen) and frame.groupby(level=0).count().max().max() < 2:
        return frame.groupby(level=0).first()
    _refuse_several_series(table, days)
    return frame if dated else frame.reset_index(drop=True)


def _refuse_other_dates(table: Table, chosen: Sequence[Series], options: ReadOptions) -> None:
    """Raise if the series are from tables side by side whose rows are not of the same dates."""
    starts = table_starts(table, options) if len(table.date_columns) > 1 else []
    tables = {bisect(starts, series.position) for series in chosen}
    columns = [c for c in table.date_columns if bisect(starts, c.position) in tables]
    if len(tables) > 1 and len({tuple(c.cells_in(table.body.cells)) for c in columns}) > 1:
        template = "Its tables side by side have different dates. Choose from one with {option}."
        raise SteelcastError(Notice("dates_differ", template, option=Option("column")))


def _one_for_each_id(table: Table, chosen: Sequence[Series]) -> Sequence[Series]:
    """In a long `unique_id, ds, y` table, `y` holds a series for each id."""
    ids, values = matches("unique_id", table.headings), [s for s in chosen if s.name == "y"]
    names = pd.unique(table.body.cells[:, ids[0]]) if ids and values else ()
    if len(names) < 2:
        return chosen
    return [Series(name, values[0].position, (ids[0], name)) for name in map(text_of, names)]


def _oldest_first(
    table: Table, chosen: Sequence[Series], options: ReadOptions, dated: bool, notices: list[Notice]
) -> tuple[Table, Days | None]:
    if not (table.date_columns or options.date_column):
        return table, None
    wanted = [series.position for series in chosen]
    try:
        column = date_column_for(wanted[0], table, options, notices)
        table, dates = dated_rows(table, column, wanted, options, notices)
    except SteelcastError as error:
        if dated:
            raise
        # Dates that cannot be settled are no reason to refuse a table that needs none.
        words = "The rows are taken in the file's order, without their dates: {why}"
        notices.append(Notice("dates_not_used", words, "serious", why=error.notice))
        return table, None
    days = pd.DatetimeIndex(dates.days)
    if days.is_monotonic_increasing:
        return table, dates.days
    notices.append(Notice("rows_sorted", "The rows were put in order of date.", "routine"))
    # Where the newest day comes first, so does the newest hour.
    backwards = days.is_monotonic_decreasing
    order = np.arange(len(days))[::-1] if backwards else np.argsort(dates.days, kind="stable")
    return table.take(order), dates.days[order]


def _refuse_several_series(table: Table, days: Days) -> None:
    """Raise if a column of labels tells apart the rows that share their dates."""
    repeats = np.flatnonzero(days[1:] == days[:-1])
    for position in label_columns(table) if 4 * len(repeats) >= len(days) else ():
        labels = table.body.cells[:, position]
        if (labels[repeats] != labels[repeats + 1]).any() and 2 * len(set(labels)) <= len(days):
            words = (
                "{day} has more than one row, and they differ in '{subject}'. Give each series "
                "a column, or pick one, as in {where} '{subject}={label}'."
            )
            raise SteelcastError(
                Notice(
                    "several_series",
                    words,
                    subject=table.name(position),
                    day=days[repeats[0]],
                    where=Option("where"),
                    label=Quoted(text_of(labels[0])),
                )
            )
