"""Ledger first, then outputs, then MLflow. A run that is cut short resumes from the ledger."""

from datetime import UTC, datetime
from uuid import uuid4

from steelcast.monitoring.forecasts import FORECAST_KINDS
from steelcast.monitoring.series import SERIES_KINDS
from steelcast_flows.alerts.episodes import record
from steelcast_flows.pipeline.forecasting import Draft
from steelcast_flows.pipeline.outputs import folder_of, is_published, write_outputs
from steelcast_flows.pipeline.run import Run
from steelcast_flows.store.ledger import Entry, forecast_checksum
from steelcast_flows.tracking.forecast import log_forecast
from steelcast_flows.tracking.tracker import Logged, TrackingError
from steelcast_flows.workspace.context import alerts_of
from steelcast_flows.workspace.verification import agree

_PRICES_KEPT = 120


def issue_forecast(run: Run, draft: Draft) -> Entry:
    """Put a new forecast in the ledger and write its outputs, or write those that are missing."""
    store, plan, result = run.workspace.store, draft.plan, draft.result
    if not run.replay:
        store.cache.keep_only(plan.target, result.cache)
    entry = plan.entry or _append(run, draft)
    if not is_published(run.workspace, entry):
        tables = {"forecast.csv": store.ledger.forecast(entry)}
        if _reproduced(run, draft):
            tables["backtest.csv"] = result.outlook.backtest.table
            write_outputs(run.workspace, entry, tables, result.files)
        else:
            write_outputs(run.workspace, entry, tables, {})
    return entry


def track_forecast(run: Run, draft: Draft, entry: Entry) -> None:
    """Log it to MLflow and record its alerts. An entry left unlogged is taken up next time."""
    ledger = run.workspace.store.ledger
    if not _reproduced(run, draft):
        run.note(
            entry.target,
            f"The forecast from {entry.origin} no longer comes out as it was issued, so it cannot "
            "be given a new report or MLflow run. `steelcast verify` says why.",
        )
        ledger.mark_logged(entry, entry.mlflow_run or "")
        return
    logged = _log(run, draft, entry)
    if draft.plan.current and not run.replay:
        link = logged.link if logged else (folder_of(run.workspace, entry) / "report.html").as_uri()
        record(
            run.workspace.store.about(entry.target),
            run.settings.alerts,
            draft.result.findings,
            kinds=FORECAST_KINDS,
            target=entry.target,
            today=run.as_of,
            link=link,
        )
    if logged:
        ledger.mark_logged(entry, logged.run_id)


def _append(run: Run, draft: Draft) -> Entry:
    plan, result, outlook = draft.plan, draft.result, draft.result.outlook
    ingestion = run.workspace.store.archive.last_ingestion()
    assert ingestion is not None
    prices = outlook.prices[outlook.snapshot.observed].tail(_PRICES_KEPT)
    recipe = draft.recipe.model_dump(mode="json")
    entry = Entry(
        id=uuid4().hex,
        target=plan.target,
        origin=plan.origin,
        revision=plan.revision,
        reason=plan.reason,
        as_of=plan.as_of,
        issued_at=datetime.now(UTC).replace(tzinfo=None, microsecond=0),
        backdated=run.backdated,
        made_afterwards=plan.made_afterwards,
        recipe=recipe,
        code_version=result.code_version,
        archive_state=ingestion.id,
        archive_checksum=draft.archive_checksum,
        fingerprint=outlook.snapshot.fingerprint,
        forecast_checksum=forecast_checksum(outlook.forecast, recipe, plan.as_of),
        prices={str(month): price for month, price in prices.items()},
        skill=result.skill,
        notices=[*draft.notices, *outlook.notices],
    )
    run.workspace.store.ledger.append(entry, outlook.forecast)
    if not plan.current:
        run.note(plan.target, f"Caught up: the forecast from {plan.origin} was made afterwards.")
    return entry


def _reproduced(run: Run, draft: Draft) -> bool:
    """False if an earlier entry came out otherwise this time, as it may after an upgrade."""
    entry = draft.plan.entry
    issued = run.workspace.store.ledger.forecast(entry) if entry else None
    return issued is None or agree(issued, draft.result.outlook.forecast)


def _log(run: Run, draft: Draft, entry: Entry) -> Logged | None:
    if run.mlflow_failure:  # A server that hangs would otherwise be waited for at every target.
        return None
    tags = {
        "label": run.workspace.label(entry.target),
        "revision": str(entry.revision),
        "reissue_reason": entry.reason,
        "made_afterwards": str(entry.made_afterwards).lower(),
    }
    alerts = alerts_of(run.workspace, entry.target)
    others = [episode for episode in alerts if episode.kind in SERIES_KINDS]
    try:
        return log_forecast(
            run.tracker,
            draft.result.outlook,
            draft.job.inputs,
            issue_id=entry.id,
            outputs=folder_of(run.workspace, entry),
            tags={name: text for name, text in tags.items() if text},
            alerts=[*draft.result.findings, *others],
        )
    except TrackingError as error:
        run.mlflow_failure = str(error)
        return None
