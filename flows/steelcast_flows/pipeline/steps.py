"""A run from start to end: sources -> archive -> forecast -> ledger -> report, MLflow, alerts."""

from collections.abc import Callable, Sequence
from typing import ParamSpec, Protocol, TypeVar

from steelcast_flows.pipeline import ingestion, issuing, job, planning, upkeep, watching
from steelcast_flows.pipeline.forecasting import forecast_all
from steelcast_flows.pipeline.outputs import remove_shown_prices
from steelcast_flows.pipeline.purchasing import cost_the_plan
from steelcast_flows.pipeline.run import Run
from steelcast_flows.pipeline.summary import RunFailed, RunSummary, summarize_run
from steelcast_flows.pipeline.supervision import supervised
from steelcast_flows.pipeline.workers import start_workers

P = ParamSpec("P")
R = TypeVar("R")


class Step(Protocol):
    """Makes a function a named step. `of` is a template that says what one call is about."""

    def __call__(self, function: Callable[P, R], name: str, of: str = "") -> Callable[P, R]: ...


def _plain(function: Callable[P, R], name: str, of: str = "") -> Callable[P, R]:
    return function


def run_steps(
    run: Run, step: Step = _plain, announce: Callable[[RunSummary], object] | None = None
) -> RunSummary:
    """Needs no Prefect server. If a target fails, `RunFailed` holds the others' summary."""
    with supervised(run):
        if not run.dry_run:
            remove_shown_prices(run.workspace)
        fetched = step(ingestion.fetch_series, "Fetch series")(run)
        step(ingestion.validate_series, "Validate")(run, fetched)
        step(ingestion.archive_series, "Archive")(run)
        step(watching.check_series, "Check freshness")(run)
        step(upkeep.review_records, "Review the records")(run)
        _carry_out(run, step(planning.plan_forecasts, "Plan")(run), step, tracked=True)
        step(cost_the_plan, "Cost the purchasing plan")(run)
        step(watching.check_run, "Send alerts")(run)
        if not run.dry_run:
            _carry_out(run, step(planning.plan_redrawing, "Check outputs")(run), step)
            step(upkeep.align_mlflow, "Update the model registry")(run)
            step(upkeep.publish_overview, "Publish overview")(run)
        watching.send_heartbeat(run)
        summary = summarize_run(run)
    if announce:
        announce(summary)
    if summary.failures:
        raise RunFailed(summary)
    return summary


def _carry_out(
    run: Run, plans: Sequence[Sequence[planning.Plan]], step: Step, tracked: bool = False
) -> None:
    compute = step(job.compute, "Refit, recombine and evaluate", "{job.name}")
    issue = step(issuing.issue_forecast, "Publish", "{plan.name}")
    track = step(issuing.track_forecast, "Log to MLflow", "{plan.name}")
    with start_workers(compute, run.settings.compute, len(plans)) as workers:
        for plan, result in forecast_all(run, plans, workers):
            if not run.dry_run:
                entry = issue(run, plan, result)
                if tracked and not entry.update:
                    track(run, plan, result, entry)
