"""Deciding which forecasts a run has to compute."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import pandas as pd

from steelcast.data.history import History
from steelcast.data.vintages import rebase_factor
from steelcast.version import code_version
from steelcast_flows.pipeline.outputs import unpublished
from steelcast_flows.pipeline.run import Run, Shown
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_flows.store.ledger import Entry
from steelcast_flows.workspace.context import alerts_of
from steelcast_flows.workspace.knowledge import knowledge_of
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option


@dataclass(frozen=True)
class Plan:
    """One forecast to compute: a new one, or that of `entry` again to restore what it lacks."""

    target: str
    origin: pd.Period
    as_of: date
    newest: bool
    """Whether it is the target's newest, whose page shows the alerts that are open."""
    watched: bool = False
    """Whether to look for drift in it."""
    made_afterwards: bool = False
    revision: int = 0
    reason: str = ""
    entry: Entry | None = None
    updates: Entry | None = None
    """The issued forecast beside which a new one is to stand."""

    @classmethod
    def again(cls, entry: Entry, newest: bool, watched: bool = False) -> Self:
        return cls(entry.target, entry.origin, entry.as_of, newest, watched, entry=entry)

    @property
    def name(self) -> str:
        return f"{self.target} from {self.origin}"


def plan_forecasts(run: Run) -> list[list[Plan]]:
    """For each target that has work, what MLflow lacks and then what is new, in order."""
    return [plans for target in run.targets if (plans := _plans(run, target))]


def plan_redrawing(run: Run) -> list[list[Plan]]:
    """For each target, the forecasts whose files are missing, damaged or out of date."""
    workspace, ledger, work = run.workspace, run.workspace.store.ledger, []
    for target, block in run.settings.targets.items():
        if target in run.targets or block.hide_prices:
            newest, alerts = ledger.standing(target)[-1:], alerts_of(workspace, target)
            work.append(
                [
                    Plan.again(view, entry in newest)
                    for entry in ledger.entries(target)
                    for view in unpublished(workspace, entry, alerts if entry in newest else None)
                ]
            )
    return list(filter(None, work))


def _plans(run: Run, target: str) -> list[Plan]:
    new = [] if target in run.failures else _new(run, target)
    if run.dry_run:
        return new
    ledger = run.workspace.store.ledger
    newest = [] if any(plan.newest for plan in new) else ledger.standing(target)[-1:]
    # A run that was cut short, or a void forecast, leaves alerts that are not the newest one's.
    watched = [entry for entry in newest if entry.mlflow_run is None or target in run.voided]
    again = [
        Plan.again(entry, entry in newest, entry in watched and not run.replay)
        for entry in ledger.entries(target)
        if entry.id in run.unlogged or entry in watched
    ]
    return [*again, *new]


def _new(run: Run, target: str) -> list[Plan]:
    recipe, ledger = run.workspace.recipe(target), run.workspace.store.ledger
    archived = run.observations(recipe.archived)
    inputs = run.inputs(target, run.as_of)
    history = inputs.history()
    origin = history.origins[-1]
    if run.dry_run:
        return [Plan(target, origin, run.as_of, newest=True)]

    standing = {entry.origin: entry for entry in ledger.standing(target, run.as_of)}
    revisions = {entry.origin: entry.revision + 1 for entry in ledger.entries(target)}
    prices = inputs.observations[inputs.observations["series"] == target].dropna()
    afterwards = bool((prices["period"] > origin).any())
    newest = all(entry.origin <= origin for entry in ledger.standing(target))

    def plan(reason: str = "") -> Plan:
        revision = revisions.get(origin, 0)
        return Plan(target, origin, run.as_of, newest, True, afterwards, revision, reason)

    if issued := standing.get(origin):
        changes = _changes(run, issued, history)
        view = ledger.newest_view(issued, run.as_of)
        # The same correction twice over is a run that was repeated, not a second correction.
        if run.reissue and (changes or issued.reason != run.reissue):
            return [plan(run.reissue)]
        updating = newest and not run.replay and _has_news(run, view, inputs, history)
        # An update takes in the drivers' news. Only a changed price calls for a correction.
        taken_in = updating or view.fingerprint == history.snapshot(origin).fingerprint
        if "data" in changes and taken_in and _same_prices(issued, history):
            changes.remove("data")
        _show_issued(run, issued, view, changes)
        return [Plan(target, origin, run.as_of, newest, updates=issued)] if updating else []
    if run.reissue:
        template = "Nothing had been issued from {origin}, so nothing was corrected."
        run.note(target, Notice("nothing_to_correct", template, origin=origin))
    missed = [month for month in history.origins[:-1] if standing and month > max(standing)]
    recorded = recipe.as_recorded().inputs(archived, run.as_of).history() if missed else history
    days = {
        month: recorded.date_of(month) if month in recorded.origins else run.as_of
        for month in missed
    }
    late = [
        Plan(target, month, day, False, made_afterwards=True, revision=revisions.get(month, 0))
        for month, day in days.items()
    ]
    return [*late, plan()]


def _has_news(run: Run, view: Entry, inputs: ArchiveInputs, history: History) -> bool:
    """Whether there are newer quotes or a newer curve, of a price that is still the same one."""
    if history.quotes is None and history.curve is None:
        return False
    workspace, target = run.workspace, view.target
    alike = (view.recipe["series"], view.unit) == (
        workspace.recipe(target).series,
        workspace.unit(target),
    )
    if not alike or rebase_factor(view.price_series(), history.prices()) != 1:
        return False
    try:
        return bool(inputs.newer_than(workspace.inputs_behind(view)))
    except SteelcastError:  # Settings that this version no longer reads.
        return False


def _same_prices(entry: Entry, history: History) -> bool:
    then = entry.price_series()
    return bool(np.allclose(then, history.prices().reindex(then.index), rtol=1e-12, atol=0))


def _changes(run: Run, entry: Entry, history: History) -> list[str]:
    others = knowledge_of(run.workspace, entry.target)[0].model_dump(mode="json")["others"]
    same = {
        "data": entry.fingerprint == history.snapshot(entry.origin).fingerprint,
        "settings": run.workspace.recipe(entry.target).matches(entry.recipe),
        "other forecasts": others == entry.recipe.get("knowledge", {}).get("others", []),
        "unit": entry.unit == run.workspace.unit(entry.target),
        "code": entry.code_version == code_version(),
    }
    return [name for name, unchanged in same.items() if not unchanged]


def _show_issued(run: Run, entry: Entry, view: Entry, changes: list[str]) -> None:
    news = (
        f"Nothing new to issue: there is no new month after {entry.origin}, and this forecast was "
        f"already issued as of {entry.as_of}."
    )
    if view.update:
        news = (
            f"Nothing new to issue: this is the update of {view.as_of} to the forecast that was "
            f"already issued as of {entry.as_of}."
        )
    run.shown[entry.target] = Shown(
        entry.target,
        entry.origin,
        run.workspace.store.ledger.forecast(view),
        news,
        "already updated" if view.update else "already issued",
        view.skill,
        view.notices,
        entry.unit or "",
        entry.price_series().iloc[-1],
    )
    if changes:
        changed = Notice(
            "changed_since_issue",
            "The {what} {have} changed since this forecast was issued. See the effect with "
            "{dry_run}, or issue a correction with {reissue} REASON.",
            what=" and ".join(changes),
            have="has" if changes in (["code"], ["unit"]) else "have",
            dry_run=Option("dry_run"),
            reissue=Option("reissue"),
        )
        run.note(entry.target, changed)
