"""Keeping the ledger true to the archive, and MLflow and the overview true to the ledger."""

from collections.abc import Sequence

import pandas as pd

from steelcast.data.vintages import rebase_factor, standing
from steelcast_flows.alerts.messages import summary
from steelcast_flows.pipeline.outputs import folder_of, manifest_of, staging
from steelcast_flows.pipeline.run import Run
from steelcast_flows.report.context import ReportContext, SeriesNote
from steelcast_flows.store.ledger import PRICE_COLUMNS, Entry
from steelcast_flows.tracking.registry import align_registry, model_name, unregistered
from steelcast_flows.tracking.tracker import TrackingError
from steelcast_flows.workspace.backup import kept_from_server
from steelcast_flows.workspace.context import alerts_of, update_note
from steelcast_flows.workspace.live_record import comparable
from steelcast_schemas.alerts import Finding
from steelcast_schemas.notices import Notice
from steelcast_schemas.series import with_inputs
from steelcast_schemas.units import price_unit


def review_records(run: Run) -> None:
    """Complete old entries, void those whose origin was withdrawn, and see what MLflow lacks."""
    if run.dry_run:
        return
    if apart := kept_from_server(run.workspace.root, run.settings.storage):
        run.notices.append(apart)
    ledger = run.workspace.store.ledger
    old = [entry for entry in ledger.entries() if entry.model_name is None]
    for entry in sorted(old, key=lambda entry: entry.issued_at):
        name = model_name(entry.target, ledger.model_names())
        ledger.complete(entry, unit=_unit_of_old(run, entry), model_name=name)
    for target in run.targets:
        _void_withdrawn(run, target)
    entries = [entry for target in run.targets for entry in ledger.entries(target)]
    run.unlogged = {entry.id for entry in entries if entry.mlflow_run is None}
    if not entries:
        return
    try:
        lacking = unregistered(run.tracker, entries)
    except TrackingError as error:
        run.mlflow_failure = error.notice
        return
    if lost := lacking - run.unlogged:
        template = "MLflow lacked {count} of the issued forecasts, which are logged again."
        run.notices.append(Notice("logged_again", template, count=len(lost)))
    run.unlogged |= lacking


def align_mlflow(run: Run) -> None:
    """Mark what is void or replaced, and put `current` on the forecast that stands."""
    workspace = run.workspace
    for target, block in run.settings.targets.items():
        if run.mlflow_failure or not (target in run.targets or block.hide_prices):
            continue
        try:
            align_registry(
                run.tracker,
                workspace.store.ledger,
                target,
                lambda entry: folder_of(workspace, entry),
                block.hide_prices,
            )
        except TrackingError as error:
            run.mlflow_failure = error.notice
            run.notices.append(error.notice)


def publish_overview(run: Run) -> None:
    """Show each target's newest forecast, whichever run issued it."""
    workspace, ledger = run.workspace, run.workspace.store.ledger
    if len(workspace.targets) < 2:
        workspace.overview.unlink(missing_ok=True)
        return
    if not workspace.has_store() or (run.replay and workspace.overview.exists()):
        return
    from steelcast_flows.report.overview import summarize_table, write_overview

    rows = [
        summarize_table(
            ledger.forecast(entry),
            entry.price_series(),
            entry.verdict or entry.skill,
            ledger_context(run, entry, alerts_of(workspace, target)),
            f"{target}/{entry.origin}/report.html",
        )
        for target in workspace.targets
        for entry in map(ledger.newest_view, ledger.standing(target)[-1:])
    ]
    context = ReportContext(
        label=workspace.banner,
        as_of=run.as_of,
        indexed=any(block.hide_prices for block in run.settings.targets.values()),
        notices=[notice for target in workspace.targets for notice in ledger.void_notices(target)],
    )
    with staging(workspace) as stage:
        page = stage / workspace.overview.name
        write_overview(page, rows, run.failures, context)
        page.replace(workspace.overview)


def ledger_context(run: Run, entry: Entry, alerts: Sequence[Finding] | None) -> ReportContext:
    """What a page can say of an entry without the archive."""
    workspace, target = run.workspace, entry.target
    block, ledger, prices = (
        run.settings.targets[target],
        workspace.store.ledger,
        entry.price_series(),
    )
    previous = None
    for other in [one for one in ledger.standing(target) if one.origin < entry.origin][-1:]:
        if comparable(other, entry.recipe["series"], entry.unit, prices):
            previous = ledger.forecast(other)
            previous[PRICE_COLUMNS] *= rebase_factor(other.price_series(), prices)
    title = run.settings.series[block.series].title or workspace.title(target)
    return ReportContext(
        label=workspace.label(target),
        unit=entry.unit or "",
        as_of=entry.as_of,
        indexed=block.hide_prices,
        previous=previous,
        series=[SeriesNote(target, title=title)],
        alerts=None if alerts is None else list(map(summary, alerts)),
        notices=entry.all_notices,
        update=update_note(workspace, entry),
    )


def _void_withdrawn(run: Run, target: str) -> None:
    ledger, series = run.workspace.store.ledger, run.settings.targets[target].series
    if not (days := ledger.withdrawals(target, with_inputs([series], run.settings.series))):
        return
    now = _prices_now(run, target)
    for entry in ledger.entries(target):
        if entry.id not in days or entry.recipe["series"] != series:
            continue
        # An export of the last few years drops old months, and takes nothing back.
        aged_out = len(now) > 0 and entry.origin < now.index[0]
        if not aged_out and now.get(entry.origin) != entry.price_series().iloc[-1]:
            ledger.mark_void(entry, days[entry.id])
            run.voided.add(target)


def _prices_now(run: Run, target: str) -> "pd.Series[float]":
    rows = run.workspace.inputs(target).visible()
    return standing(rows[rows["series"] == target])


def _unit_of_old(run: Run, entry: Entry) -> str:
    """The first release kept a forecast's unit only beside its files."""
    if (recorded := manifest_of(run.workspace, entry).get("unit")) is not None:
        # It also wrote a currency twice, as in EUR/€/t.
        currency, _, rest = str(recorded).partition("/")
        return price_unit(currency, rest) if "/" in rest else str(recorded)
    if entry.target not in run.settings.targets:
        return ""
    unchanged = rebase_factor(entry.price_series(), _prices_now(run, entry.target)) == 1
    return run.workspace.unit(entry.target) if unchanged else ""
