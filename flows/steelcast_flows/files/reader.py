"""From a file to a table, for every command and for the `file` source."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import pandas as pd

from steelcast.reading import curve, reader
from steelcast.reading.monthly import MonthlyFile
from steelcast.reading.other_forecasts import read_other_forecasts
from steelcast.reading.sheet import Sheet
from steelcast_flows.files.load import load_sheets
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.knowledge import OtherForecast
from steelcast_schemas.notices import Notice
from steelcast_schemas.reading import ReadOptions


def read_table(
    path: Path,
    options: ReadOptions | None = None,
    columns: Sequence[str] | None = None,
    today: date | None = None,
) -> MonthlyFile:
    """Read the named columns, in that order and under the file's spelling, or all with numbers.

    Rows dated after `today`, and a month that is not over, are left out with a notice.
    """
    with opened(path, options) as sheets:
        return reader.read_table(sheets, with_rates(options), columns, today)


def read_series(
    path: Path,
    options: ReadOptions | None = None,
    column: str | None = None,
    today: date | None = None,
) -> MonthlyFile:
    """Read one column, which need not be named if the file leaves no doubt."""
    with opened(path, options) as sheets:
        return reader.read_series(sheets, with_rates(options), column, today)


def read_plain(
    path: Path, options: ReadOptions | None = None, columns: Sequence[str] | None = None
) -> reader.PlainFile:
    """Read columns of numbers row by row, indexed by date if each row has its own."""
    with opened(path, options) as sheets:
        return reader.read_plain(sheets, options, columns)


def read_forecasts(path: Path, options: ReadOptions | None = None) -> pd.DataFrame:
    """Read the long table of forecasts, as it was written or as a spreadsheet saved it again."""
    with opened(path, options) as sheets:
        return reader.read_forecasts(sheets, options)


def read_curve(
    path: Path,
    options: ReadOptions | None = None,
    today: date | None = None,
    column: str | None = None,
) -> curve.CurveFile:
    """Read futures or forward prices. `column` holds them, if a row has several numbers."""
    with opened(path, options) as sheets:
        return curve.read_curve(sheets, options, today, column)


def read_others(
    path: Path, options: ReadOptions, names: Sequence[str], unit: str
) -> tuple[OtherForecast, ...]:
    """Read other people's forecasts. One that is not named gets the file's name."""
    with opened(path, options) as sheets:
        return read_other_forecasts(sheets, options, path.stem, names, unit)


def with_rates(
    options: ReadOptions | None,
    folder: Path = Path(),
    series: Mapping[str, "pd.Series[float]"] | None = None,
) -> ReadOptions:
    """With numbers by date for each rate that names one of the `series`, or a file."""
    options, series = options or ReadOptions(), series or {}
    rates = dict(options.rates)
    for code, name in options.rates.items():
        if isinstance(name, str):
            dated = series[name] if name in series else _rates_in(folder / name, code)
            rates[code] = {str(day)[:10]: rate for day, rate in dated[dated > 0].items()}
    return options.model_copy(update={"rates": rates})


def holds_forecasts(path: Path, options: ReadOptions | None = None) -> bool:
    with opened(path, options) as sheets:
        return reader.holds_forecasts(sheets, options)


def _rates_in(path: Path, code: str) -> "pd.Series[float]":
    """From the file's only column, or the one that names the currency."""
    whole = ReadOptions(last_month_complete=True)
    names = [str(name) for name in read_table(path, whole).table]
    named = [name for name in names if code.upper() in name.upper()]
    found = read_series(path, whole, named[0] if len(named) == 1 else None)
    daily = next(iter(found.days.values()), None)
    return pd.Series(daily.prices, daily.days) if daily else found.table.iloc[:, 0]


@contextmanager
def opened(path: Path, options: ReadOptions | None) -> Iterator[list[Sheet]]:
    """The file's sheets. Any error names the file, but not its folder: pages show these words."""
    try:
        yield load_sheets(Path(path), options or ReadOptions())
    except SteelcastError as error:
        name = Path(path).name
        error.args = (Notice("bad_file", "{subject}: {why}", subject=name, why=error.notice),)
        raise
