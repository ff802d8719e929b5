"""Turning plans into jobs, and collecting their results. One target's failure is its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from steelcast.monitoring.forecasts import FORECAST_KINDS
from steelcast_flows.pipeline.job import Job, Result
from steelcast_flows.pipeline.planning import Plan
from steelcast_flows.pipeline.run import Run, Shown
from steelcast_flows.pipeline.workers import Workers
from steelcast_flows.store.ledger import archive_checksum
from steelcast_flows.store.recipe import Recipe
from steelcast_flows.workspace.context import report_context
from steelcast_schemas.errors import SteelcastError

# The job looks for drift itself, and a forecast's being issued settles the other two.
_SETTLED_BY_THE_JOB = (*FORECAST_KINDS, "overdue", "failed_run")


class Draft:
    """A planned forecast with what is behind it. `result` is set once it has been computed."""

    result: Result

    def __init__(self, run: Run, plan: Plan) -> None:
        workspace, entry = run.workspace, plan.entry
        self.plan = plan
        if entry:
            self.recipe = Recipe.parse(entry.recipe)
            archived = workspace.store.archive.read(self.recipe.archived, entry.archive_state)
        else:
            self.recipe = workspace.recipe(plan.target)
            archived = run.observations(self.recipe.archived)
        self.archive_checksum = archive_checksum(archived)
        inputs = self.recipe.inputs(archived, plan.as_of, plan.origin)
        outages = [name for name in self.recipe.archived if name in run.outages]
        self.notices = entry.notices if entry else _circumstances(plan, outages)
        context = None
        if not run.dry_run:
            context = report_context(workspace, inputs, outages, ignored=_SETTLED_BY_THE_JOB)
            context = replace(context, notices=[*self.notices, *context.notices])
        name = f"{plan.target} from {plan.origin}"
        self.job = Job(name, inputs, self.recipe.model, workspace.cache(plan.target), context)


def forecast_all(run: Run, plans: Sequence[Sequence[Plan]], workers: Workers) -> Iterator[Draft]:
    """Compute targets side by side, but each one's forecasts in turn: they build on each other."""
    for wave in zip_longest(*plans):
        for draft, outcome in workers.each(_drafts(run, wave), lambda draft: draft.job):
            if isinstance(outcome, Exception):
                _fail(run, draft.plan, outcome)
                continue
            draft.result = outcome
            if draft.plan.current and not draft.plan.entry:
                run.shown[draft.plan.target] = _shown(run, draft)
            yield draft


def _drafts(run: Run, wave: Sequence[Plan | None]) -> Iterator[Draft]:
    for plan in filter(None, wave):
        try:
            draft = Draft(run, plan)
        except SteelcastError as error:
            _fail(run, plan, error)
        else:
            yield draft


def _circumstances(plan: Plan, unfetched: Sequence[str]) -> list[str]:
    notices = []
    if unfetched:
        notices.append(f"{', '.join(unfetched)} could not be fetched; archived values were used.")
    if plan.revision:
        notices.append(f"This is correction {plan.revision} of the forecast: {plan.reason}")
    if plan.made_afterwards:
        notices.append(
            "This forecast was made afterwards, when later prices were known, and stays out of "
            "the live record."
        )
    return notices


def _shown(run: Run, draft: Draft) -> Shown:
    plan, outlook = draft.plan, draft.result.outlook
    if run.dry_run:
        news = "Dry run: nothing was issued or stored."
    elif plan.revision:
        news = f"Reissued as of {plan.as_of}. The original stays in the ledger."
    elif plan.made_afterwards:
        news = f"Issued as of {plan.as_of}. Made afterwards, it stays out of the live record."
    else:
        news = f"Issued as of {plan.as_of}."
    skill = draft.result.skill
    return Shown(plan.target, plan.origin, outlook.forecast, news, skill, outlook.notices)


def _fail(run: Run, plan: Plan, error: Exception) -> None:
    reason = explain(error)
    if plan.current:
        run.failures[plan.target] = reason
    else:
        run.note(plan.target, f"The forecast from {plan.origin} could not be made. {reason}")


def explain(error: Exception) -> str:
    """One line, also for an error that nobody foresaw."""
    if isinstance(error, SteelcastError):
        return str(error)
    return " ".join(f"{type(error).__name__}: {error}".split())
