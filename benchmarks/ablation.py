"""Refit the borrowed member's constants leaving groups out, and take each part away in turn.

Only the tuning series are used, and only the prior weights: `benchmarks.unseen` has the engine's.

Usage: python -m benchmarks.ablation DATA
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.panels import ORIGINS, TUNING, TUNING_GROUPS, as_invoices, read_panel, trials
from steelcast.data.history import History
from steelcast.engine.refitting import MemberFailure, Refitter
from steelcast.estimators import following
from steelcast.models.borrowed import CONSTANTS, Borrowed
from steelcast.models.naive import NAIVE
from steelcast.models.registry import MEMBERS
from steelcast.sample import Sample
from steelcast_flows.export.terminal import print_table
from steelcast_schemas.model import ModelSettings

HORIZON = 12
WHOLE = "whole history"
# The months of history, and whether they are invoices.
CASES = {"36 months": (36, False), "invoices": (36, True), WHOLE: (None, False)}
_EVERY = 7
_GROUPS = {name: group for group, names in TUNING_GROUPS.items() for name in names}
_NAMES = list(MEMBERS)


@dataclass(frozen=True)
class Forecasts:
    """A row for each case, series and origin."""

    keys: pd.DataFrame
    samples: list[Sample]
    changes: np.ndarray
    """Shape (rows, horizons, members), NaN where a member had none."""
    outcomes: np.ndarray

    def errors(self, changes: np.ndarray) -> pd.Series:
        errors = np.nansum(np.abs(np.expm1(changes - self.outcomes)), axis=1)
        return self.keys.assign(error=errors).groupby(["case", "target"], sort=False)["error"].sum()

    def naive_errors(self) -> pd.Series:
        still, drift = (self.errors(self.changes[..., _NAMES.index(name)]) for name in NAIVE)
        return still.mask((drift < still) & (still.index.get_level_values("case") == WHOLE), drift)

    def ratios(self, changes: np.ndarray) -> pd.Series:
        logs = np.log(self.errors(changes) / self.naive_errors())
        return np.exp(logs.groupby("case", sort=False).mean())

    def combined(self, weights: np.ndarray, borrowed: np.ndarray | None = None) -> np.ndarray:
        changes = np.nan_to_num(self.changes)
        if borrowed is not None:
            changes[..., _NAMES.index(Borrowed.name)] = borrowed
        weights = weights * ~np.isnan(self.changes[:, 0])
        return np.matvec(changes, weights / weights.sum(axis=1, keepdims=True))


def forecasts_of(panel: pd.DataFrame) -> Forecasts:
    rows = []
    for case, (months, invoices) in CASES.items():
        for number, target in enumerate(TUNING):
            table = as_invoices(panel, target) if invoices else panel
            for trial in trials(table, target, ORIGINS[number % _EVERY :: _EVERY], months):
                history = History.from_table(trial.table, target, trial.drivers)
                refitter = Refitter(history, ModelSettings(), None)
                for origin in trial.origins:
                    sample = refitter.known(origin.ordinal).sample
                    outcomes = np.log(history.outcomes(origin, HORIZON)) - sample.y[-1]
                    changes = np.column_stack([*_changes(refitter, origin.ordinal)])
                    rows.append(((case, target), sample, changes, outcomes))
    keys, samples, changes, outcomes = zip(*rows, strict=True)
    table = pd.DataFrame(keys, columns=["case", "target"])
    return Forecasts(table, list(samples), np.array(changes), np.array(outcomes))


def _changes(refitter: Refitter, origin: int) -> Iterator[np.ndarray]:
    for member in MEMBERS.values():
        try:
            yield refitter.forecast(member, origin)[:HORIZON]
        except MemberFailure:
            yield np.full(HORIZON, np.nan)


def priors(samples: list[Sample]) -> np.ndarray:
    return np.array([[member.prior_weight(one) for member in MEMBERS.values()] for one in samples])


def parts(samples: list[Sample]) -> tuple[np.ndarray, np.ndarray]:
    """The borrowed member's change that takes no constant, and its signals on a last axis."""
    made = [Borrowed().fit(one, None).parts(one, one.driver_paths) for one in samples]
    fixed, signals = (np.array(each)[..., :HORIZON] for each in zip(*made, strict=True))
    return fixed, signals.transpose(0, 2, 1)


def fit_constants(
    made: Forecasts, fixed: np.ndarray, signals: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """Least absolute deviations on these rows, each series in units of its naive error."""
    sizes = made.naive_errors()[pd.MultiIndex.from_frame(made.keys)].to_numpy()
    used = rows[:, None] & ~np.isnan(made.outcomes)
    x, y = signals[used], (made.outcomes - fixed)[used]
    importance, constants = (used / sizes[:, None])[used], np.zeros(len(CONSTANTS))
    for _ in range(20):
        weighted = x.T * importance / np.maximum(np.abs(y - x @ constants), 0.003)
        constants = np.linalg.solve(weighted @ x, weighted @ y)
    return constants


def ablations(made: Forecasts) -> Iterator[tuple[str, np.ndarray]]:
    weights, (fixed, signals) = priors(made.samples), parts(made.samples)
    constants = np.array([*CONSTANTS.values()])

    def refitted(samples: list[Sample]) -> np.ndarray:
        fixed, signals = parts(samples)
        return made.combined(priors(samples), fixed + signals @ constants)

    yield "as published", made.combined(weights)
    groups, unseen = made.keys["target"].map(_GROUPS).to_numpy(), fixed.copy()
    for group in TUNING_GROUPS:
        learnt = fit_constants(made, fixed, signals, groups != group)
        print(f"Without {group}: {dict(zip(CONSTANTS, learnt.round(2).tolist(), strict=True))}")
        unseen[groups == group] += signals[groups == group] @ learnt
    yield "constants learnt without the series' group", made.combined(weights, unseen)
    yield "equal weights", made.combined(np.ones_like(weights))
    for name in MEMBERS:
        yield f"no {name}", made.combined(weights * (np.array(_NAMES) != name))
    for name in CONSTANTS:
        kept = constants * (np.array([*CONSTANTS]) != name)
        yield f"no {name} signal", made.combined(weights, fixed + signals @ kept)
    yield "no earlier history", refitted([replace(one, earlier_x=None) for one in made.samples])
    with patch.object(following, "_NOISE_DOUBT", np.inf):
        yield "no allowance for noise", refitted([replace(one) for one in made.samples])
    wandering = np.array([member.standing[0] for member in MEMBERS.values()])
    yield "the same weights for every price", made.combined(wandering)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/accuracy.md describes")
    with threadpool_limits(1):
        made = forecasts_of(read_panel(parser.parse_args().data))
        table = pd.DataFrame({name: made.ratios(changes) for name, changes in ablations(made)})
    print_table(table.T.rename_axis("variant"), "MAPE over the naive forecast's", decimals=3)


if __name__ == "__main__":
    main()
