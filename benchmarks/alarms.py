"""False alarms and detection delay of the drift checks, by simulation.

python -m benchmarks.alarms [--runs 200] [--markets 10]
"""

import argparse
from typing import Literal, get_args

import numpy as np
import pandas as pd
from scipy import stats

from steelcast.data.history import History
from steelcast.data.simulation import simulated_market
from steelcast.engine.backtesting import run_backtest
from steelcast.monitoring.checks import NEEDS
from steelcast.monitoring.forecasts import weight_jump
from steelcast.monitoring.replay import drift, spells
from steelcast_schemas.model import ModelSettings

Errors = Literal["normal", "heavy tails", "changing volatility"]

FIRST_MONTH = pd.Period("2000-01", "M")
MONTHS, CHANGE_AT = 240, 120
SIGMA, PERSISTENCE = 0.02, 0.7
CHANGES = {
    "bias of half a standard deviation": {"shift": 0.5},
    "bias of one standard deviation": {"shift": 1.0},
    "bias of two standard deviations": {"shift": 2.0},
    "errors twice as large": {"spread": 2.0},
    "errors three times as large": {"spread": 3.0},
    "the forecaster's signal reverses": {"signal": -1.0},
}


def simulated_backtest(
    seed: int, errors: Errors = "normal", shift: float = 0, spread: float = 1, signal: float = 1
) -> pd.DataFrame:
    """A forecaster who knows the true model, until the market changes after `CHANGE_AT` months.

    Each log change is a persistent part that is known a month ahead, plus an error. From the
    change on, errors gain `shift` standard deviations and are multiplied by `spread`, and the
    known part is multiplied by `signal`.
    """
    random = np.random.default_rng(seed)
    shape = stats.t(4, scale=0.5**0.5) if errors == "heavy tails" else stats.norm()
    shocks, news = shape.rvs(MONTHS, random_state=random), random.standard_normal(MONTHS)
    known, variance = np.zeros(MONTHS), np.ones(MONTHS)
    for t in range(1, MONTHS):
        known[t] = PERSISTENCE * known[t - 1] + 0.5 * SIGMA * news[t]
        if errors == "changing volatility":  # GARCH(1,1)
            variance[t] = 0.05 + variance[t - 1] * (0.8 + 0.15 * shocks[t - 1] ** 2)
    sigma = SIGMA * np.sqrt(variance)
    changed = np.arange(MONTHS) >= CHANGE_AT
    steps = np.where(
        changed, signal * known + sigma * (spread * shocks + shift), known + sigma * shocks
    )
    level = np.log(100) + np.concatenate([[0], steps.cumsum()])

    origin, ahead = (grid.ravel() for grid in np.mgrid[:MONTHS, 1:13])
    centre = level[origin] + known[origin] * (1 - PERSISTENCE**ahead) / (1 - PERSISTENCE)
    width = sigma[origin] * np.sqrt(ahead)
    levels = {"forecast": 0.5, "lo80": 0.1, "hi80": 0.9, "lo95": 0.025, "hi95": 0.975}
    table = pd.DataFrame(
        {
            "target": "simulated",
            "model": "combined",
            "origin": pd.PeriodIndex.from_ordinals(FIRST_MONTH.ordinal + origin, freq="M"),
            "horizon": ahead,
            "month": pd.PeriodIndex.from_ordinals(FIRST_MONTH.ordinal + origin + ahead, freq="M"),
            **{name: np.exp(centre + shape.ppf(p) * width) for name, p in levels.items()},
            "actual": np.exp(np.append(level, [np.nan] * 12)[origin + ahead]),
        }
    )
    naive = table[ahead == 1].assign(model="no_change", forecast=np.exp(level[:-1]))
    return pd.concat([table, naive], ignore_index=True)


def false_alarms(errors: Errors, runs: int) -> "pd.Series[float]":
    """Episodes in five years, by kind."""
    kinds = pd.concat(drift(simulated_backtest(seed, errors))["kind"] for seed in range(runs))
    return kinds.value_counts().reindex(list(NEEDS), fill_value=0) * 60 / (runs * MONTHS)


def delays(runs: int, **change: float) -> np.ndarray:
    """How many changed prices had been seen when the next episode opened; infinite if none did."""
    last_sound = FIRST_MONTH.ordinal + CHANGE_AT
    found = []
    for seed in range(runs):
        months = drift(simulated_backtest(seed, **change))["month"].astype("int64") - last_sound
        found.append(min(months[months > 0], default=np.inf))
    return np.array(found)


def own_alarms(markets: int) -> "pd.Series[float]":
    """Episodes in five years for steelcast itself, on markets whose rules never change."""
    kinds, months = [], 0
    for seed in range(markets):
        market = simulated_market("2019-12", 300, seed)
        history = History.from_table(market, "steel", list(market.columns[1:]))
        backtest = run_backtest(history, ModelSettings(), history.origins[-180])
        kinds += [*drift(backtest.table)["kind"]]
        kinds += ["weight_jump"] * len(spells(weight_jump(backtest.weights)))
        months += backtest.table["origin"].nunique()
    counts = pd.Series(kinds).value_counts().reindex([*NEEDS, "weight_jump"], fill_value=0)
    return counts * 60 / months


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200, help="of twenty years each")
    parser.add_argument("--markets", type=int, default=10, help="of fifteen years each")
    options = parser.parse_args()

    rates = {errors: false_alarms(errors, options.runs) for errors in get_args(Errors)}
    if options.markets:
        rates["steelcast, simulated market"] = own_alarms(options.markets)
    table = pd.DataFrame(rates).T
    print("False alarms in five years")
    print(table.assign(all=table.sum(axis="columns")).round(2).to_string(na_rep=""))

    rows = {}
    for name, change in {"nothing changes": {}, **CHANGES}.items():
        delay = delays(options.runs, **change)
        rows[name] = {
            "median months": np.quantile(delay, 0.5, method="higher"),
            **{f"% in {months}": 100 * np.mean(delay <= months) for months in (6, 12, 24)},
        }
    print("\nDelay to the first alert")
    print(pd.DataFrame(rows).T.round().to_string())


if __name__ == "__main__":
    main()
