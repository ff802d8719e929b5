"""Every member and combination beside the peers, on cold rolled steel and on the panel.

Usage: python -m benchmarks.accuracy us_metals.csv [--no-peers] [--preset [--from-files DIR]]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import steelcast
from benchmarks.peer_forecasts import PEERS, peer_forecasts
from benchmarks.preset import preset_backtest
from benchmarks.protocol import COLD_ROLLED, LAST_TUNING_ORIGIN, PANEL, Task, read_metals
from steelcast.evaluation.accuracy import accuracy
from steelcast.evaluation.skill import versus
from steelcast_flows.export.terminal import print_table

HORIZON = 12
LONG_HORIZON = 18


def backtest(table: pd.DataFrame, task: Task) -> pd.DataFrame:
    first, last = task.origins[[0, -1]]
    rows = steelcast.backtest(
        table, task.target, task.drivers, first_origin=first, last_origin=last, horizon=LONG_HORIZON
    )
    return rows[rows["origin"].isin(task.origins)]


def mape(rows: pd.DataFrame) -> pd.Series:
    return accuracy(rows).set_index("model")["mape"]


def hln_against(rows: pd.DataFrame, rival: str) -> pd.Series:
    """Negative where the row's model is better than the rival."""
    tests = versus(rows, rival).set_index("model")
    cells = (-tests["hln"]).map("{:.2f}".format) + tests["hln_p"].map(" (p {:.2f})".format)
    return cells.rename(f"HLN v {rival}")


def cold_rolled_table(rows: pd.DataFrame) -> pd.DataFrame:
    horizon, early = rows["horizon"], rows["origin"] <= LAST_TUNING_ORIGIN
    parts = {"h1": horizon == 1, "h1-3": horizon <= 3, "h6": horizon == 6, "h12": horizon == 12}
    parts |= {"all": horizon > 0, "to 2017": early, "from 2018": ~early}
    table = pd.DataFrame({name: mape(rows[part]) for name, part in parts.items()})
    intervals = accuracy(rows).set_index("model")[["coverage80", "coverage95", "score80"]]
    peers = table.loc[table.index.isin(PEERS), "all"]
    rivals = ["no_change", *([peers.idxmin()] if len(peers) else [])]
    return table.join([intervals, *(hln_against(rows, rival) for rival in rivals)])


def relative_mape(rows: pd.DataFrame) -> pd.DataFrame:
    errors = pd.DataFrame({name: mape(own) for name, own in rows.groupby("target", sort=False)})
    return errors / errors.loc["no_change"]


def geometric_mean(ratios: pd.DataFrame) -> pd.Series:
    return np.exp(np.log(ratios).mean(axis="columns"))


def panel_table(rows: pd.DataFrame) -> pd.DataFrame:
    early = rows["origin"] <= LAST_TUNING_ORIGIN
    parts = {"mean": rows, "to 2017": rows[early], "from 2018": rows[~early]}
    means = {name: geometric_mean(relative_mape(part)) for name, part in parts.items()}
    return relative_mape(rows).assign(**means)


def panel_tests(rows: pd.DataFrame, rivals: list[str]) -> pd.DataFrame:
    tests = {name: versus(own).set_index("model") for name, own in rows.groupby("target")}
    return pd.concat(tests, names=["target"]).query("model in @rivals")[["hln", "hln_p"]]


def coverage_table(cold_rolled: pd.DataFrame, panel: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for name, rows in (("cold rolled", cold_rolled), ("panel", panel)):
        rows = rows[rows["model"] == "combined"]
        boom = rows[rows["origin"].dt.year.between(2020, 2022)]
        for label, part in ((name, rows), (f"{name}, 2020-22", boom)):
            shares = accuracy(part, ["horizon"]).set_index("horizon")
            columns[label] = shares.apply("{0.coverage80:.0f} / {0.coverage95:.0f}".format, axis=1)
    return pd.DataFrame(columns)


def by_year(rows: pd.DataFrame) -> pd.DataFrame:
    years = rows.groupby(rows["origin"].dt.year.rename("year"))
    return years.apply(mape)[["combined", "no_change"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="from `python -m benchmarks.table`")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--preset", action="store_true", help="backtest us-cold-rolled too")
    parser.add_argument("--from-files", type=Path, help="the preset's series, instead of FRED")
    arguments = parser.parse_args()

    tasks, metals = (COLD_ROLLED, *PANEL), read_metals(arguments.table)
    ours = pd.concat([backtest(metals, task) for task in tasks], ignore_index=True)
    peers = [] if arguments.no_peers else [peer_forecasts(p, arguments.table, tasks) for p in PEERS]
    rows = pd.concat([ours[ours["horizon"] <= HORIZON], *peers], ignore_index=True)
    is_cold_rolled = rows["target"] == COLD_ROLLED.target
    cold_rolled, panel = rows[is_cold_rolled], rows[~is_cold_rolled]

    print("Values are as last revised; the table has no publication delays.")
    print_table(cold_rolled_table(cold_rolled), "\nCold rolled: MAPE and intervals", decimals=2)
    ratios = panel_table(panel)
    print_table(ratios, "\nPanel: MAPE relative to no change", decimals=3)
    best_peer = ratios.loc[ratios.index.isin(PEERS), "mean"].nsmallest(1).index
    print_table(
        panel_tests(panel, ["no_change", *best_peer]), "\nPanel: tests of combined", decimals=2
    )
    long = ours["target"] == COLD_ROLLED.target
    print_table(coverage_table(ours[long], ours[~long]), "\nCoverage of combined, 80% / 95%")
    print_table(by_year(cold_rolled), "\nCold rolled: MAPE by year of origin", decimals=2)
    if arguments.preset:
        title = "\nThe us-cold-rolled preset, with publication delays"
        print_table(cold_rolled_table(preset_backtest(arguments.from_files)), title, decimals=2)


if __name__ == "__main__":
    main()
