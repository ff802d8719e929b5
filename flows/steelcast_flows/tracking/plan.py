"""The MLflow run of the purchasing plan."""

from collections.abc import Sequence
from pathlib import Path

from steelcast.decisions.plan.result import WHOLE, PlanResult
from steelcast_flows.report.plan_tracking import Tracking
from steelcast_flows.tracking.layout import experiment_tags
from steelcast_flows.tracking.runs import Content, find_run, writing_run
from steelcast_flows.tracking.tracker import Tracker

# No target can have this name.
EXPERIMENT = "(purchasing plan)"

_ABOUT = "The purchasing plan, costed again with each issue. Amounts are in its currency."
_LAYOUT = experiment_tags(
    _ABOUT, "plan", ["cost", "lo80", "hi80", "budget", "chance_of_overrun"], ["period", "currency"]
)


def log_plan(
    tracker: Tracker,
    key: str,
    result: PlanResult,
    tracking: Tracking | None,
    files: Sequence[Path],
    label: str,
) -> None:
    """Once for each `key`, however often this is called or interrupted."""
    plan, table = result.settings, result.table
    metrics = {name: round(cost, 2) for name, cost in result.total.items()}
    if plan.budget is not None:
        metrics |= {
            "budget": plan.budget,
            "chance_of_overrun": result.probability_above(plan.budget),
        }
    tables = {"lines": table[table["period"] == WHOLE], "risks": result.risks}
    if tracking and tracking.has_begun:
        tables["variances"] = tracking.variances
        total = tracking.total.round(2)
        metrics |= {f"to_date/{name}": value for name, value in total.items()}
    tags = {"kind": "plan", "origin": str(result.origin), "period": plan.period}
    tags |= {name: text for name, text in (("currency", plan.currency), ("label", label)) if text}
    content = Content(
        f"plan {result.origin}", _ABOUT, {}, tags, metrics, tables=tables, files=files
    )
    with tracker.connect() as client:
        experiment_id = tracker.experiment(client, EXPERIMENT, _LAYOUT)
        run = find_run(client, experiment_id, key)
        if run is None or run.info.status != "FINISHED":
            with writing_run(client, experiment_id, key, content, begun=run):
                pass
