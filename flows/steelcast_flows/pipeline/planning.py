"""Deciding which forecasts a run has to compute."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from steelcast.data.history import History
from steelcast.version import code_version
from steelcast_flows.pipeline.outputs import is_published
from steelcast_flows.pipeline.run import Run, Shown
from steelcast_flows.store.ledger import Entry
from steelcast_flows.store.recipe import Recipe


@dataclass(frozen=True)
class Plan:
    """One forecast to compute: a new one, or that of `entry` again to finish what it lacks."""

    target: str
    origin: pd.Period
    as_of: date
    current: bool
    """Whether it is the forecast that the run ends with."""
    made_afterwards: bool = False
    revision: int = 0
    reason: str = ""
    entry: Entry | None = None


def plan_forecasts(run: Run) -> list[list[Plan]]:
    """For each target that has work, its forecasts in the order in which they must be made."""
    return [plans for target in run.sound_targets if (plans := _plans(run, target))]


def _plans(run: Run, target: str) -> list[Plan]:
    recipe = run.workspace.recipe(target)
    inputs = recipe.inputs(run.observations(recipe.archived), run.as_of)
    history = inputs.history()
    origin = history.origins[-1]
    if run.dry_run:
        return [Plan(target, origin, run.as_of, current=True)]

    entries = run.workspace.store.ledger.entries(target)
    issued = next((entry for entry in reversed(entries) if entry.origin == origin), None)
    prices = inputs.observations[inputs.observations["series"] == target].dropna()
    afterwards = bool((prices["period"] > origin).any())
    new = []
    if issued is None:
        missed = [month for month in history.origins[:-1] if entries and month > entries[-1].origin]
        new = [Plan(target, month, history.date_of(month), False, True) for month in missed]
        new.append(Plan(target, origin, run.as_of, True, afterwards))
        if run.reissue:
            run.note(target, f"Nothing had been issued from {origin}, so nothing was corrected.")
    else:
        changes = _changes(issued, recipe, history)
        # The same correction twice over is a run that was repeated, not a second correction.
        if run.reissue and (changes or issued.reason != run.reissue):
            new = [
                Plan(target, origin, run.as_of, True, afterwards, issued.revision + 1, run.reissue)
            ]
        else:
            _show_issued(run, issued, changes)

    unfinished = [
        Plan(target, entry.origin, entry.as_of, current=entry is issued and not new, entry=entry)
        for entry in entries
        if entry.mlflow_run is None or (entry is issued and not is_published(run.workspace, entry))
    ]
    return [*unfinished, *new]


def _changes(entry: Entry, recipe: Recipe, history: History) -> list[str]:
    same = {
        "data": entry.fingerprint == history.snapshot(entry.origin).fingerprint,
        "settings": entry.recipe == recipe.model_dump(mode="json"),
        "code": entry.code_version == code_version(),
    }
    return [name for name, unchanged in same.items() if not unchanged]


def _show_issued(run: Run, entry: Entry, changes: list[str]) -> None:
    news = (
        f"Nothing new to issue: there is no new month after {entry.origin}, and this forecast was "
        f"already issued as of {entry.as_of}."
    )
    forecast = run.workspace.store.ledger.forecast(entry)
    run.shown[entry.target] = Shown(
        entry.target, entry.origin, forecast, news, entry.skill, entry.notices
    )
    if changes:
        verb = "has" if changes == ["code"] else "have"
        run.note(
            entry.target,
            f"The {' and '.join(changes)} {verb} changed since this forecast was issued. See the "
            "effect with --dry-run, or issue a correction with --reissue REASON.",
        )
