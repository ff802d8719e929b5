"""Short histories, the wide panel and market prices: the series tuned on, and those held out.

Usage: python -m benchmarks.unseen DATA [--held-out] [--peers] [--cases "36 months" ...]
"""

import argparse
import sys
from collections.abc import Iterable, Iterator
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
from benchmarks.peer_forecasts import peer_forecasts
from benchmarks.protocol import RESULTS, Task
from steelcast.models.naive import NAIVE
from steelcast_flows.export.terminal import print_table


@dataclass(frozen=True)
class Case:
    months: int | None = None
    invoices: bool = False

    def trials(self, panel: pd.DataFrame, target: str) -> Iterable[Trial]:
        panel = as_invoices(panel, target) if self.invoices else panel
        return trials(panel, target, SHORT_ORIGINS if self.months else ORIGINS, self.months)


PEERS = ("AutoARIMA", "AutoETS", "AutoTheta")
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


def peer_scores(panel: pd.DataFrame, targets: Iterable[str], months: int) -> Iterator[dict]:
    """The peers that need no drivers, on the same short histories."""
    table = RESULTS / "panel.csv"
    panel.to_csv(table, index_label="month")
    origins = {t: [one.origins[0] for one in Case(months).trials(panel, t)] for t in targets}
    tasks = [Task(target, pd.PeriodIndex(each), months) for target, each in origins.items()]
    for peer in PEERS:
        rows = peer_forecasts(peer, table, tasks).dropna(subset="actual")
        latest = panel.stack().reindex(pd.MultiIndex.from_frame(rows[["origin", "target"]]))
        errors = pd.DataFrame({"peer": rows["forecast"], "naive": latest.to_numpy()})
        errors = (errors.div(rows["actual"], axis=0) - 1).abs().groupby(rows["target"]).mean()
        ratios = errors["peer"] / errors["naive"]
        inside = 100 * rows["actual"].between(rows["lo80"], rows["hi80"]).mean()
        mean = np.exp(np.log(ratios).mean())
        yield {"peer": peer, "ratio": mean, "worst": ratios.max(), "coverage80": inside}


def summary(table: pd.DataFrame) -> dict[str, float]:
    means = np.exp(np.log(table[["combined", "equal"]]).mean())
    coverage = table[["coverage80", "coverage95"]].mean()
    return {"series": len(table), **means, "worst": table["combined"].max(), **coverage}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/accuracy.md describes")
    parser.add_argument("--held-out", action="store_true", help="never tune on what this prints")
    parser.add_argument("--cases", nargs="*", choices=CASES, default=list(CASES))
    parser.add_argument("--peers", action="store_true", help="score them on 36 months too")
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
    if lines:
        print_table(pd.DataFrame(lines), "MAPE over the naive forecast's", decimals=3)
    for name, targets in sets.items() if arguments.peers else ():
        print_table(pd.DataFrame(peer_scores(panel, targets, 36)), f"Peers, {name}", decimals=3)


if __name__ == "__main__":
    main()
