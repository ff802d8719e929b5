"""The monthly flow: sources -> archive -> forecast -> ledger -> report, MLflow, alerts."""

from collections.abc import Callable
from datetime import date
from typing import ParamSpec, TypeVar

from steelcast_flows.runtime.environment import prepare

prepare()  # Before Prefect is imported, which is when it reads its settings.

# ruff: noqa: E402
from prefect import Task, flow
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from steelcast_flows.pipeline import ingestion, issuing, job, overview, planning, watching
from steelcast_flows.pipeline.forecasting import forecast_all
from steelcast_flows.pipeline.run import Run
from steelcast_flows.pipeline.summary import RunFailed, RunSummary, summarize_run
from steelcast_flows.pipeline.supervision import supervised
from steelcast_flows.pipeline.workers import start_workers

P = ParamSpec("P")
R = TypeVar("R")


def _task(function: Callable[P, R], name: str, of: str = "") -> Task[P, R]:
    # The ledger knows what is done already, so Prefect neither caches nor keeps results.
    title = f"{name} {of}".strip()
    return Task(
        function, name=name, task_run_name=title, cache_policy=NO_CACHE, persist_result=False
    )


fetch = _task(ingestion.fetch_series, "Fetch series")
validate = _task(ingestion.validate_series, "Validate")
archive = _task(ingestion.archive_series, "Archive")
check_series = _task(watching.check_series, "Check freshness")
plan = _task(planning.plan_forecasts, "Plan")
compute = _task(job.compute, "Refit, recombine and evaluate", "{job.name}")
issue = _task(issuing.issue_forecast, "Publish", "{draft.job.name}")
track = _task(issuing.track_forecast, "Log to MLflow", "{draft.job.name}")
alert = _task(watching.check_run, "Send alerts")
publish_overview = _task(overview.publish_overview, "Publish overview")


@flow(name="steelcast-monthly", persist_result=False)
def monthly(
    workspace: str = ".",
    as_of: date | None = None,
    from_files: str | None = None,
    reissue: str | None = None,
    dry_run: bool = False,
    accept: list[str] | None = None,
    targets: list[str] | None = None,
) -> RunSummary:
    """Take in what is new, and issue a forecast for each target that has a new month."""
    with supervised(Run(workspace, as_of, from_files, reissue, dry_run, accept, targets)) as run:
        validate(run, fetch(run))
        archive(run)
        check_series(run)
        plans = plan(run)
        with start_workers(compute, run.settings.compute, len(plans)) as workers:
            for draft in forecast_all(run, plans, workers):
                if not dry_run:
                    track(run, draft, issue(run, draft))
        alert(run)
        publish_overview(run)
        watching.send_heartbeat(run)
        summary = summarize_run(run)
    create_markdown_artifact(summary.markdown(), key="steelcast-forecast", description="Forecast")
    if summary.failures:
        raise RunFailed(summary)
    return summary
