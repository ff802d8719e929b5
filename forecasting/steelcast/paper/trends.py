"""The damped trend on every column of a table."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from steelcast.data.plausibility import find_slips
from steelcast.reading.frames import sheets_of
from steelcast.reading.headers import given_headings
from steelcast.reading.reader import PlainFile, read_plain
from steelcast.smoothing.fit import DampedFit, check_options, fit_many, unfit_because
from steelcast.smoothing.initial import Initial
from steelcast.smoothing.model import Variance
from steelcast.smoothing.paths import fitted_process, simulated_intervals
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice

LONGEST_HORIZON = 600


def trend(
    table: object,
    initial: Initial = "local",
    season: int | None = None,
    *,
    variance: Variance = "constant",
    random_coefficient: bool = False,
    arima: bool = False,
) -> pd.DataFrame:
    """Fit the damped trend to each numeric column, oldest row first unless the rows are dated.

    Gives `series, method, name, alpha, beta, phi, level, slope, sigma, run_length, n`; with a
    season also `gamma` and the next cycle's terms. `arima` adds the reduced form's `theta_1, ...`,
    and `random_coefficient` that model's gains. What was filled in or left out is told in the
    result's `attrs["notices"]`.
    """
    return Trends.of(_read(table), initial, season, variance).parameters(random_coefficient, arima)


def trend_forecast(
    table: object,
    initial: Initial = "local",
    season: int | None = None,
    *,
    horizon: int = 12,
    variance: Variance = "constant",
    random_coefficient: bool = False,
    seed: int = 0,
) -> pd.DataFrame:
    """`series, horizon, forecast, lo80, hi80, lo95, hi95`, from each column's own last value."""
    return Trends.of(_read(table), initial, season, variance).forecasts(
        horizon, random_coefficient, seed
    )


@dataclass(frozen=True)
class Trends:
    """The fit of each column that can be fitted, and notices about the others."""

    fits: list[tuple[Hashable, DampedFit]]
    notices: tuple[Notice, ...]

    @classmethod
    def of(
        cls,
        read: PlainFile,
        initial: Initial,
        season: int | None,
        variance: Variance,
    ) -> Self:
        """Blanks before and after a column's values are cut, and those between are interpolated."""
        check_options(initial, season, variance)
        names, series, refusals = [], [], []
        notices = [*read.notices, *_slips(read.table)]
        for name, column in _in_calendar_order(read.table).items():
            values = column.to_numpy(dtype=float, na_value=np.nan)
            known = np.flatnonzero(~np.isnan(values))
            if problem := unfit_because(values[known], season, variance):
                refusals.append(f"'{name}' {problem}")
                words = "'{subject}' is left out: it {why}"
                notices.append(Notice("not_fitted", words, subject=str(name), why=problem))
                continue
            names.append(name)
            series.append(np.interp(np.arange(known[0], known[-1] + 1), known, values[known]))
            if gaps := len(series[-1]) - len(known):
                words = "'{subject}' has gaps: interpolated {count} of its values."
                notices.append(Notice("gaps_filled", words, subject=str(name), count=gaps))
        if not series:
            raise SteelcastError(f"No column can be fitted. {refusals[0]}")
        fits = fit_many(series, initial, season, variance)
        return cls(list(zip(names, fits, strict=True)), tuple(notices))

    def parameters(self, random_coefficient: bool, arima: bool) -> pd.DataFrame:
        """The table of `trend`."""
        rows = []
        for name, fit in self.fits:
            row = {"series": name, **_summary(fit)}
            if len(fit.state.season) > 1:
                row |= {"gamma": fit.model.gamma, **_numbered("season", fit.state.season)}
            if arima:
                row |= _numbered("theta", fit.arima.theta)
            if random_coefficient:
                row |= _random_coefficient(fit)
            rows.append(row)
        return self._with_notices(pd.DataFrame(rows))

    def forecasts(self, horizon: int, random_coefficient: bool, seed: int) -> pd.DataFrame:
        """The table of `trend_forecast`."""
        if not 1 <= horizon <= LONGEST_HORIZON:
            raise SteelcastError(f"The horizon is {horizon}. Give 1 to {LONGEST_HORIZON} periods.")
        if seed < 0:
            raise SteelcastError(f"The seed is {seed}. Give zero or more.")
        tables = []
        for name, fit in self.fits:
            process = fitted_process(fit, random_coefficient).process
            columns = {"series": [name] * horizon, "horizon": np.arange(1, horizon + 1)}
            bounds = simulated_intervals(fit, process, horizon, seed=seed)
            tables.append(pd.DataFrame({**columns, "forecast": fit.forecast(horizon), **bounds}))
        return self._with_notices(pd.concat(tables, ignore_index=True))

    def _with_notices(self, table: pd.DataFrame) -> pd.DataFrame:
        table.attrs["notices"] = self.notices
        return table


def _read(table: object) -> PlainFile:
    """The table's columns of numbers, under the names that it gave them, text or not."""
    (sheet,) = sheets_of(table)
    assert sheet.frame
    headings = given_headings(sheet.cells[: sheet.frame.header_rows])
    given = dict(zip((heading.name for heading in headings), sheet.frame.labels, strict=True))
    read = read_plain([sheet])
    names = pd.Index([given.get(name, name) for name in read.table.columns], tupleize_cols=False)
    return replace(read, table=read.table.set_axis(names, axis="columns"))


def _slips(table: pd.DataFrame) -> list[Notice]:
    """Slips are judged by how far a price moves in a month, so other tables are not checked."""
    if not isinstance(table.index, pd.DatetimeIndex):
        return []
    monthly = table.to_period("M")
    columns = monthly.items() if monthly.index.is_unique else ()
    return [Notice.of(slip) for name, values in columns for slip in find_slips(str(name), values)]


def _in_calendar_order(table: pd.DataFrame) -> pd.DataFrame:
    """Rows indexed by date, oldest first, with a blank for each absent month, quarter or year."""
    dates = table.index
    if not isinstance(dates, pd.DatetimeIndex):
        return table
    months = pd.Index(12 * dates.year + dates.month)
    if len(months) < 2 or months.has_duplicates:  # days and weeks are taken row by row
        return table
    step = np.gcd.reduce(months - months.min())
    return table.set_axis(months).reindex(range(months.min(), months.max() + 1, step))


def _summary(fit: DampedFit) -> dict[str, object]:
    model = fit.model
    return {
        "method": model.method,
        "name": model.name,
        "alpha": model.alpha,
        "beta": model.beta,
        "phi": model.phi,
        "level": fit.state.level,
        "slope": fit.state.slope,
        "sigma": fit.sigma,
        "run_length": model.run_length,
        "n": len(fit.y),
    }


def _random_coefficient(fit: DampedFit) -> dict[str, float]:
    process, mismatch = fitted_process(fit, random_coefficient=True)
    gains = process.gains if len(fit.state.season) > 1 else process.gains[:2]
    return {**_numbered("rc_gain", gains), "rc_sigma": process.sigma, "rc_mismatch": mismatch}


def _numbered(prefix: str, values: tuple[float, ...]) -> dict[str, float]:
    return {f"{prefix}_{number}": value for number, value in enumerate(values, 1)}
