"""Tables from Python (pandas, polars, Arrow, a dict of columns) as sheets."""

from collections.abc import Hashable
from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype, is_scalar

from steelcast.reading import words
from steelcast.reading.sheet import Cell, Cells, Frame, Sheet
from steelcast_schemas.errors import SteelcastError

_DATE_TYPES = ("period", "datetime64", "datetime", "date")


def sheets_of(table: object) -> list[Sheet]:
    """The table as a workbook would hold it: its names on top and its index on the left."""
    frame = _as_pandas(table)
    index = [level for level in _levels(frame.index) if _says_something(level, frame.index.nlevels)]
    columns = [*index, *(pd.Index(column) for _, column in frame.items())]
    labels = [*("" if level.name is None else level.name for level in index), *frame.columns]
    height = frame.columns.nlevels
    cells = np.full((height + len(frame), len(columns)), "", dtype=object)
    for position, (label, column) in enumerate(zip(labels, columns, strict=True)):
        parts = label if isinstance(label, tuple) and len(label) == height > 1 else (label,)
        cells[: len(parts), position] = [str(part) for part in parts]
        cells[height:, position] = _cells(column)
    known = Frame(height, tuple(labels), _may_hold_dates(columns, labels, len(index)))
    # Numbers in text are as a program writes them, like those of a comma-separated file.
    return [Sheet(cells, np.arange(-height, len(frame)), delimiter=",", frame=known)]


def _as_pandas(table: Any) -> pd.DataFrame:
    library = type(table).__module__.partition(".")[0]
    try:
        if library == "polars":
            table = table.to_frame() if hasattr(table, "to_frame") else table.lazy().collect()
            table = table.to_dict(as_series=False)
        elif library == "pyarrow":
            table = table.to_pydict()
        return pd.DataFrame(table)
    except (AttributeError, TypeError, ValueError):
        raise SteelcastError(
            f"This {type(table).__name__} is not a table. Give a pandas or polars DataFrame."
        ) from None


def _levels(index: pd.Index) -> list[pd.Index]:
    return [index.get_level_values(level) for level in range(index.nlevels)]


def _says_something(level: pd.Index, levels: int) -> bool:
    """A single index of numbers only counts the rows, unless it is named for a year or the like."""
    return levels > 1 or not is_numeric_dtype(level) or _is_calendar(level.name)


def _is_calendar(label: Hashable) -> bool:
    return words.mentions(str(label), words.CALENDAR)


def _may_hold_dates(columns: list[pd.Index], labels: list[Hashable], index: int) -> tuple[int, ...]:
    typed = [n for n, column in enumerate(columns) if infer_dtype(column) in _DATE_TYPES]
    if in_index := [n for n in typed if n < index]:
        return tuple(in_index)
    return tuple(
        n
        for n, column in enumerate(columns)
        if not is_numeric_dtype(column)
        or _is_calendar(labels[n])
        or (not typed and len(columns) > 1 and n <= index and column.dtype.kind == "i")
    )


def _cells(column: pd.Index) -> Cells:
    if column.dtype.kind in "biuf":
        numbers = column.to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isnan(numbers), "", numbers.astype(object))
    return np.fromiter(map(_cell, column), dtype=object, count=len(column))


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return value.strip()
    if is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, Real | Decimal | np.bool_):
        return float(value)
    if isinstance(value, pd.Period):
        in_months = value.freqstr.startswith(("M", "Q", "Y"))
        return str(value.asfreq("M" if in_months else "D", how="end"))
    return value if isinstance(value, date) else str(value)
