"""`steelcast run` from a cold process, with peak memory, on simulated markets.

Usage: python -m benchmarks.scale month [--repeats 3]
       python -m benchmarks.scale targets [--counts 1 10 100] [--workers 1 2] [--first-only]
       python -m benchmarks.scale size

Each workspace has a first run, then a run a month later in which every series gains a month and
has its last four revised, then a run that finds nothing new.
"""

import argparse
import json
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.timing import MEGABYTE, STEELCAST, Row, measure
from steelcast.data.simulation import simulated_market
from steelcast_flows.export.terminal import print_table

LAST_MONTH = pd.Period("2024-12", "M")
RUN_DAYS = {"first": "2024-12-12", "next month": "2025-01-12", "nothing new": "2025-01-19"}
SHARED = ("capacity", "production")
COSTS = ("iron_ore", "coal", "scrap")

EMPTY_FLOW = """
import mlflow
from prefect import flow

@flow
def empty():
    mlflow.set_tracking_uri("sqlite:///mlflow.db")
    with mlflow.start_run():
        mlflow.log_metric("mape", 1.0)

empty()
"""


class Market:
    """A workspace on one wide file. Each target has its own costs, and two drivers are shared."""

    def __init__(
        self, root: Path, targets: int = 1, workers: int = 1, drivers: int = 5, months: int = 400
    ) -> None:
        self.root = root
        columns, text = dict(_simulated(months, 0)[list(SHARED)].items()), ""
        for target in range(targets):
            columns[f"steel_{target}"] = _simulated(months, target)["steel"]
            own = {}
            for number in range(drivers - len(SHARED)):
                copy, cost = divmod(number, len(COSTS))
                seed = target + copy * targets
                own[f"{COSTS[cost]}_{seed}"] = _simulated(months, seed)[COSTS[cost]]
            columns |= own
            text += f"[targets.steel_{target}]\ndrivers = {json.dumps([*own, *SHARED])}\n"
        for name in columns:
            text += f'[series.{name}]\nsource = "file"\npath = "prices.csv"\ncolumn = "{name}"\n'
            text += "delay_days = 10\n"
        root.mkdir()
        (root / "steelcast.toml").write_text(f"{text}[compute]\nworkers = {workers}\n")
        self.prices = pd.DataFrame(columns)

    def run(self, which: str) -> Row:
        prices = self.prices.copy()
        if which == "first":
            prices = prices.iloc[:-1]
            prices.iloc[-4:] *= 1.002
        prices.to_csv(self.root / "prices.csv")
        command = [STEELCAST, "run", "--as-of", RUN_DAYS[which]]
        before = _size(self.root)
        return {"run": which, **measure(command, self.root), "disk_mb": _size(self.root) - before}


def month(folder: Path, repeats: int) -> pd.DataFrame:
    """Next month's run beside an empty flow. Both find their databases already made."""
    market, empty = Market(folder / "ws", drivers=8), folder / "empty"
    market.run("first")
    shutil.copytree(market.root, folder / "last-month")
    empty.mkdir()

    def empty_flow() -> Row:
        settings = {
            "PREFECT_HOME": str(empty),
            "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "300",
        }
        return measure([sys.executable, "-c", EMPTY_FLOW], empty, **settings)

    empty_flow()
    rows = []
    for _ in range(repeats):
        shutil.rmtree(market.root)
        shutil.copytree(folder / "last-month", market.root)
        rows += [{"run": "empty flow", **empty_flow()}, market.run("next month")]
    table = pd.DataFrame(rows).drop(columns="disk_mb").groupby("run").median()
    table.loc["ratio"] = table.loc["next month"] / table.loc["empty flow"]
    return table


def targets(
    folder: Path, counts: Sequence[int], workers: Sequence[int], runs: Sequence[str]
) -> pd.DataFrame:
    cases = [{"targets": n, "workers": w} for n in counts for w in workers if w <= n]
    table = pd.DataFrame(_runs(folder, cases, runs))
    fewest_workers = table.groupby(["targets", "run"])["wall_s"].transform("first")
    return table.assign(speed_up=fewest_workers / table["wall_s"])


def size(folder: Path) -> pd.DataFrame:
    shapes = [(5, 120), (50, 120), (5, 1200)]
    return pd.DataFrame(
        _runs(folder, [{"drivers": k, "months": n} for k, n in shapes], [*RUN_DAYS])
    )


def _runs(folder: Path, cases: Sequence[dict[str, int]], runs: Sequence[str]) -> Iterator[Row]:
    for case in cases:
        market = Market(folder / "ws", **case)
        for which in runs:
            row = {**case, **market.run(which)}
            print(row, file=sys.stderr)
            yield row
        shutil.rmtree(market.root)


def _simulated(months: int, seed: int) -> pd.DataFrame:
    market = simulated_market(pd.Period("1990-01", "M") + months, months, seed)
    return market.set_axis(pd.period_range(end=LAST_MONTH, periods=months, name="month"))


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*")) // MEGABYTE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["month", "targets", "size"])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--counts", type=int, nargs="+", default=[1, 10, 100])
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--first-only", action="store_true")
    given = parser.parse_args()
    with TemporaryDirectory(prefix="steelcast-scale-") as name:
        folder = Path(name)
        if given.what == "month":
            table = month(folder, given.repeats)
        elif given.what == "targets":
            runs = ["first"] if given.first_only else [*RUN_DAYS]
            table = targets(folder, given.counts, given.workers, runs)
        else:
            table = size(folder)
    print_table(table, f"On {os.cpu_count()} cores", decimals=2)


if __name__ == "__main__":
    main()
