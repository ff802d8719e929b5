"""Fetch, validate, archive. Nothing is stored until it is known to give a forecast."""

import logging
import shlex
from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from steelcast.data.plausibility import review_update
from steelcast.engine.backtesting import check_history
from steelcast_flows.pipeline.run import Run
from steelcast_flows.sources.fetch import fetch_all
from steelcast_flows.sources.results import Failure, Fetched
from steelcast_flows.store.intake import new_rows, standing
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.series import with_inputs
from steelcast_schemas.tables import OBSERVATIONS, validate

_LOG = logging.getLogger(__name__)


def fetch_series(run: Run) -> dict[str, Fetched | Failure]:
    last = run.workspace.store.archive.last_ingestion()
    if last and run.as_of < last.as_of:
        run.replay = True
        run.notices.append(
            f"The archive runs to {last.as_of}, so it was replayed as of {run.as_of} and nothing "
            "was fetched."
        )
        return {}
    series = run.settings.series
    if len(run.targets) < len(run.workspace.targets):
        series = {name: series[name] for name in _series_of(run, list(run.targets))}
    _LOG.info("Fetching the series")
    return fetch_all(
        series,
        run.settings.services,
        folder=run.workspace.root,
        from_files=run.from_files,
        today=run.workspace.today(),
    )


def validate_series(run: Run, fetched: Mapping[str, Fetched | Failure]) -> None:
    """Hold each sound series' new rows in the run, and fail the targets that bad input reaches."""
    refused = {}
    for name, result in fetched.items():
        try:
            _take(run, name, result)
        except SteelcastError as error:
            refused[name] = str(error)
    run.notices += _outage_notices(run)
    for target in run.targets:
        try:
            _check_target(run, target, refused)
        except SteelcastError as error:
            run.failures[target] = str(error)
    used = _series_of(run, list(run.targets))
    run.notices += [f"Not archived: {why}" for name, why in refused.items() if name not in used]
    # Data that gave no forecast would otherwise use up the series' first ingestion.
    for name in used - _series_of(run, run.sound_targets):
        run.unstored.pop(name, None)


def archive_series(run: Run) -> None:
    if run.dry_run or run.replay or not run.sound_targets:
        return
    rows = pd.concat([run.workspace.store.archive.read([]), *run.unstored.values()])
    run.workspace.create_store().archive.append(rows, run.as_of)
    run.unstored.clear()
    run.archived.cache_clear()
    _LOG.info("Archived %d new observations", len(rows))


def _take(run: Run, name: str, result: Fetched | Failure) -> None:
    if isinstance(result, Failure) and not result.outage:
        raise SteelcastError(f"{name}: {result.reason}")
    if isinstance(result, Failure):
        run.outages[name] = result.reason
        return
    run.notices += [f"{name}: {notice}" for notice in result.notices]
    stored = run.archived(name)
    rows = new_rows(stored, result.observations, run.as_of)
    if rows.empty:
        return
    before = standing(stored)
    review = review_update(name, before, standing(pd.concat([stored, rows])))
    if review.problems and name not in run.accept:
        remedy = f"Correct it, or if it is right run again with --accept {shlex.quote(name)}."
        # Accepted as a revision, another series would be backtested on this one's past.
        if 0 < len(before) < 2 * len(rows):
            remedy += " If it is now another series, give it a new name under [series] instead."
        raise SteelcastError(f"{' '.join(review.problems)} {remedy}")
    run.notices += [*review.notices, *(f"Accepted: {problem}" for problem in review.problems)]
    run.unstored[name] = validate(rows, OBSERVATIONS)


def _outage_notices(run: Run) -> list[str]:
    """A line for each reason, since one service being down stops many series."""
    by_reason = defaultdict(list)
    for name, reason in run.outages.items():
        months = standing(run.archived(name)).index
        by_reason[reason].append(f"{name} ({f'to {months[-1]}' if len(months) else 'none'})")
    return [
        f"{', '.join(names)} could not be fetched, so archived values were used. {reason}"
        for reason, names in by_reason.items()
    ]


def _check_target(run: Run, target: str, refused: Mapping[str, str]) -> None:
    recipe = run.workspace.recipe(target)
    if reasons := [refused[name] for name in recipe.archived if name in refused]:
        raise SteelcastError(" ".join(reasons))
    observations = run.observations(recipe.archived)
    held = set(observations["series"].unique())
    for name in with_inputs([recipe.series], run.settings.series):
        if name in run.outages and name not in held:
            raise SteelcastError(f"{name} could not be fetched. {run.outages[name]}")
    check_history(recipe.inputs(observations, run.as_of).history(), recipe.model)


def _series_of(run: Run, targets: list[str]) -> set[str]:
    return {name for target in targets for name in run.workspace.recipe(target).archived}
