"""The published forecast where users really are, against the better of the two naive ones.

Usage: python -m benchmarks.hard_cases us_metals.csv [--turkiye DIR]
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import steelcast
from benchmarks.protocol import COLD_ROLLED, DRIVERS, PANEL, Task, read_metals
from steelcast.models.naive import NAIVE
from steelcast_flows.export.terminal import print_table
from steelcast_flows.files.reader import read_series

Case = tuple[str, pd.DataFrame]
TURKISH = {
    "lira": "TP.TUFE1YI.T73",
    "usd_try": "GEM_USDTRY",
    "consumer_prices": "TP.FG.J0",
    "capacity": "TP.KKO2.IS.24",
    "production": "TUIK_IP_TOTAL_SA",
    "iron_ore": "WB_IRON_ORE",
    "coal": "REQ_MET_COAL_EXPORT_AUD",
}


def cold_rolled(table: pd.DataFrame, drivers: list[str]) -> pd.DataFrame:
    first, last = COLD_ROLLED.origins[[0, -1]]
    return steelcast.backtest(table, "cold_rolled", drivers, first_origin=first, last_origin=last)


def with_history(table: pd.DataFrame, months: int) -> pd.DataFrame:
    """Every fifth origin, so all calendar months, each from a table that starts `months` back."""
    return pd.concat(
        steelcast.backtest(
            table.loc[origin - months + 1 :],
            "cold_rolled",
            DRIVERS,
            first_origin=origin,
            last_origin=origin,
        )
        for origin in COLD_ROLLED.origins[::5]
    )


def us_cases(metals: pd.DataFrame) -> Iterator[Case]:
    drivers = list(DRIVERS)
    yield "cold rolled as it is", cold_rolled(metals, drivers)
    for months in (36, 60, 106):
        yield f"{months} months of history", with_history(metals, months)
    yield "no drivers", cold_rolled(metals, [])
    shocks = np.random.default_rng(0).normal(0, 0.04, (len(metals), 6))
    shocks[:, :3] = shocks[:, :3].cumsum(axis=0)
    noise = pd.DataFrame(100 * np.exp(shocks), index=metals.index).add_prefix("noise")
    yield "six noise drivers added", cold_rolled(metals.join(noise), [*drivers, *noise])
    late = noise.loc["2008":, ["noise0"]]
    yield "a noise driver from 2008 added", cold_rolled(metals.join(late), [*drivers, *late])
    yield "noise drivers only", cold_rolled(metals.join(noise), list(noise))
    signed = metals.assign(capacity=metals["capacity"] - 75, coal=0.0)
    yield "a negative and a zero driver", cold_rolled(signed, drivers)
    contract = metals["cold_rolled"].where(metals.index.month % 3 == 1).ffill()
    yield "quarterly contract", cold_rolled(metals.assign(cold_rolled=contract), drivers)
    yield "quarterly contract, no drivers", cold_rolled(metals.assign(cold_rolled=contract), [])
    for task in (COLD_ROLLED, *PANEL):
        rows = steelcast.backtest(
            metals, task.target, task.drivers, first_origin="2001-01", last_origin="2009-12"
        )
        yield f"{task.target}, 2001 to 2009", rows


def turkish_cases(folder: Path, metals: pd.DataFrame) -> Iterator[Case]:
    series = {n: read_series(folder / f"{f}.csv").table.iloc[:, 0] for n, f in TURKISH.items()}
    table = pd.DataFrame(series)
    yield "lira", steelcast.backtest(table, "lira", list(table.columns[1:]))
    yield "lira, no drivers", steelcast.backtest(table, "lira")
    dollars = table.assign(dollars=table["lira"] / table["usd_try"])
    yield "the same in dollars", steelcast.backtest(dollars, "dollars", list(table.columns[3:]))
    recent = metals.join(table["usd_try"], how="inner").dropna(subset="usd_try").loc["2005":]
    for name in ("cold_rolled", "scrap", "nonferrous"):
        converted = recent.assign(**{name: recent[name] * recent["usd_try"]})
        drivers = ["usd_try", *Task(name, COLD_ROLLED.origins).drivers]
        yield (
            f"{name} in lira",
            steelcast.backtest(converted, name, drivers, first_origin="2010-01"),
        )


def summary(name: str, rows: pd.DataFrame) -> dict[str, object]:
    scores = steelcast.accuracy(rows).set_index("model")
    ours, naive = scores.loc["combined"], scores.loc[list(NAIVE), "mape"].min()
    figures = ours[["mape", "coverage80", "coverage95"]].to_dict()
    return {"case": name, "against better naive": ours["mape"] / naive, **figures}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="from `python -m benchmarks.table`")
    parser.add_argument("--turkiye", type=Path, help=f"holds {', '.join(TURKISH.values())} as CSV")
    arguments = parser.parse_args()
    metals = read_metals(arguments.table)
    cases = [*us_cases(metals)]
    cases += turkish_cases(arguments.turkiye, metals) if arguments.turkiye else ()
    print_table(pd.DataFrame(summary(*case) for case in cases), decimals=3)


if __name__ == "__main__":
    main()
