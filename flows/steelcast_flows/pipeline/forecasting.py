"""Turning plans into jobs, and collecting their results. One target's failure is its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from steelcast.version import code_version
from steelcast_flows.pipeline.failure import explain
from steelcast_flows.pipeline.job import Job, Result
from steelcast_flows.pipeline.moves import Baseline
from steelcast_flows.pipeline.planning import Plan
from steelcast_flows.pipeline.run import Run, Shown
from steelcast_flows.pipeline.workers import Workers
from steelcast_flows.store.recipe import Recipe
from steelcast_flows.workspace.context import alerts_of, report_context, update_note
from steelcast_flows.workspace.knowledge import knowledge_of
from steelcast_flows.workspace.verification import agree
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Quoted, by_severity

# On another day of the month, past origins may see other drivers. Those fits serve next month too.
_RUN_DAYS_CACHED = 8


def forecast_all(
    run: Run, plans: Sequence[Sequence[Plan]], workers: Workers
) -> Iterator[tuple[Plan, Result | None]]:
    """Compute targets side by side, but each one's forecasts in turn: they build on each other.

    An issued forecast that no longer comes out as it did has no result.
    """
    for wave in zip_longest(*plans):
        for plan, outcome in workers.each(filter(None, wave), lambda plan: _job(run, plan)):
            if isinstance(outcome, Result) and not run.dry_run and not run.replay:
                kept = _RUN_DAYS_CACHED if outcome.outlook.snapshot.head_start else 0
                run.workspace.store.cache.save(plan.target, outcome.cache, plan.newest, kept)
            if plan.entry and isinstance(outcome, Result | SteelcastError):
                issued = run.workspace.store.ledger.forecast(plan.entry)
                if isinstance(outcome, Result) and agree(issued, outcome.outlook.forecast):
                    yield plan, outcome
                else:
                    yield plan, None
            elif isinstance(outcome, Exception):
                _fail(run, plan, outcome)
            else:
                if plan.watched or plan.updates or run.dry_run:
                    run.shown[plan.target] = _shown(run, plan, outcome)
                yield plan, outcome


def circumstances(run: Run, plan: Plan) -> list[Notice]:
    """What a new forecast must say beyond what fitting it finds."""
    recipe = run.workspace.recipe(plan.target)
    series = (*recipe.archived, recipe.curve)
    notices = [notice for name in series for notice in run.doubts.get(name, ())]
    if unfetched := [name for name in series if name in run.outages]:
        template = "{series} could not be fetched; archived values were used."
        notices.append(Notice("unfetched", template, series=unfetched))
    notices += knowledge_of(run.workspace, plan.target)[1]
    if plan.reason:
        template = "This is correction {number} of the forecast: {reason}"
        reason = Quoted(plan.reason)
        notices.append(Notice("correction", template, number=plan.revision, reason=reason))
    if plan.made_afterwards:
        template = (
            "This forecast was made afterwards, when later prices were known, and stays out of "
            "the live record."
        )
        notices.append(Notice("made_afterwards", template))
    return notices


def _job(run: Run, plan: Plan) -> Job:
    workspace, entry = run.workspace, plan.entry
    if entry:
        recipe, inputs = Recipe.parse(entry.recipe), workspace.inputs_behind(entry)
        unit, notices, outages = entry.unit or "", entry.all_notices, []
    else:
        recipe = workspace.recipe(plan.target)
        inputs = run.inputs(plan.target, plan.as_of, plan.origin)
        inputs = replace(inputs, knowledge=knowledge_of(workspace, plan.target)[0])
        unit, notices = workspace.unit(plan.target), circumstances(run, plan)
        outages = list(run.outages)
    context = None
    if not run.dry_run:
        context = report_context(workspace, inputs, outages)
        context = replace(context, unit=unit, notices=[*notices, *context.notices])
        context = replace(context, update=update_note(workspace, entry, plan.updates))
    alerts = alerts_of(workspace, plan.target) if plan.newest else None
    cache = workspace.cache(plan.target)
    baseline = None
    if issued := plan.updates:
        method = issued.code_version, Recipe.parse(issued.recipe).model
        then, forecast = workspace.inputs_behind(issued), workspace.store.ledger.forecast(issued)
        baseline = Baseline(then, forecast, same_method=method == (code_version(), recipe.model))
    return Job(plan.name, inputs, recipe.model, cache, context, alerts, plan.watched, baseline)


def _shown(run: Run, plan: Plan, result: Result) -> Shown:
    if run.dry_run:
        news = "Dry run: nothing was issued or stored."
    elif plan.updates:
        news = (
            f"Updated as of {plan.as_of}. The forecast issued as of {plan.updates.as_of} stays "
            "in the ledger."
        )
    elif plan.reason:
        news = f"Reissued as of {plan.as_of}. The original stays in the ledger."
    elif plan.made_afterwards:
        news = f"Issued as of {plan.as_of}. Made afterwards, it stays out of the live record."
    else:
        news = f"Issued as of {plan.as_of}."
    outlook = result.outlook
    state = "updated" if plan.updates else "reissued" if plan.reason else "issued"
    return Shown(
        plan.target,
        plan.origin,
        outlook.forecast,
        news,
        "dry run" if run.dry_run else state,
        outlook.evaluation.skill.sentence,
        by_severity([*circumstances(run, plan), *outlook.notices]),
        run.workspace.unit(plan.target),
        outlook.prices.iloc[-1],
    )


def _fail(run: Run, plan: Plan, error: Exception) -> None:
    if plan.watched or plan.updates or run.dry_run:
        run.failures[plan.target] = explain(error)
    else:
        template = "The forecast from {origin} could not be made. {why}"
        run.note(plan.target, Notice("not_made", template, origin=plan.origin, why=explain(error)))
