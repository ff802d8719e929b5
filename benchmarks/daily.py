"""Accuracy and cost with daily prices and a curve.

    python -m benchmarks.daily accuracy DATA [--day 12]
    python -m benchmarks.daily cost

DATA holds `markets/`. The head start's constants were chosen on scrap and rebar. Copper was kept
out, except that the first month's ranges were widened once after it had been seen.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import steelcast
from benchmarks.timing import STEELCAST, measure
from steelcast_flows import PriceFile

_SCRAP = "lme_scrap_turkey.xlsx"
# File, column, curve, first and last origin.
CASES = {
    "scrap": (_SCRAP, "M01", None, "2018-01", "2024-08"),
    "scrap with its curve": (_SCRAP, "M01", _SCRAP, "2018-01", "2024-08"),
    "rebar": ("china_rebar_daily.csv", "value", None, "2010-04", "2020-10"),
    "copper": ("china_copper_daily.csv", "value", None, "2010-04", "2020-10"),
}
_SHOWN = ["combined", "latest_quote", "curve", "no_change"]


def accuracy(data: Path, day: int) -> pd.DataFrame:
    parts = {}
    for name, (file, column, curve, first, last) in CASES.items():
        table = steelcast.backtest(
            PriceFile(data / "markets" / file),
            column,
            first_origin=first,
            last_origin=last,
            day=day,
            curve=curve and PriceFile(data / "markets" / curve),
        )
        table = table[table["model"].isin(_SHOWN)]
        spans = {
            f"to {months}": steelcast.accuracy(table[table["horizon"] <= months]).set_index("model")
            for months in (1, 3, 12)
        }
        parts[name] = pd.concat(spans, axis="columns").swaplevel(axis=1)[["mape", "coverage80"]]
    return pd.concat(parts)


def cost() -> pd.DataFrame:
    """Twenty years of simulated days with a 15-month curve, against their monthly means."""
    days = pd.bdate_range("2005-01-01", "2025-01-12", name="date")
    prices = 500 * np.exp(np.random.default_rng(0).normal(0, 0.012, len(days)).cumsum())
    columns = [f"M{month:02}" for month in range(1, 16)]
    curve = pd.DataFrame(np.outer(prices, 1.002 ** np.arange(15)), days, columns).round(2)
    files = {"monthly": [], "daily": ["--curve", "daily.csv"]}
    with TemporaryDirectory() as name:
        folder = Path(name)
        curve.to_csv(folder / "daily.csv")
        curve["M01"].resample("MS").mean().iloc[:-1].to_csv(folder / "monthly.csv")
        seconds = {
            verb: {
                file: measure([STEELCAST, verb, f"{file}.csv", "--target", "M01", *more], folder)
                for file, more in files.items()
            }
            for verb in ("forecast", "backtest")
        }
    table = pd.DataFrame(seconds).T.map(lambda row: row["cpu_s"])
    return table.assign(ratio=table["daily"] / table["monthly"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    verbs = parser.add_subparsers(dest="verb", required=True)
    verbs.add_parser("cost")
    scoring = verbs.add_parser("accuracy")
    scoring.add_argument("data", type=Path)
    scoring.add_argument("--day", type=int, default=12)
    asked = parser.parse_args()
    table = cost() if asked.verb == "cost" else accuracy(asked.data, asked.day)
    print(table.round(2).to_string())


if __name__ == "__main__":
    main()
