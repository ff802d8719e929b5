"""Do the ranges and chances of `steelcast budget` hold? A backtest on real metal prices.

    python -m benchmarks.budget_calibration us_metals.csv

At every monthly origin from 2010, it asks about the next quarter and the next calendar year, with
equal tonnes, from what was known then. Chances are for budgets at fixed steps from the last price.
The rival is a buyer's rule of thumb: how often the same question came out over budget in the ten
years before.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.protocol import COLD_ROLLED, PANEL, Task, read_metals
from steelcast.api import history_of
from steelcast.arrays import Floats
from steelcast.decisions.averages import average_prices, probability_above, ranges
from steelcast.decisions.periods import purchase_plan
from steelcast.engine.backtesting import run_backtest
from steelcast_schemas.model import MAX_HORIZON, ModelSettings

SETTINGS = ModelSettings(horizon=MAX_HORIZON)
FIRST_ORIGIN = COLD_ROLLED.origins[0]
PERIODS = ("next-quarter", "next-year")
BUDGETS = np.array([0.8, 0.9, 0.95, 1.0, 1.05, 1.1, 1.2])
BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)


def questions(metals: pd.DataFrame, task: Task) -> Iterator[dict[str, object]]:
    """A row for each origin, period and budget whose outcome is known."""
    history = history_of(metals, task.target, task.drivers)
    table = run_backtest(history, SETTINGS, FIRST_ORIGIN - SETTINGS.window).table
    table, prices = table[table["model"] == "combined"], metals[task.target]
    for origin in history.origins[history.origins >= FIRST_ORIGIN]:
        for period in PERIODS:
            plan = purchase_plan(period, None, origin)
            outcome = prices.reindex(plan.index).mean(skipna=False)
            if pd.isna(outcome):
                continue
            averages = average_prices(table, prices[:origin], plan, SETTINGS)
            past = averages_of_the_past(prices[:origin], plan.index)
            ends, past_ends = ranges(averages), ranges(past)
            for budget in prices[origin] * BUDGETS:
                exceeded = outcome > budget
                stated = probability_above(averages, budget)
                yield {
                    "target": task.target,
                    "period": period,
                    "origin": origin,
                    "stated": stated,
                    "exceeded": exceeded,
                    "in 80%": ends["lo80"] <= outcome <= ends["hi80"],
                    "in 95%": ends["lo95"] <= outcome <= ends["hi95"],
                    "above 80%": outcome > ends["hi80"],
                    "Brier": (stated - exceeded) ** 2,
                    "rival in 80%": past_ends["lo80"] <= outcome <= past_ends["hi80"],
                    "rival Brier": (probability_above(past, budget) - exceeded) ** 2,
                }


def averages_of_the_past(prices: pd.Series, months: pd.PeriodIndex) -> Floats:
    """The last price, moved as the average over such months moved at each earlier origin."""
    lead = months[-1].ordinal - prices.index[-1].ordinal
    ratios = prices.rolling(len(months)).mean() / prices.shift(lead)
    return prices.iloc[-1] * ratios.dropna().tail(SETTINGS.window).to_numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("metals", type=Path, help="the table that the accuracy benchmark uses")
    metals = read_metals(parser.parse_args().metals)
    rows = pd.DataFrame(row for task in (COLD_ROLLED, *PANEL) for row in questions(metals, task))
    print(rows.groupby("period")["origin"].agg(["min", "max", "nunique"]))

    pooled = pd.concat([rows, rows.assign(target="all")])
    scores = pooled.groupby(["period", "target"]).mean(numeric_only=True).loc[:, "in 80%":]
    print("\nShares of outcomes, and Brier scores:", scores.round(3).to_string(), sep="\n")

    band = pd.cut(rows["stated"], BANDS, include_lowest=True)
    chances = rows.groupby(["period", band])[["stated", "exceeded"]]
    reliability = chances.mean().round(2).assign(n=chances.size())
    print("\nChance of exceeding the budget:", reliability.to_string(), sep="\n")


if __name__ == "__main__":
    main()
