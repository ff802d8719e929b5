"""Short histories, the wide panel and market prices: the series tuned on, and those held out.

Usage: python -m benchmarks.unseen DATA [--held-out] [--cases "36 months" ...]
"""

import argparse
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import steelcast
from benchmarks.panels import (
    HELD_OUT_INDEXES,
    HELD_OUT_MARKETS,
    ORIGINS,
    SHORT_ORIGINS,
    TUNING_INDEXES,
    Trial,
    as_invoices,
    read_panel,
    trials,
)
from benchmarks.protocol import RESULTS
from steelcast.models.naive import NAIVE
from steelcast_flows.export.terminal import print_table


@dataclass(frozen=True)
class Case:
    months: int | None = None
    invoices: bool = False

    def trials(self, panel: pd.DataFrame, target: str) -> Iterable[Trial]:
        panel = as_invoices(panel, target) if self.invoices else panel
        return trials(panel, target, SHORT_ORIGINS if self.months else ORIGINS, self.months)


CASES = {
    **{f"{months} months": Case(months) for months in (12, 18, 24, 36, 60)},
    "36 months of invoices": Case(36, invoices=True),
    "whole history": Case(),
}


def backtest(trial: Trial) -> pd.DataFrame:
    first, last = trial.origins[[0, -1]]
    return steelcast.backtest(
        trial.table, trial.target, trial.drivers, first_origin=first, last_origin=last
    )


def score(rows: pd.DataFrame, naive: Iterable[str]) -> pd.Series:
    """One series' MAPE for each model over the best of the `naive` ones', and the coverage."""
    scores = pd.concat(steelcast.accuracy(own) for _, own in rows.groupby("model"))
    scores = scores.set_index("model")
    ratios = scores["mape"] / scores.loc[list(naive), "mape"].min()
    return pd.concat([ratios, scores.loc["combined", ["coverage80", "coverage95"]]]).astype(float)


def scores(panel: pd.DataFrame, targets: Iterable[str], case: Case) -> pd.DataFrame:
    """A row for each series. Only a whole index is held to the better of both naive forecasts."""
    rows = {}
    for target in targets:
        naive = NAIVE if case.months is None and target.startswith("WPU") else NAIVE[:1]
        rows[target] = score(pd.concat(map(backtest, case.trials(panel, target))), naive)
    return pd.DataFrame(rows).T


def summary(table: pd.DataFrame) -> dict[str, float]:
    means = np.exp(np.log(table[["combined", "equal"]]).mean())
    coverage = table[["coverage80", "coverage95"]].mean()
    return {"series": len(table), **means, "worst": table["combined"].max(), **coverage}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/accuracy.md describes")
    parser.add_argument("--held-out", action="store_true", help="never tune on what this prints")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    arguments = parser.parse_args()
    panel = read_panel(arguments.data)
    held_out = {"held-out indexes": HELD_OUT_INDEXES, "held-out markets": HELD_OUT_MARKETS}
    sets = held_out if arguments.held_out else {"tuning indexes": TUNING_INDEXES}
    RESULTS.mkdir(exist_ok=True)
    lines = []
    for case in arguments.cases:
        for name, targets in sets.items():
            table = scores(panel, targets, CASES[case])
            table.to_csv(RESULTS / f"{name}, {case}.csv")
            print(f"Scored {name}, {case}.", file=sys.stderr)
            lines.append({"case": case, "set": name, **summary(table)})
    print_table(pd.DataFrame(lines), "MAPE over the naive forecast's", decimals=3)


if __name__ == "__main__":
    main()
