"""The purchasing plan in a run: its page and workbook, its MLflow run and its alert."""

import hashlib
from dataclasses import replace
from typing import TYPE_CHECKING

from steelcast_flows.export.tables import write_table
from steelcast_flows.pipeline.failure import explain
from steelcast_flows.pipeline.outputs import plan_files, staging
from steelcast_flows.pipeline.run import Run
from steelcast_flows.tracking.tracker import TrackingError
from steelcast_schemas.alerts import Finding
from steelcast_schemas.notices import Notice

if TYPE_CHECKING:
    from steelcast_flows.workspace.approval import Standing

_SUBJECT = "plan"


def cost_the_plan(run: Run) -> None:
    """A plan that cannot be costed raises an alert, and leaves no old page to be taken for it."""
    if run.dry_run or run.replay or not run.workspace.has_store():
        return
    try:
        run.plan = _published(run) if run.settings.plan else None
    except Exception as error:  # The forecasts stand, whatever is wrong with the plan.
        words = "The purchasing plan could not be costed. {why}"
        run.plan_failure = Notice("plan_failed", words, "serious", why=explain(error))
        run.notices.append(run.plan_failure)
    if run.plan is None:
        for file in plan_files(run.workspace):
            file.unlink(missing_ok=True)


def plan_findings(run: Run, already_open: bool) -> list[Finding]:
    """An open alert lasts until the chance is well below the level, so that it does not flicker."""
    if run.plan_failure:
        return [Finding(kind="failed_run", subject=_SUBJECT, message=run.plan_failure)]
    if run.plan is None or run.settings.plan is None:
        return []
    watched = run.plan.estimate or run.plan.result
    if watched.origin >= watched.months[-1]:
        watched = run.plan.result
    level = run.settings.plan.overrun_alert * (0.8 if already_open else 1)
    if (watched.probability or 0) <= level or watched.origin >= watched.months[-1]:
        return []
    message = Notice(
        "overrun",
        "The chance of exceeding the budget of {budget:,.0f} for {first} to {last} is "
        "{chance:.0%}. The plan should cost {cost:,.0f} {currency}.",
        budget=watched.settings.budget,
        first=watched.months[0],
        last=watched.months[-1],
        chance=watched.probability,
        cost=watched.total["cost"],
        currency=watched.currency,
    )
    return [Finding(kind="overrun", subject=_SUBJECT, message=message)]


def _published(run: Run) -> "Standing":
    from steelcast_flows.report.plan_page import write_plan
    from steelcast_flows.tracking.plan import log_plan
    from steelcast_flows.workspace.approval import standing_of
    from steelcast_flows.workspace.plan import plan_context

    workspace = run.workspace
    standing = standing_of(workspace)
    result, context = standing.result, plan_context(workspace, standing.result)
    targets = dict.fromkeys(workspace.target(one.target) for one in result.settings.lines.values())
    words = "'{subject}' has no new forecast, so the plan rests on its last good prices."
    stale = [
        Notice("plan_stale", words, "serious", name) for name in targets if name in run.failures
    ]
    context = replace(context, notices=[*stale, *context.notices])
    *for_readers, table = files = plan_files(workspace)
    with staging(workspace) as stage:
        for file in for_readers:
            write_plan(stage / file.name, result, context, standing.tracking)
        write_table(result.labelled(result.table, context.label), stage / table.name)
        for file in files:
            (stage / file.name).replace(file)

    issued = [entry.id for name in targets for entry in workspace.store.ledger.standing(name)[-1:]]
    behind = (issued, standing.approval and standing.approval.id)
    if not run.mlflow_failure:
        key = hashlib.sha256(repr(behind).encode()).hexdigest()[:32]
        try:
            log_plan(run.tracker, key, result, standing.tracking, [table], context.label)
        except TrackingError as error:
            run.mlflow_failure = error.notice
    return standing
