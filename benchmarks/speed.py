"""Every command and its Python function from a cold process, and the peers in the same run.

Usage: python -m benchmarks.speed us_metals.csv [--no-peers] [--repeats 3]

The small and large inputs are simulated. `benchmarks.scale` times the flow on many targets.
"""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.peer_forecasts import peer_command
from benchmarks.protocol import COLD_ROLLED
from benchmarks.timing import STEELCAST, measure
from steelcast.data.simulation import simulated_market
from steelcast_flows.export.terminal import print_table

# Months, and copies of the market's five drivers.
SIZES = {"small": (60, 1), "large": (600, 10)}
PRICES = "prices.csv --target steel --drivers {drivers}"
# A command's arguments, and its function's. `backtest` writes the file that two others read.
FILE_JOBS = {
    "read": ("prices.csv --column steel", None),
    "forecast": (PRICES, "prices, 'steel', drivers"),
    "forecast --report report.html": (PRICES, None),
    "backtest": (f"{PRICES} --out backtest.csv", "prices, 'steel', drivers"),
    "scenario": (
        f"{PRICES} --what-if 'iron_ore0 +20% over 6'",
        "prices, 'steel', drivers, scenarios={'dear': {'iron_ore0': '+20% over 6'}}",
    ),
    "budget": (f"{PRICES} --budget 800", "prices, 'steel', drivers, budget=800"),
    "compare": ("backtest.csv --actual actual", "pd.read_csv('backtest.csv'), 'actual'"),
    "drift": ("backtest.csv", "pd.read_csv('backtest.csv')"),
    "trend": ("prices.csv", "prices"),
    "study": (PRICES, "prices, 'steel', drivers"),
}
WORKSPACE_JOBS = (
    f"init --no-public-drivers --from {PRICES}",
    "check",
    "run",
    "status",
    "budget --workspace . --budget 800",
    "experiment --set window=60,180",
    "verify",
    "backup",
)
PYTHON = """
import pandas as pd, steelcast
prices = pd.read_csv("prices.csv", index_col="month")
drivers = list(prices)[1:]
steelcast.{}({})
"""
ONE_SEARCH = """
import sys, time
import numpy as np, pandas as pd
from steelcast.estimators.transfer.search import search_transfer
logs = np.log(pd.read_csv(sys.argv[1])[sys.argv[2:]].to_numpy())
start = time.process_time()
for months in range(391, 401):
    search_transfer(logs[:months, 0], logs[:months, 1:], sys.argv[3:])
print((time.process_time() - start) / 10)
"""
ONE_R_SEARCH = """
suppressMessages(library(forecast))
args <- commandArgs(trailingOnly = TRUE)
logs <- log(as.matrix(read.csv(args[1])[, args[-1]]))
search <- function(n) auto.arima(logs[3:n, 1], xreg = logs[1:(n - 2), -1], seasonal = FALSE)
cat(sum(system.time(lapply(391:400, search))[1:2]) / 10)
"""
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def write_prices(folder: Path, months: int, copies: int) -> list[str]:
    """Write prices.csv, ending last month, and give the drivers' names."""
    end = pd.Period("1990-01", "M") + months
    markets = [simulated_market(end, months, seed=100 + copy) for copy in range(copies)]
    drivers = [m.drop(columns="steel").add_suffix(str(copy)) for copy, m in enumerate(markets)]
    table = pd.concat([markets[0]["steel"], *drivers], axis="columns")
    index = pd.period_range(end=pd.Period.now("M") - 2, periods=months, name="month")
    table.set_axis(index).to_csv(folder / "prices.csv")
    return list(table)[1:]


def median(command: list, folder: Path, repeats: int, **variables: str) -> pd.Series:
    return pd.DataFrame([measure(command, folder, **variables) for _ in range(repeats)]).median()


def every_job(folder: Path, size: str, repeats: int) -> pd.DataFrame:
    folder.mkdir()
    drivers = ",".join(write_prices(folder, *SIZES[size]))
    rows = {}
    for name, (typed, arguments) in FILE_JOBS.items():
        command = [STEELCAST, *shlex.split(f"{name} {typed.format(drivers=drivers)}")]
        rows[f"steelcast {name}"] = median(command, folder, repeats)
        if arguments:
            program = [sys.executable, "-c", PYTHON.format(name, arguments)]
            rows[f"steelcast.{name}()"] = median(program, folder, repeats)
    for typed in WORKSPACE_JOBS:
        words = shlex.split(typed.format(drivers=drivers))
        rows[f"steelcast {words[0]}, workspace"] = median([STEELCAST, *words], folder, 1)
    return pd.DataFrame(rows).T[["wall_s", "cpu_s", "largest_mb"]].add_prefix(f"{size} ")


def against_targets(folder: Path, table: Path, peers: bool, repeats: int) -> pd.DataFrame:
    """CPU seconds of each job that has a target, and of what it is measured against."""

    def cpu(*command: object, times: int = repeats, **variables: str) -> float:
        return median([*map(str, command)], folder, times, **variables)["cpu_s"]

    def search(*program: str) -> float:
        command = [*program, str(table), COLD_ROLLED.target, *COLD_ROLLED.drivers]
        return float(subprocess.check_output(command, env=os.environ | ONE_THREAD))

    write_prices(folder, *SIZES["small"])
    typer, pandas = (
        cpu(sys.executable, "-c", f"import {names}") for names in ("typer", "pandas, scipy.stats")
    )
    compare = cpu(STEELCAST, "compare", "prices.csv", "--actual", "steel")
    rows = [
        ("--help", cpu(STEELCAST, "--help"), typer, 3),
        ("read", cpu(STEELCAST, "read", "prices.csv", "--column", "steel"), pandas, 2),
        ("compare", compare, pandas, 2),
    ]
    if peers:
        first, last = COLD_ROLLED.origins[[0, -1]]
        backtest = [STEELCAST, "backtest", table, "--target", COLD_ROLLED.target]
        backtest += ["--drivers", ",".join(COLD_ROLLED.drivers), "--out", "backtest.csv"]
        backtest += ["--first-origin", first, "--last-origin", last]
        rival = peer_command("R auto.arima", table, [COLD_ROLLED], folder / "r.csv")
        r = cpu(*rival, times=1, **ONE_THREAD)
        ours, theirs = (
            search(sys.executable, "-c", ONE_SEARCH),
            search("Rscript", "-e", ONE_R_SEARCH),
        )
        rows += [
            ("backtest, 185 origins", cpu(*backtest), r, 1 / 3),
            ("the same, retrained monthly", cpu(*backtest, "--retrain", "monthly"), r, 1 / 3),
            ("automatic ARIMA-TF, after imports", ours, theirs, 1 / 5),
        ]
    result = pd.DataFrame(rows, columns=["job", "cpu_s", "reference_cpu_s", "target"])
    return result.assign(ratio=result["cpu_s"] / result["reference_cpu_s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="from `python -m benchmarks.table`")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with TemporaryDirectory(prefix="steelcast-speed-") as name:
        folder = Path(name)
        ratios = against_targets(folder, given.table.resolve(), not given.no_peers, given.repeats)
        print_table(ratios, f"On {os.cpu_count()} cores", decimals=3)
        jobs = [every_job(folder / size, size, given.repeats) for size in SIZES]
        print_table(pd.concat(jobs, axis="columns").rename_axis("job"), "\nEvery job", decimals=1)


if __name__ == "__main__":
    main()
