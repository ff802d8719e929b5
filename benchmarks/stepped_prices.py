"""Does forecasting a contract price in steps pay? A backtest on stepped versions of real prices.

    python -m benchmarks.stepped_prices DATA

Each contract is set to a real series' mean over the period before. The series itself is never
among the drivers. The rival is the same engine, blind to the calendar.
"""

import argparse
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.panels import ORIGINS, read_panel, trials
from steelcast.api import history_of
from steelcast.engine import steps
from steelcast.engine.backtesting import run_backtest
from steelcast.engine.refitting import Cache
from steelcast.evaluation.accuracy import percentage_errors
from steelcast_schemas.model import ModelSettings

# None of these was used to design the stage.
SERIES = ("china_rebar", "Copper", "WPU101504", "WPU1072")
LENGTHS = (3, 6)
FIRST_MONTH = "2005-01"


def contract(prices: pd.Series, length: int, first_reset: int) -> pd.Series:
    resets = (pd.PeriodIndex(prices.index).month - first_reset) % length == 0
    return prices.rolling(length).mean().shift().where(resets).ffill(limit=length - 1)


def forecasts(panel: pd.DataFrame, name: str, length: int) -> pd.DataFrame:
    """The rows of `steps`, `blind` and `no_change`, with the resets that each looks past."""
    first_reset = SERIES.index(name)
    prices = contract(panel[name], length, first_reset)[FIRST_MONTH:]
    (trial,) = trials(panel.assign(**{name: prices}), name, ORIGINS)
    history, span = history_of(trial.table, name, trial.drivers), trial.origins[[0, -1]]
    cache: Cache = {}
    stepped = run_backtest(history, ModelSettings(), span[0], span[1], cache).table
    with patch.object(steps, "_LENGTHS", ()):
        blind = run_backtest(history, ModelSettings(), span[0], span[1], cache).table
    rows = pd.concat(
        [
            stepped[stepped["model"] == "combined"].assign(model="steps"),
            blind[blind["model"] == "combined"].assign(model="blind"),
            blind[blind["model"] == "no_change"],
        ],
        ignore_index=True,
    ).dropna()
    into_period = (rows["origin"].dt.month - first_reset) % length
    return rows.assign(length=length, resets=(into_period + rows["horizon"]) // length)


def report(rows: pd.DataFrame) -> None:
    actual, low, high = rows["actual"], rows["lo80"], rows["hi80"]
    rows = rows.assign(
        error=percentage_errors(rows),
        in80=100 * actual.between(low, high),
        in95=100 * actual.between(rows["lo95"], rows["hi95"]),
        width=100 * (high - low) / actual,
        score=100 * (high - low + 10 * (actual - actual.clip(low, high)).abs()) / actual,
    )
    errors = rows.pivot_table("error", ["length", "target"], "model")
    ratios = errors[["steps", "blind"]].div(errors["no_change"], axis="index")
    print("Error over that of no change:", ratios.round(3), sep="\n")
    print(np.exp(np.log(ratios).groupby("length").mean()).round(3))
    ours = rows[rows["model"] != "no_change"]
    groups = ours.groupby(["length", ours["resets"].clip(upper=2), "model"])
    scores = groups[["in80", "in95", "width", "score"]].mean().round(1)
    print("\nRanges, by resets ahead (2 is two or more):", scores, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/accuracy.md describes")
    panel = read_panel(parser.parse_args().data)
    report(pd.concat(forecasts(panel, name, length) for name in SERIES for length in LENGTHS))


if __name__ == "__main__":
    main()
