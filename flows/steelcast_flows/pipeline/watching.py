"""Speaking up: alerts about the series and about the run itself, and the heartbeat."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress

import httpx

from steelcast.data.vintages import standing
from steelcast.monitoring.series import GRACE_DAYS, SERIES_KINDS, series_findings
from steelcast_flows.alerts.channels import configured
from steelcast_flows.alerts.delivery import deliver, showing_prices
from steelcast_flows.alerts.episodes import open_episodes, record
from steelcast_flows.pipeline.failure import clear_failure
from steelcast_flows.pipeline.purchasing import plan_findings
from steelcast_flows.pipeline.run import Run
from steelcast_flows.tracking.alerts import show_open_alerts
from steelcast_flows.tracking.tracker import TrackingError
from steelcast_flows.workspace.context import alerts_of
from steelcast_flows.workspace.due import days_excused, next_due
from steelcast_schemas.alerts import Finding, Kind
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice
from steelcast_schemas.series import FileSeries, PublishedSeries, with_inputs

HEARTBEAT_VARIABLE = "STEELCAST_HEARTBEAT_URL"

_HEARTBEAT_SECONDS = 10


def check_series(run: Run) -> None:
    """Look for stale and heavily revised series, in time for the reports to show them."""
    if run.dry_run or run.replay or not run.sound_targets:
        return
    delays = {
        name: block.delay_days
        for name, block in run.settings.series.items()
        if isinstance(block, PublishedSeries)
    }
    own = [name for name in delays if isinstance(run.settings.series[name], FileSeries)]
    findings = series_findings(run.observations(delays), run.as_of, delays, own)
    _record(run, [one for one in findings if not _is_excused(run, one)], SERIES_KINDS)


def check_run(run: Run) -> None:
    """Record what failed or is overdue, clear what no longer is, and send what is owed."""
    if not _keeps_alerts(run):
        return
    store = run.workspace.create_store()
    for target in run.targets:
        _record(run, _target_findings(run, target), ("failed_run", "overdue"), target)
    overrun = any(episode.kind == "overrun" for episode in open_episodes(store.alerts))
    general = [*_mlflow_findings(run), *plan_findings(run, overrun)]
    _record(run, general, ["failed_run", *(() if run.plan_failure else ["overrun"])])
    for episode in open_episodes(store.alerts):
        if episode.target and episode.target not in run.settings.targets:
            _record(run, [], [episode.kind], episode.target)
    run.notices += clear_failure(run) + deliver(store.alerts, showing_prices(run.settings))


def report_crash(run: Run, reason: Notice) -> None:
    """Raises only if the alert could not be recorded, and so was not sent."""
    if _keeps_alerts(run):
        store = run.workspace.create_store()
        _record(run, [Finding(kind="failed_run", message=reason)], kinds=())
        with suppress(SteelcastError):
            deliver(store.alerts, showing_prices(run.settings))


def send_heartbeat(run: Run) -> None:
    if run.dry_run or run.failures or not (url := os.environ.get(HEARTBEAT_VARIABLE)):
        return
    try:
        httpx.get(url, timeout=_HEARTBEAT_SECONDS, follow_redirects=True).raise_for_status()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        # The error's own text quotes the URL, which is a secret.
        run.notices.append(
            Notice(
                "heartbeat",
                "The heartbeat failed ({why}). Check {subject}.",
                subject=HEARTBEAT_VARIABLE,
                why=type(error).__name__,
            )
        )


def _is_excused(run: Run, finding: Finding) -> bool:
    if finding.kind != "stale_series" or "late" not in finding.message.values:
        return False
    months = standing(run.observations([finding.subject])).index
    excused = days_excused(run.workspace, finding.subject, months, run.as_of)
    return bool(finding.message.values["late"] <= GRACE_DAYS + excused)


def _keeps_alerts(run: Run) -> bool:
    """A failed first run leaves no database behind, unless there is someone to tell."""
    if run.dry_run or run.replay:
        return False
    return run.workspace.has_store() or bool(configured(run.settings.alerts))


def _target_findings(run: Run, target: str) -> Iterable[Finding]:
    if target in run.failures:
        yield Finding(kind="failed_run", target=target, message=Notice.of(run.failures[target]))
    else:
        # Without its prices, the run could not tell whether there is a new month.
        for name in with_inputs([run.settings.targets[target].series], run.settings.series):
            if name in run.outages:
                message = Notice(
                    "outage", "It could not be fetched. {why}", why=Notice.of(run.outages[name])
                )
                yield Finding(kind="failed_run", target=target, subject=name, message=message)
    entries = run.workspace.store.ledger.standing(target)
    if entries and (complaint := next_due(run.workspace, entries[-1]).complaint(run.as_of)):
        yield Finding(kind="overdue", target=target, message=complaint)


def _mlflow_findings(run: Run) -> Iterable[Finding]:
    problem = run.mlflow_failure
    if problem is None and run.sound_targets:
        try:
            # Even with nothing to log: connecting repairs a moved store and ends killed runs.
            alerts = {target: alerts_of(run.workspace, target) for target in run.targets}
            show_open_alerts(run.tracker, alerts)
        except TrackingError as error:
            problem = error.notice
    if problem:
        run.notices.append(
            Notice(
                "mlflow_down",
                "{why} Forecasts are still issued, and are logged once it is back.",
                why=Notice.of(problem),
            )
        )
        yield Finding(kind="failed_run", subject="MLflow", message=Notice.of(problem))


def _record(
    run: Run, findings: Iterable[Finding], kinds: Collection[Kind], target: str = ""
) -> None:
    from prefect.runtime import flow_run

    # An embedded server is gone by the time anyone could follow a link to it.
    served = flow_run.ui_url if os.environ.get("PREFECT_API_URL") else None
    store = run.workspace.store.alerts
    record(
        store.about(target) if target else store,
        run.settings.alerts,
        findings,
        kinds=kinds,
        target=target,
        today=run.as_of,
        link=served or run.workspace.root.as_uri(),
    )
