"""Backtesting changed settings against the current ones, on the same origins."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from steelcast.data.history import History
from steelcast.engine.backtesting import Progress, check_history, run_backtest
from steelcast.engine.combination import PUBLISHED
from steelcast.engine.refitting import Cache
from steelcast.evaluation.accuracy import accuracy
from steelcast.evaluation.skill import FEWEST_ORIGINS, challengers
from steelcast.models.registry import MEMBERS, chosen_members, member_names
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.names import resolve
from steelcast_schemas.notices import Notice

CURRENT = "current"
MOST_TRIALS = 24
# Forecasts to different horizons cannot be compared, so that setting stays as it is.
VARIABLE = (
    "drivers",
    *(name for name in ModelSettings.model_fields if name not in ("horizon", "parameters")),
)
LISTS = ("drivers", "members")


@dataclass(frozen=True, eq=False)
class Trial:
    change: Mapping[str, Any]
    drivers: tuple[str, ...]
    settings: ModelSettings
    history: History

    @property
    def name(self) -> str:
        parts = [
            f"{name}={(','.join(map(str, value)) or 'none') if name in LISTS else value}"
            for name, value in self.change.items()
        ]
        return " ".join(parts) or CURRENT


@dataclass(frozen=True, eq=False)
class Experiment:
    trials: tuple[Trial, ...]
    """The current settings first."""
    table: pd.DataFrame
    """Each trial's published forecasts on the rows that all share; `model` is the trial's name."""
    summary: pd.DataFrame
    """Each trial's accuracy, `mape_ratio, hln, hln_p, holm_p` against `current`, and `verdict`."""
    notices: tuple[Notice, ...]
    """The serious notices, and those of a trial that the current settings do not have."""

    @property
    def conclusion(self) -> str:
        tried = len(self.trials) - 1
        allowing = f", allowing for the {tried} tried" if tried > 1 else ""
        better = self.summary[self.summary["verdict"] == "better"].sort_values("mape")
        if not better.empty:
            best = better.iloc[0]
            return (
                f"{best['trial']} is better than the current settings: its error is "
                f"{1 - best['mape_ratio']:.1%} smaller (p = {best['holm_p']:.2g}{allowing})."
            )
        if (self.summary["verdict"] == "too early").any():
            return f"It is too early to tell: the test needs {FEWEST_ORIGINS} scored origins."
        return f"No trial is clearly better than the current settings{allowing}. Keep them."


def parse_grid(typed: Iterable[str]) -> dict[str, list[Any]]:
    """`vary` from entries such as `window=60,180`, `ann.hidden=2,8` and `drivers=ore,scrap`.

    Commas join the names in one list of members or drivers, and otherwise part alternatives.
    """
    grid: dict[str, list[Any]] = {}
    for entry in typed:
        name, equals, text = entry.partition("=")
        name, values = _variable(name), [one.strip() for one in text.split(",") if one.strip()]
        if not equals or not (values or name == "drivers"):
            raise SteelcastError(f"--set {entry} has no value. Write it as NAME=VALUE: window=60.")
        grid.setdefault(name, []).extend([values] if name in LISTS else values)
    return grid


def run_experiment(
    history_with: Callable[[Sequence[str]], History],
    drivers: Sequence[str],
    settings: ModelSettings,
    vary: Mapping[str, Sequence[Any]],
    first_origin: pd.Period | None = None,
    last_origin: pd.Period | None = None,
    cache: Cache | None = None,
    progress: Progress | None = None,
) -> Experiment:
    """Each trial is tested against the current settings by HLN, with Holm's correction."""
    trials = _trials(history_with, drivers, settings, vary)
    shared: Cache = {} if cache is None else cache  # most changes leave the members' fits alone
    tables, notices = [], []
    for number, trial in enumerate(trials):

        def advance(done: int, total: int, before: int = number) -> None:
            if progress:
                progress(before * total + done, len(trials) * total)

        result = run_backtest(
            trial.history, trial.settings, first_origin, last_origin, shared, advance
        )
        tables.append(result.table[result.table["model"] == PUBLISHED].assign(model=trial.name))
        notices.append(result.notices)
    table = pd.concat(tables, ignore_index=True).dropna(subset="actual")
    in_all = table.groupby(["origin", "horizon"])["model"].transform("size") == len(trials)
    table = table[in_all].reset_index(drop=True)
    if table.empty:
        raise SteelcastError(
            "No forecast from these origins has an outcome yet. Choose earlier ones."
        )
    new = dict.fromkeys(
        text
        for own in notices
        for text in own
        if text.severity == "serious" or text not in notices[0]
    )
    return Experiment(trials, table, _summary(table), tuple(new))


def _trials(
    history_with: Callable[[Sequence[str]], History],
    drivers: Sequence[str],
    settings: ModelSettings,
    vary: Mapping[str, Sequence[Any]],
) -> tuple[Trial, ...]:
    """Every trial is checked before any is run. A repeat would only weaken the correction."""
    grid = {_variable(name): values for name, values in vary.items()}
    for name, values in grid.items():
        if not isinstance(values, list | tuple | range) or (
            name in LISTS and not all(isinstance(value, list | tuple) for value in values)
        ):
            example = "[['a', 'b'], ['a']]" if name in LISTS else "[first, second]"
            raise SteelcastError(f"Give {name} a list of values to try, such as {example}.")
    if (count := np.prod([len(values) for values in grid.values()], dtype=float)) > MOST_TRIALS:
        raise SteelcastError(f"That makes {count:.0f} trials. Try {MOST_TRIALS} at most.")
    distinct: dict[object, Trial] = {}
    for change in (
        {},
        *(dict(zip(grid, values, strict=True)) for values in product(*grid.values())),
    ):
        history = history_with(change.get("drivers", drivers))
        changed = _changed(settings, change)
        check_history(history, changed)
        used = history.drivers
        others = changed.model_dump_json(exclude={"members", "parameters"})
        members = tuple(
            (label, type(member), repr(vars(member)))
            for label, member in chosen_members(changed).items()
        )
        distinct.setdefault(
            (frozenset(used), others, members), Trial(change, used, changed, history)
        )
    if len(distinct) == 1:
        raise SteelcastError("Nothing differs from the current settings. Give a value to try.")
    return tuple(distinct.values())


def _variable(name: str) -> str:
    """A setting's own spelling. A member's parameter is checked once the members are known."""
    return name.strip() if "." in name else resolve(name, VARIABLE, "setting to vary")


def _changed(settings: ModelSettings, change: Mapping[str, Any]) -> ModelSettings:
    """The settings of one trial, with its members spelt out."""
    fields = settings.model_dump() | {
        name: change[name] for name in change if name in ModelSettings.model_fields
    }
    members = ModelSettings.parse(fields).members
    labels = member_names(members)
    if all(isinstance(member, str) for member in members or ()):
        fields["members"] = labels
    known = {*MEMBERS, *labels}
    parameters = {
        resolve(typed, known, "member"): dict(own) for typed, own in settings.parameters.items()
    }
    for name, value in change.items():
        if "." in name:
            member, _, parameter = name.rpartition(".")
            parameters.setdefault(resolve(member, known, "member"), {})[parameter] = value
    return ModelSettings.parse(fields | {"parameters": parameters})


def _summary(table: pd.DataFrame) -> pd.DataFrame:
    summary = accuracy(table).join(challengers(table, CURRENT), on="model")
    summary = summary.fillna({"verdict": CURRENT, "mape_ratio": 1.0})
    return summary.rename(columns={"model": "trial"})
