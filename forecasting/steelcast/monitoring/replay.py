"""Replaying the checks over a table of past forecasts, month by month."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast.evaluation.tables import (
    INTERVALS,
    checked_forecasts,
    held_as_settled,
    require_distinct,
)
from steelcast.models.naive import OF_THE_DAY
from steelcast.monitoring import checks
from steelcast.monitoring.checks import Signal
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve
from steelcast_schemas.notices import Notice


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
    table = checked_forecasts(table, ("origin", "month"))
    if table.empty:
        raise SteelcastError("The table has no rows. Give a backtest.")
    require_distinct(table)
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
            Notice(
                "check_skipped",
                "{subject}: no {check} check, which needs {needs}.",
                subject=str(target),
                check=kind,
                needs=needs,
            )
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
    scored = scored[~held_as_settled(scored)].iloc[::step]
    if set(INTERVALS) <= set(scored) and scored[list(INTERVALS)].notna().any(axis=None):
        scored = scored.dropna(subset=list(INTERVALS))
        yield checks.coverage(scored)
    else:
        scored = scored[["forecast", "actual"]]
    yield checks.bias(scored)
    # For the nearest month, the freshest price is the forecast to beat.
    rivals = nearest.pivot(columns="model", values="forecast")
    rivals = rivals.reindex(index=scored.index, columns=[*OF_THE_DAY, "no_change"])
    naive = rivals.bfill(axis="columns").iloc[:, 0]
    of_the_day = bool(rivals[list(OF_THE_DAY)].notna().any(axis=None))
    yield checks.losing(scored.assign(no_change=naive), of_the_day=of_the_day)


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
