"""Do the ranges and chances of `steelcast budget` hold? A backtest on real prices.

    python -m benchmarks.budget_calibration DATA [--keep FOLDER] [--series NAME ...]

At every other origin from 2010, it asks about the next quarter and the next calendar year, with
equal tonnes, from what was known then. Chances are for budgets at fixed steps from the last price.
The rival is a buyer's rule of thumb: how often the same question came out over budget in the ten
years before.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.panels import (
    HELD_OUT_INDEXES,
    ORIGINS,
    read_panel,
    trials,
)
from steelcast.api import history_of
from steelcast.arrays import Floats
from steelcast.decisions.averages import average_prices, probability_above, ranges
from steelcast.decisions.periods import purchase_plan
from steelcast.engine.backtesting import run_backtest
from steelcast_schemas.model import MAX_HORIZON, ModelSettings

SETTINGS = ModelSettings(horizon=MAX_HORIZON)
PERIODS = ("next-quarter", "next-year")
BUDGETS = np.array([0.8, 0.9, 0.95, 1.0, 1.05, 1.1, 1.2])
BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)


def backtest(panel: pd.DataFrame, target: str, keep: Path | None) -> pd.DataFrame:
    """The published forecasts, read from the folder `keep` if they are there."""
    saved = keep / f"{target}.parquet" if keep else None
    if saved and saved.exists():
        return pd.read_parquet(saved)
    (trial,) = trials(panel, target, ORIGINS)
    history = history_of(trial.table, target, trial.drivers)
    table = run_backtest(history, SETTINGS, ORIGINS[0] - SETTINGS.window, ORIGINS[-1]).table
    table = table[table["model"] == "combined"]
    if saved:
        saved.parent.mkdir(exist_ok=True)
        table.to_parquet(saved)
    return table


def questions(prices: pd.Series, table: pd.DataFrame) -> Iterator[dict[str, object]]:
    """A row for each origin, period and budget whose outcome is known."""
    seasoned = prices.notna().cumsum() >= 2 * MAX_HORIZON
    for origin in ORIGINS[::2]:
        if pd.isna(prices[origin]) or not seasoned[origin]:
            continue
        for period in PERIODS:
            plan = purchase_plan(period, None, origin)
            outcome = prices.reindex(plan.index).mean(skipna=False)
            if pd.isna(outcome):
                continue
            averages = average_prices(table, prices[:origin], plan, SETTINGS)
            past = averages_of_the_past(prices[:origin].ffill(), plan.index)
            ends, past_ends = ranges(averages), ranges(past)
            for budget in prices[origin] * BUDGETS:
                exceeded = outcome > budget
                stated = probability_above(averages, budget)
                yield {
                    "target": prices.name,
                    "period": period,
                    "stated": stated,
                    "exceeded": exceeded,
                    "in 80%": ends["lo80"] <= outcome <= ends["hi80"],
                    "in 95%": ends["lo95"] <= outcome <= ends["hi95"],
                    "below 80%": outcome < ends["lo80"],
                    "above 80%": outcome > ends["hi80"],
                    "above 95%": outcome > ends["hi95"],
                    "Brier": (stated - exceeded) ** 2,
                    "rival in 80%": past_ends["lo80"] <= outcome <= past_ends["hi80"],
                    "rival Brier": (probability_above(past, budget) - exceeded) ** 2,
                }


def averages_of_the_past(prices: pd.Series, months: pd.PeriodIndex) -> Floats:
    """The last price, moved as the average over such months moved at each earlier origin."""
    lead = months[-1].ordinal - prices.index[-1].ordinal
    ratios = prices.rolling(len(months)).mean() / prices.shift(lead)
    return prices.iloc[-1] * ratios.dropna().tail(SETTINGS.window).to_numpy()


def report(rows: pd.DataFrame) -> None:
    pooled = pd.concat([rows, rows.assign(target="all")])
    scores = pooled.groupby(["period", "target"]).mean(numeric_only=True).loc[:, "in 80%":]
    print("Shares of outcomes, and Brier scores:", scores.round(3).to_string(), sep="\n")

    band = pd.cut(rows["stated"], BANDS, include_lowest=True)
    chances = rows.groupby(["period", band])[["stated", "exceeded"]]
    reliability = chances.mean().round(3).assign(n=chances.size())
    print("\nChance of exceeding the budget:", reliability.to_string(), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/accuracy.md describes")
    parser.add_argument("--keep", type=Path, help="save the backtests here, or reuse them")
    parser.add_argument("--series", nargs="+", default=HELD_OUT_INDEXES)
    options = parser.parse_args()
    panel, targets = read_panel(options.data), options.series
    tables = {target: backtest(panel, target, options.keep) for target in targets}
    report(pd.DataFrame(row for name in targets for row in questions(panel[name], tables[name])))


if __name__ == "__main__":
    main()
