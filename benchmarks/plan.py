"""Whether a purchasing plan's ranges hold, and whether its advice to fix a price saves money.

    python -m benchmarks.plan us_metals.csv GEM_USDTRY.csv

Backtests are kept in `results/plan`. Delete that folder after a change to the engine.
"""

import argparse
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.protocol import COLD_ROLLED, PANEL, RESULTS, Task, read_metals
from steelcast.api import history_of
from steelcast.decisions.periods import months_of
from steelcast.decisions.plan.lines import added
from steelcast.decisions.plan.market import Market
from steelcast.decisions.plan.result import summary
from steelcast.decisions.plan.tracks import joint_tracks
from steelcast.engine.backtesting import run_backtest
from steelcast.engine.currency import forecast_rate
from steelcast_schemas.model import MAX_HORIZON, ModelSettings

SETTINGS = ModelSettings(horizon=MAX_HORIZON)
ORIGINS = pd.period_range("2010-01", "2022-10", freq="M")[::2]
PERIODS = ("next-quarter", "next-12-months", "next-year")
LIRA = "lira"
BASKETS = {
    "steel products": ("cold_rolled", "steel_mill", "steel_pipe"),
    "raw materials": ("scrap", "iron_ore"),
    "steel and scrap": ("cold_rolled", "scrap"),
    "mixed metals": ("cold_rolled", "copper_shapes", "nonferrous"),
    "all seven": tuple(task.target for task in (COLD_ROLLED, *PANEL)),
    "bought in lira": ("cold_rolled", "scrap", LIRA),
}
Row = dict[str, object]


def price_market(metals: pd.DataFrame, task: Task) -> Market:
    saved = RESULTS / "plan" / f"{task.target}.parquet"
    if not saved.exists():
        history = history_of(metals, task.target, task.drivers)
        table = run_backtest(history, SETTINGS, ORIGINS[0] - SETTINGS.window, ORIGINS[-1]).table
        saved.parent.mkdir(parents=True, exist_ok=True)
        table[table["model"] == "combined"].to_parquet(saved)
    return Market(task.target, metals[task.target].dropna(), pd.read_parquet(saved), SETTINGS)


def rate_market(path: Path) -> Market:
    history = history_of(pd.read_csv(path), "value")
    origins = pd.period_range(ORIGINS[0] - SETTINGS.window, ORIGINS[-1])
    return Market(LIRA, history.prices(), forecast_rate(history, MAX_HORIZON, origins), SETTINGS)


def trials(markets: Mapping[str, Market], origin: pd.Period, period: str) -> Iterator[Row]:
    """Every series is 1 at the origin, so a basket holds equal values of its lines."""
    months = months_of(period, origin)
    actual = pd.DataFrame(
        {name: one.prices.reindex(months) / one.prices[origin] for name, one in markets.items()}
    )
    if actual.isna().any(axis=None):
        return
    then = [replace(one, prices=one.prices[:origin]) for one in markets.values()]
    joint = {
        one.name: np.array(np.broadcast_arrays(*map(track, months))).T / one.prices[origin]
        for one, track in zip(then, joint_tracks(then, months[-1]), strict=True)
    }
    random = np.random.default_rng(origin.ordinal)
    apart = {name: random.permutation(paths) for name, paths in joint.items()}
    for basket, names in BASKETS.items():
        outcome = cost({name: actual[[name]].to_numpy().T for name in names}, names)[0]
        row: Row = {"period": period, "basket": basket}
        for how, paths in (("joint", joint), ("independent", apart)):
            ends = summary(cost(paths, names))
            for level in ("80", "95"):
                row[f"{how} {level}"] = ends[f"lo{level}"] <= outcome <= ends[f"hi{level}"]
        yield row
    for name in BASKETS["all seven"]:
        prices = markets[name].prices
        offers = {"last price": 1.0, "last price + 5%": 1.05}
        offers["price two months on"] = prices[origin + 2] / prices[origin]
        for offer, price in offers.items():
            choice = fix_or_float(joint[name].mean(axis=1), price, actual[name].mean())
            yield {"period": period, "offer": offer, "origin": origin, **choice}


def cost(paths: Mapping[str, np.ndarray], names: tuple[str, ...]) -> np.ndarray:
    dollars = added([paths[name] for name in names if name != LIRA])
    return (dollars * (paths[LIRA] if LIRA in names else 1)).sum(axis=1)


def fix_or_float(floating: np.ndarray, offer: float, outcome: float) -> Row:
    """Savings against always floating, in percent of the origin's price."""
    saving, saved = floating - offer, 100 * (outcome - offer)
    fix = saving.mean() > 0
    clear = np.quantile(saving, 0.1) > 0 or np.quantile(saving, 0.9) < 0
    right = float(fix == (saved > 0))
    return {
        "always fix": saved,
        "advice": saved * fix,
        "fixed": fix,
        "right": right,
        "clear": clear,
        "right if clear": right if clear else np.nan,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("metals", type=Path, help="the table that the accuracy benchmark uses")
    parser.add_argument("lira", type=Path, help="lira per dollar by month, as date,value")
    given = parser.parse_args()
    metals = read_metals(given.metals)
    markets = {task.target: price_market(metals, task) for task in (COLD_ROLLED, *PANEL)}
    markets[LIRA] = rate_market(given.lira)
    with threadpool_limits(1):
        rows = [row for at in ORIGINS for period in PERIODS for row in trials(markets, at, period)]

    held = pd.DataFrame([row for row in rows if "basket" in row])
    groups = pd.concat([held, held.assign(basket="pooled")]).groupby(["period", "basket"])
    print("Shares of totals inside the range:")
    print(groups.mean().round(3).assign(n=groups.size()).to_string())
    choices = pd.DataFrame([row for row in rows if "offer" in row])
    print("\nSavings against always floating, and shares of decisions:")
    print(choices.drop(columns="origin").groupby(["period", "offer"]).mean().round(2).to_string())
    calm = choices[choices["origin"] < pd.Period("2019-01", "M")].drop(columns="origin")
    print("\nThe same from origins before 2019, which leaves out the boom of 2021:")
    print(calm.groupby(["period", "offer"]).mean().round(2).to_string())


if __name__ == "__main__":
    main()
