"""Do the ranges and chances of `steelcast budget` hold? A backtest on real metal prices.

    python -m benchmarks.budget_calibration us_metals.csv

At every monthly origin from 2010, it asks about the next quarter and the next calendar year, with
equal tonnes, from what was known then. Chances are for budgets at fixed steps from the last price.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.protocol import COLD_ROLLED, PANEL, Task, read_metals
from steelcast.api import history_of
from steelcast.backtesting import run_backtest
from steelcast.decisions.averages import average_prices, probability_above, ranges
from steelcast.decisions.periods import purchase_plan
from steelcast_schemas.model import MAX_HORIZON, ModelSettings

SETTINGS = ModelSettings(horizon=MAX_HORIZON)
FIRST_ORIGIN = COLD_ROLLED.origins[0]
PERIODS = ("next-quarter", "next-year")
BUDGETS = (0.8, 0.9, 0.95, 1.0, 1.05, 1.1, 1.2)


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
            ends = ranges(averages)
            for budget in prices[origin] * pd.Series(BUDGETS):
                yield {
                    "target": task.target,
                    "period": period,
                    "origin": origin,
                    "in 80%": ends["lo80"] <= outcome <= ends["hi80"],
                    "in 95%": ends["lo95"] <= outcome <= ends["hi95"],
                    "above 80%": outcome > ends["hi80"],
                    "stated": probability_above(averages, budget),
                    "exceeded": outcome > budget,
                }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("metals", type=Path, help="the table that the accuracy benchmark uses")
    metals = read_metals(parser.parse_args().metals)
    rows = pd.DataFrame(row for task in (COLD_ROLLED, *PANEL) for row in questions(metals, task))

    print("Origins:", rows.groupby("period")["origin"].agg(["min", "max"]), sep="\n")
    pooled = pd.concat([rows, rows.assign(target="all")])
    held = pooled.groupby(["period", "target"], sort=False)[["in 80%", "in 95%", "above 80%"]]
    print(
        "\nOutcomes, percent:", (100 * held.mean()).unstack("period").round().to_string(), sep="\n"
    )

    band = pd.cut(rows["stated"], [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1], include_lowest=True)
    chances = rows.groupby(["period", band])[["stated", "exceeded"]]
    reliability = (100 * chances.mean()).round().assign(n=chances.size())
    print("\nChance of exceeding the budget, percent:", reliability.to_string(), sep="\n")


if __name__ == "__main__":
    main()
