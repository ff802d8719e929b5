"""The page that sets a workspace's targets side by side."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from steelcast_flows.report.context import ReportContext
from steelcast_flows.steps.context import report_context
from steelcast_flows.steps.outputs import folder_of, staging
from steelcast_flows.steps.run import Run
from steelcast_flows.workspace import Workspace

if TYPE_CHECKING:
    from steelcast_flows.report.overview import TargetSummary


def publish_overview(run: Run) -> None:
    """Show each target's newest forecast, whichever run issued it."""
    workspace = run.workspace
    if run.dry_run or run.replay or len(workspace.targets) < 2 or not run.sound_targets:
        return
    from steelcast_flows.report.overview import write_overview

    context = ReportContext(label=workspace.banner, as_of=run.as_of)
    with staging(workspace) as stage:
        page = stage / workspace.overview.name
        write_overview(page, list(_summaries(workspace)), run.failures, context)
        page.replace(workspace.overview)


def _summaries(workspace: Workspace) -> Iterator["TargetSummary"]:
    from steelcast_flows.report.overview import summarize_table

    for target in workspace.targets:
        entries = workspace.store.ledger.entries(target)
        if entries and (file := folder_of(workspace, entries[-1]) / "backtest.csv").exists():
            months = dict.fromkeys(("origin", "month"), "period[M]")
            yield summarize_table(
                workspace.store.ledger.forecast(entries[-1]),
                entries[-1].price_series(),
                pd.read_csv(file).astype(months),
                report_context(workspace, workspace.inputs(target)),
                f"{target}/{entries[-1].origin}/report.html",
            )
