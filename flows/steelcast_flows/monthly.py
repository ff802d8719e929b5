"""The monthly flow: the pipeline's steps as Prefect tasks."""

from collections.abc import Callable
from datetime import date
from logging import INFO, WARNING
from typing import ParamSpec, TypeVar

from steelcast_flows.runtime.environment import prepare

prepare()  # Before Prefect is imported, which is when it reads its settings.

# ruff: noqa: E402
from prefect import Task, flow, get_run_logger
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from steelcast_flows.alerts.delivery import showing_prices
from steelcast_flows.pipeline.failure import checked_run, withholding_prices
from steelcast_flows.pipeline.steps import run_steps
from steelcast_flows.pipeline.summary import RunFailed, RunSummary

P = ParamSpec("P")
R = TypeVar("R")


def _task(function: Callable[P, R], name: str, of: str = "") -> Callable[P, R]:
    # The ledger knows what is done already, so Prefect neither caches nor keeps results.
    title = f"{name} {of}".strip()
    return Task(
        function, name=name, task_run_name=title, cache_policy=NO_CACHE, persist_result=False
    )


def _discreet_task(function: Callable[P, R], name: str, of: str = "") -> Callable[P, R]:
    return _task(withholding_prices(function), name, of)


def _announce(summary: RunSummary) -> None:
    shareable = summary.without_hidden_prices()
    for notice in (*shareable.notices, *shareable.alerts):
        get_run_logger().log(INFO if notice.severity == "routine" else WARNING, str(notice))
    create_markdown_artifact(summary.markdown(), key="steelcast-forecast", description="Forecast")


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
    run = checked_run(workspace, as_of, from_files, reissue, dry_run, accept, targets)
    try:
        if showing_prices(run.settings):
            return run_steps(run, _task, _announce)
        return withholding_prices(run_steps)(run, _discreet_task, _announce)
    except RunFailed as failure:  # Prefect's UI shows the message.
        raise RunFailed(failure.summary, shareable=True) from None
