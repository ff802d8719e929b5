"""Accuracy on prices in a local currency, against the better naive forecast in that currency.

Usage: python -m benchmarks.currencies DATA [--plain]
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import steelcast
from benchmarks.panels import Trial, read_panel, trials
from steelcast.models.naive import NAIVE
from steelcast_flows.export.terminal import print_table
from steelcast_flows.files.reader import read_series

ORIGINS = pd.period_range("2012-01", "2023-12", freq="M")
MARKETS = ("japan_hrc", "turkish_scrap", "iron_ore", "Aluminum", "Copper", "Nickel", "Zinc")
INDEXES = ("cold_rolled", "scrap", "nonferrous", "turkish_metals")
GROUPS = {
    "market prices in lira": ("usd_try", MARKETS),
    "indexes in lira": ("usd_try", INDEXES),
    "in a wandering currency": ("broad_dollar", ("japan_hrc", "Copper", "cold_rolled")),
}


def read_rates(data: Path) -> pd.DataFrame:
    broad = read_series(data / "fred/DTWEXBGS.csv").table.iloc[:, 0]
    return read_panel(data).assign(broad_dollar=broad)


def local_trials(panel: pd.DataFrame) -> Iterator[tuple[str, Trial]]:
    """Each price times its rate, with that as the column `rate`."""
    for group, (rate, targets) in GROUPS.items():
        for target in targets:
            local = panel.assign(**{target: panel[target] * panel[rate]})
            (trial,) = trials(local, target, ORIGINS)
            yield group, Trial(trial.table.assign(rate=panel[rate]), target, trial.origins)


def scores(table: pd.DataFrame) -> dict[str, float]:
    accuracy = steelcast.accuracy(table[table["model"].isin(["combined", *NAIVE])]).set_index(
        "model"
    )
    ours = accuracy.loc["combined"]
    ratio = ours["mape"] / accuracy.loc[list(NAIVE), "mape"].min()
    return {"ratio": ratio, **ours[["coverage80", "coverage95"]]}


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.groupby("group", sort=False).agg(
        ratio=("ratio", lambda ratios: np.exp(np.log(ratios).mean())),
        worst=("ratio", "max"),
        coverage80=("coverage80", "mean"),
        coverage95=("coverage95", "mean"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real series")
    parser.add_argument("--plain", action="store_true", help="give the rate as an ordinary driver")
    arguments = parser.parse_args()
    rows = []
    for group, trial in local_trials(read_rates(arguments.data)):
        table = steelcast.backtest(
            trial.table,
            trial.target,
            trial.drivers,
            first_origin=trial.origins[0],
            last_origin=trial.origins[-1],
            exchange_rate="" if arguments.plain else "rate",
        )
        rows.append({"group": group, "price": trial.target, **scores(table)})
    print_table(pd.DataFrame(rows), decimals=3)
    print_table(summary(pd.DataFrame(rows)), decimals=3)


if __name__ == "__main__":
    main()
