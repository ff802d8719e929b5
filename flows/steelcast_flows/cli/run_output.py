"""What a run prints when it ends."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from steelcast_flows.export.tables import write_table
from steelcast_flows.export.terminal import notice, print_table, say
from steelcast_flows.pipeline.outputs import plan_files
from steelcast_flows.pipeline.summary import RunSummary, published
from steelcast_schemas.knowledge import is_users

if TYPE_CHECKING:
    from steelcast_flows.report.plan_tracking import Tracking
    from steelcast_flows.workspace.approval import Standing

_MOST_IN_FULL = 3


def show_summary(summary: RunSummary, out: Path | None) -> None:
    _print_summary(summary)
    if out:
        write_table(summary.workspace.labelled(summary.forecasts), out, summary.notices)


def _print_summary(summary: RunSummary) -> None:
    if len(summary.shown) <= _MOST_IN_FULL:
        for shown in summary.shown:
            say()
            print_table(published(shown.forecast), summary.heading(shown))
            if len(rows := shown.forecast[shown.forecast["model"].map(is_users)]):
                table = rows.pivot(index="month", columns="model", values="forecast")
                print_table(table, "With what you know, which is not the model's forecast")
            say(shown.skill)
            say(shown.news)
    else:
        _print_a_line_each(summary)
    if summary.plan:
        _print_plan(summary.plan)
    notice(*summary.notices)
    for alert in summary.alerts:
        say(f"Alert: {alert}")
    if not summary.reports:
        return
    workspace = summary.workspace
    say()
    if len(workspace.targets) > 1:
        say(f"Overview: {workspace.overview}")
    if len(summary.reports) <= _MOST_IN_FULL:
        for report in summary.reports.values():
            say(f"Report: {report}")
    say(f"MLflow UI: {workspace.tracker.where(workspace.tracker.address)}")
    if summary.plan:
        say(f"Plan: {plan_files(workspace)[0]}")


def show_tracking(tracking: "Tracking") -> None:
    say()
    if tracking.has_begun:
        print_table(tracking.table(), "Budget against actual")
    say(" ".join(tracking.sentences))


def _print_plan(plan: "Standing") -> None:
    from steelcast_flows.report.context import PLAIN
    from steelcast_flows.report.plan_view import PlanView

    view = PlanView(plan.result, PLAIN)
    say()
    print_table(view.by_line(), f"Purchasing plan · {view.subtitle} · {view.unit}")
    say(view.lead)
    if plan.tracking:
        show_tracking(plan.tracking)


def _print_a_line_each(summary: RunSummary) -> None:
    rows = [
        {
            "target": shown.target,
            "origin": shown.origin,
            **published(shown.forecast).iloc[-1][["month", "forecast", "lo80", "hi80"]],
            "unit": shown.unit,
            "state": shown.state,
        }
        for shown in summary.shown
    ]
    say()
    print_table(pd.DataFrame(rows), f"Each forecast's last month. {summary.workspace.banner}")
