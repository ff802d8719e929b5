"""Replaying the checks over a table of past forecasts, month by month."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast.monitoring import checks
from steelcast.monitoring.checks import Signal
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve

_INTERVALS = ["lo80", "hi80", "lo95", "hi95"]
_NEEDED = ["origin", "month", "forecast", "actual"]


class Spell(NamedTuple):
    """An episode in a replay: when it opened, last alarmed and cleared."""

    opened: pd.Period
    alarmed: pd.Period
    cleared: pd.Period | None


def drift(table: pd.DataFrame, model: str | None = None) -> pd.DataFrame:
    """The alert episodes that the monitor would have raised on a backtest.

    `model` is by default `combined`, or the only one. Returns one row per episode: `target`,
    `month` (when it opened), `kind`, `cleared` (missing while open) and `message`.
    `attrs["notices"]` names the checks that the table does not allow.
    """
    table = _tidy(table)
    models = list(table["model"].unique())
    model = resolve(model or (models[0] if len(models) == 1 else PUBLISHED), models, "model")
    episodes, notices = [], []
    for target, rows in table.groupby("target", sort=False):
        allowed = [signal for signal in signals(rows, model) if len(signal.alarm)]
        episodes += [
            (target, spell.opened, signal.kind, spell.cleared, signal.describe(spell.opened))
            for signal in allowed
            for spell in spells(signal)
        ]
        notices += [
            f"{target}: no {kind} check, which needs {needs}."
            for kind, needs in checks.NEEDS.items()
            if kind not in {signal.kind for signal in allowed}
        ]
    found = pd.DataFrame(episodes, columns=["target", "month", "kind", "cleared", "message"])
    found = found.astype({"month": "period[M]", "cleared": "period[M]"})
    found = found.sort_values(["target", "month", "kind"], ignore_index=True)
    found.attrs["notices"] = tuple(notices)
    return found


def signals(table: pd.DataFrame, model: str) -> Iterator[Signal]:
    """Every check that one target's forecast table allows."""
    own = table[(table["model"] == model) & table["forecast"].notna()]
    if own.empty:
        return
    no_change = table[table["model"] == "no_change"]
    yield checks.forecast_jump(own, no_change.groupby("origin")["forecast"].first())

    step = int(own["horizon"].min())
    nearest = table[table["horizon"] == step].set_index("month").sort_index()
    scored = nearest[nearest["model"] == model].dropna(subset=["forecast", "actual"])
    # Where the shortest horizon is h months, only every h-th error is independent.
    scored = scored.iloc[::step]
    if set(_INTERVALS) <= set(scored) and scored[_INTERVALS].notna().any(axis=None):
        scored = scored.dropna(subset=_INTERVALS)
        yield checks.coverage(scored)
    else:
        scored = scored[["forecast", "actual"]]
    yield checks.bias(scored)
    naive = nearest.loc[nearest["model"] == "no_change", "forecast"]
    yield checks.losing(scored.assign(no_change=naive.reindex(scored.index)))


def spells(signal: Signal) -> list[Spell]:
    found: list[Spell] = []
    for month, alarm, calm in zip(signal.alarm.index, signal.alarm, signal.calm, strict=True):
        if not found or found[-1].cleared is not None:
            if alarm:
                found.append(Spell(month, month, None))
        elif alarm:
            found[-1] = found[-1]._replace(alarmed=month)
        elif calm:
            found[-1] = found[-1]._replace(cleared=month)
    return found


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    """Accept the table as `backtest` returns it, or as it comes back from a file."""
    remedy = "Give a table as `steelcast backtest --out` writes it."
    if missing := [name for name in _NEEDED if name not in table]:
        raise SteelcastError(f"The table has no column {', '.join(missing)}. {remedy}")
    if table.empty:
        raise SteelcastError(f"The table has no rows. {remedy}")
    tidy = pd.DataFrame(index=range(len(table)))
    table = table.reset_index(drop=True)
    for name, default in (("target", "target"), ("model", PUBLISHED)):
        tidy[name] = table[name].fillna(default).astype(str) if name in table else default
    for name in (*_NEEDED, *(end for end in _INTERVALS if end in table)):
        if name in ("origin", "month"):
            dates = pd.to_datetime(table[name].astype(str), format="ISO8601", errors="coerce")
            tidy[name], wrong, kind = dates.dt.to_period("M"), dates.isna(), "a month like 2024-03"
        else:
            tidy[name] = pd.to_numeric(table[name], errors="coerce").astype(float)
            wrong, kind = table[name].notna() & ~np.isfinite(tidy[name]), "a number"
        if wrong.any():
            value = table.loc[wrong, name].iloc[0]
            raise SteelcastError(f"Column {name} holds '{value}', which is not {kind}. {remedy}")
    tidy["horizon"] = tidy["month"].astype("int64") - tidy["origin"].astype("int64")
    if (tidy["horizon"] < 1).any():
        raise SteelcastError(f"A forecast's month is not after its origin. {remedy}")
    if (twice := tidy.duplicated(["target", "model", "origin", "month"])).any():
        row = tidy[twice].iloc[0]
        raise SteelcastError(
            f"{row['model']} has two forecasts of {row['month']} from {row['origin']}. Keep one."
        )
    return tidy
