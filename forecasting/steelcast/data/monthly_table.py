"""A user's pandas table as a checked monthly one. Dates become months here, once."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from datetime import date, timedelta

import pandas as pd

from steelcast.data.plausibility import find_slips
from steelcast.reading.frames import sheets_of
from steelcast.reading.monthly import MonthlyFile
from steelcast.reading.reader import read_table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve
from steelcast_schemas.notices import Notice
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.tables import MONTHLY, validate

_MONTH = re.compile(r"(\d{4})[-/.M](0?[1-9]|1[0-2])([-/.]\d\d?)?", re.IGNORECASE)


def read_monthly(
    table: object, columns: Sequence[Hashable], options: ReadOptions | None = None
) -> MonthlyFile:
    """The named series of a table from Python, read and checked for slips as a file's are.

    Months that are not over are kept, since a table may be simulated.
    """
    names = [
        " / ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in columns
    ]
    found = read_table(sheets_of(table), options, names, today=date.max)
    notices = list(found.notices)
    if (last := found.table.index[-1]) >= pd.Period(date.today() + timedelta(1), "M"):
        words = "The table runs to {month}, which is not over. Its values are taken as final."
        notices.append(Notice("months_not_over", words, month=last))
    for name, values in found.table.items():
        notices += find_slips(str(name), values)
    return replace(found, notices=tuple(map(Notice.of, notices)))


def monthly_table(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """The named columns as numbers, indexed by month in order."""
    table = table.rename(columns=str)
    names = [resolve(name, table.columns) for name in columns]
    for name in names:
        if names.count(name) > 1 or list(table.columns).count(name) > 1:
            raise SteelcastError(f"'{name}' is given twice. Use it once, as target or as driver.")
    months = _months(table.drop(columns=names))
    if months.has_duplicates:
        raise SteelcastError(
            f"{months[months.duplicated()][0]} appears more than once. Keep one row a month."
        )
    given = table[names].set_axis(months.rename("month")).sort_index()
    numbers = given.apply(pd.to_numeric, errors="coerce").astype(float)
    for name in names:
        if len(text := given[name][numbers[name].isna() & given[name].notna()]):
            raise SteelcastError(
                f"'{name}' holds '{text.iloc[0]}' in {text.index[0]}, which is not a number. "
                "Correct it or leave it empty."
            )
    return validate(numbers, MONTHLY)


def parse_month(month: pd.Period | str | None) -> pd.Period | None:
    if not isinstance(month, str | int):
        return None if month is None else pd.Period(month, "M")
    if not (found := _MONTH.fullmatch(str(month).strip())):
        raise SteelcastError(f"'{month}' is not a month. Write it as YYYY-MM.")
    return pd.Period(year=int(found[1]), month=int(found[2]), freq="M")


def _months(rest: pd.DataFrame) -> pd.PeriodIndex:
    """The index, or else the first column, that holds a date in every row."""
    for labels in (rest.index, *(pd.Index(column) for _, column in rest.items())):
        if labels.empty or labels.hasnans or pd.api.types.is_numeric_dtype(labels):
            continue
        if isinstance(labels, pd.PeriodIndex):
            return labels.asfreq("M", how="E")
        if isinstance(labels, pd.DatetimeIndex):
            return labels.tz_localize(None).to_period("M")
        dates = pd.to_datetime(labels.astype(str), format="ISO8601", errors="coerce")
        if not dates.hasnans:
            return dates.tz_localize(None).to_period("M")
    raise SteelcastError(
        "The table has no months. Give it an index or a column of dates, periods or YYYY-MM text."
    )
