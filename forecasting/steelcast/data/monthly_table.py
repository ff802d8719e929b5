"""A table from Python as a checked monthly one, and a month as a user types it."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd

from steelcast.data.plausibility import find_slips
from steelcast.reading.frames import sheets_of
from steelcast.reading.monthly import MonthlyFile
from steelcast.reading.reader import read_table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice
from steelcast_schemas.reading import ReadOptions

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


def parse_month(month: pd.Period | str | None) -> pd.Period | None:
    if month is None:
        return None
    if isinstance(month, pd.Period | date | np.datetime64):
        return pd.Period(month, "M")
    if not (found := _MONTH.fullmatch(str(month).strip())):
        raise SteelcastError(f"'{month}' is not a month. Write it as YYYY-MM.")
    return pd.Period(year=int(found[1]), month=int(found[2]), freq="M")
