"""The page that sets a workspace's targets side by side."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast.models.naive import NAIVE
from steelcast_flows.pipeline.outputs import folder_of, staging
from steelcast_flows.pipeline.run import Run
from steelcast_flows.report.context import ReportContext
from steelcast_flows.workspace import Workspace
from steelcast_schemas.errors import SteelcastError

if TYPE_CHECKING:
    from steelcast_flows.report.overview import TargetSummary


def publish_overview(run: Run) -> None:
    """Show each target's newest forecast, whichever run issued it."""
    workspace = run.workspace
    if run.dry_run or run.replay or len(workspace.targets) < 2 or not run.sound_targets:
        return
    from steelcast_flows.report.overview import write_overview

    hidden = any(block.hide_prices for block in run.settings.targets.values())
    context = ReportContext(label=workspace.banner, as_of=run.as_of, indexed=hidden)
    with staging(workspace) as stage:
        page = stage / workspace.overview.name
        write_overview(page, list(_summaries(workspace)), run.failures, context)
        page.replace(workspace.overview)


def _summaries(workspace: Workspace) -> Iterator["TargetSummary"]:
    from steelcast_flows.report.overview import summarize_table

    for target in workspace.targets:
        entries = workspace.store.ledger.entries(target)
        if not entries or not (file := folder_of(workspace, entries[-1]) / "backtest.csv").exists():
            continue
        # A target whose settings no longer give prices is listed among the failures.
        with suppress(SteelcastError):
            yield summarize_table(
                workspace.store.ledger.forecast(entries[-1]),
                entries[-1].price_series(),
                _read_backtest(file),
                workspace.report_context(target),
                f"{target}/{entries[-1].origin}/report.html",
            )


def _read_backtest(file: Path) -> pd.DataFrame:
    """Only the models that the verdict compares: parsing everyone's months is slow."""
    table = pd.read_csv(file, dtype={"target": "str"})
    table = table[table["model"].isin([PUBLISHED, *NAIVE])]
    return table.assign(
        origin=pd.to_datetime(table["origin"]).dt.to_period("M"),
        month=pd.to_datetime(table["month"]).dt.to_period("M"),
    )
