"""The steel paper's tables, for a sample and for each half of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from steelcast.data.monthly_table import parse_month, read_monthly
from steelcast.paper.segment import Tables, stacked, study_segment
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import as_names, resolve
from steelcast_schemas.notices import Notice
from steelcast_schemas.study import StudySettings


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """`tables` holds every result by name, and `series` the months and values behind them.

    A table's `segment` is `full`, `first_half` or `second_half`. Its `protocol`, if it has one, is
    `in_sample`, `hindsight` (given the drivers' future values) or `honest` (not given them).
    """

    series: pd.DataFrame
    settings: StudySettings
    tables: Tables
    notices: tuple[Notice, ...]

    @property
    def target(self) -> str:
        return str(self.series.columns[0])

    def segment(self, name: str) -> Tables:
        """The rows of every table that belong to one segment."""
        return {
            key: table[table["segment"] == name].drop(columns="segment").reset_index(drop=True)
            for key, table in self.tables.items()
        }

    def __repr__(self) -> str:
        return f"Study of {self.target}, with the tables {', '.join(self.tables)}"


def study(
    table: object,
    target: str,
    drivers: Sequence[str],
    *,
    first: pd.Period | str | None = None,
    last: pd.Period | str | None = None,
    **settings: Any,
) -> Study:
    """Fit, combine and compare ARIMA-TF and a network as Terregrossa and Şener (2023) do.

    `table` has a row a month, of which `first` to `last` are used. `settings` are the fields of
    `StudySettings`, such as `holdout=12` or `transfer={"p": 1, "d": 1, "delays": {"ore": 0}}`.
    """
    chosen = StudySettings.parse(settings)
    if not as_names(drivers):
        raise SteelcastError("The study's network needs inputs. Name at least one driver.")
    read = read_monthly(table, [target, *as_names(drivers)])
    monthly = read.table
    late = {resolve(name, monthly.columns, "driver"): by for name, by in chosen.delays.items()}
    series, notices = _sample(monthly, parse_month(first), parse_month(last))
    _check_prices(series.iloc[:, 0], chosen)

    full, said = study_segment(series, chosen.holdout, late, chosen)
    segments = {"full": full}
    notices += map(Notice.of, said)
    middle = len(series) // 2
    for name, half in {"first_half": series[:middle], "second_half": series[middle:]}.items():
        label = name.replace("_", " ")
        holdout = chosen.half_holdout or max(2, min(chosen.holdout, middle // 3))
        try:
            segments[name], said = study_segment(_priced(half), holdout, late, chosen)
        except SteelcastError as error:
            words = "The {half} was skipped. {why}"
            notices.append(Notice("half_skipped", words, half=label, why=error.notice))
        else:
            notices += [
                Notice("in_half", "In the {half}, {what}", one.severity, half=label, what=one)
                for one in map(Notice.of, said)
                if one not in notices
            ]
    tables = {key: stacked({s: t[key] for s, t in segments.items()}, "segment") for key in full}
    return Study(series, chosen, tables, (*read.notices, *notices))


def _sample(
    monthly: pd.DataFrame, first: pd.Period | None, last: pd.Period | None
) -> tuple[pd.DataFrame, list[Notice]]:
    """Every month from `first` to `last`, once the target and all the drivers have begun."""
    for name, count in monthly.loc[first:last].count().items():
        if not count:
            raise SteelcastError(
                f"'{name}' has no values from {first or 'the start'} to {last or 'the end'}. "
                "Choose other months, with --from before --to, or another column."
            )
    asked = _priced(monthly.loc[first:last])
    starts = monthly.notna().idxmax()
    series = _priced(asked.loc[starts.max() :])
    notices = []
    if starts.max() > asked.index[0]:
        words = "The sample waits for {subject}, which begins in {month}."
        notices.append(
            Notice("sample_waits", words, subject=str(starts.idxmax()), month=starts.max())
        )
    if first and first < asked.index[0]:
        words = "The first price is that of {month}, not {asked}."
        notices.append(Notice("sample_shorter", words, month=asked.index[0], asked=first))
    if last and last > asked.index[-1]:
        words = "The last price is that of {month}, not {asked}."
        notices.append(Notice("sample_shorter", words, month=asked.index[-1], asked=last))
    return series, notices


def _priced(table: pd.DataFrame) -> pd.DataFrame:
    """A row for every month from the first price to the last."""
    months = table.iloc[:, 0].dropna().index
    if months.empty:
        raise SteelcastError(
            f"No month has both '{table.columns[0]}' and its drivers. Choose series that overlap."
        )
    return table.reindex(pd.period_range(months[0], months[-1], name="month"))


def _check_prices(prices: "pd.Series[float]", settings: StudySettings) -> None:
    if len(zero := prices[prices == 0]):
        raise SteelcastError(
            f"The price for {zero.index[0]} is 0, which has no percentage error. "
            "Correct it or leave it empty."
        )
    if settings.transform == "log" and len(negative := prices[prices < 0]):
        raise SteelcastError(
            f"The price for {negative.index[0]} is negative, and has no logarithm. "
            "Correct it, or use --transform none."
        )
