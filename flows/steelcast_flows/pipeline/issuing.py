"""Ledger first, then outputs, then MLflow. A run that is cut short resumes from the ledger."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from uuid import uuid4

from steelcast.monitoring.forecasts import FORECAST_KINDS
from steelcast_flows.alerts.episodes import record
from steelcast_flows.pipeline.forecasting import circumstances
from steelcast_flows.pipeline.job import Result
from steelcast_flows.pipeline.outputs import folder_of, is_published, write_outputs, write_update
from steelcast_flows.pipeline.planning import Plan
from steelcast_flows.pipeline.run import Run
from steelcast_flows.pipeline.upkeep import ledger_context
from steelcast_flows.store.ledger import Entry, archive_checksum, forecast_checksum
from steelcast_flows.tracking.forecast import log_forecast
from steelcast_flows.tracking.registry import model_name
from steelcast_flows.tracking.tracker import Logged, TrackingError
from steelcast_flows.workspace.context import alerts_of
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, by_severity

_PRICES_KEPT = 120


def issue_forecast(run: Run, plan: Plan, result: Result | None) -> Entry:
    """Put a new forecast in the ledger and write its outputs, or bring an old one's up to date."""
    workspace, entry = run.workspace, plan.entry
    if entry is None:
        assert result is not None
        entry = _append(run, plan, result)
    alerts = alerts_of(workspace, entry.target) if plan.newest else None
    # An update waits for the files of the issued forecast, which are drawn again later in the run.
    issued = workspace.store.ledger.as_issued(entry) if entry.update else entry
    if is_published(workspace, issued, alerts) != bool(entry.update):
        return entry
    if result and entry.update:
        write_update(workspace, entry, result.pages["report.html"])
        return entry
    if result:
        write_outputs(workspace, entry, result.outlook.backtest.table, result.pages, result.alerts)
        return entry
    from steelcast_flows.report.issued import render_issued

    forecast, context = workspace.store.ledger.forecast(entry), ledger_context(run, entry, alerts)
    pages = render_issued(forecast, entry.price_series(), entry.skill, context)
    if entry.update:
        write_update(workspace, entry, pages["report.html"])
    else:
        write_outputs(workspace, entry, None, pages, alerts)
    template = (
        "The forecast from {origin} no longer comes out as it was issued, so its page was drawn "
        "from the ledger, without charts. `steelcast verify` says why."
    )
    run.note(entry.target, Notice("drawn_from_ledger", template, "routine", origin=entry.origin))
    return entry


def track_forecast(run: Run, plan: Plan, result: Result | None, entry: Entry) -> None:
    """Log it to MLflow and record its alerts. An entry left unlogged is taken up next time."""
    logged = _log(run, result, entry)
    if result and plan.watched and not run.replay:
        link = logged.link if logged else (folder_of(run.workspace, entry) / "report.html").as_uri()
        record(
            run.workspace.store.alerts.about(entry.target),
            run.settings.alerts,
            result.findings,
            kinds=FORECAST_KINDS,
            target=entry.target,
            today=run.as_of,
            link=link,
        )
    if logged:
        run.workspace.store.ledger.mark_logged(entry, logged.run_id)


def _append(run: Run, plan: Plan, result: Result) -> Entry:
    store, outlook = run.workspace.store, result.outlook
    ingestion = store.archive.last_ingestion()
    assert ingestion is not None
    prices = outlook.prices[outlook.snapshot.observed].tail(_PRICES_KEPT)
    recipe = run.workspace.recipe(plan.target)
    recipe = recipe.model_copy(update={"knowledge": outlook.history.knowledge})
    recorded = recipe.model_dump(mode="json")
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
        recipe=recorded,
        code_version=result.code_version,
        archive_state=ingestion.id,
        archive_checksum=archive_checksum(
            run.observations(recipe.archived), run.days(recipe.by_day)
        ),
        fingerprint=outlook.snapshot.fingerprint,
        forecast_checksum=forecast_checksum(outlook.forecast, recorded, plan.as_of),
        prices={str(month): price for month, price in prices.items()},
        skill=outlook.evaluation.skill.sentence,
        notices=by_severity([*circumstances(run, plan), *outlook.notices]),
        unit=run.workspace.unit(plan.target),
        model_name=model_name(plan.target, store.ledger.model_names()),
        verdict=outlook.evaluation.skill.label,
        scores=result.scores,
    )
    if issued := plan.updates:
        number = store.ledger.newest_view(issued).update + 1
        store.ledger.append_update(
            replace(entry, id=issued.id, update=number, moves=result.moves), outlook.forecast
        )
        return store.ledger.newest_view(issued)
    store.ledger.append(entry, outlook.forecast)
    if not plan.watched:
        template = "Caught up: the forecast from {origin} was made afterwards."
        run.note(plan.target, Notice("caught_up", template, origin=plan.origin))
    return entry


def _log(run: Run, result: Result | None, entry: Entry) -> Logged | None:
    if run.mlflow_failure:  # A server that hangs would otherwise be waited for at every target.
        return None
    observations = None
    with suppress(SteelcastError):  # Settings that this version no longer reads.
        observations = run.workspace.inputs_behind(entry).visible()
    try:
        return log_forecast(
            run.tracker,
            entry,
            run.workspace.store.ledger.forecast(entry),
            folder_of(run.workspace, entry),
            outlook=result.outlook if result else None,
            observations=observations,
            label=run.workspace.label(entry.target),
            alerts=result.alerts or () if result else (),
        )
    except TrackingError as error:
        run.mlflow_failure = error.notice
        return None
