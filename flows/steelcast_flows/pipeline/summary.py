"""What a run hands back: to its caller, and to the Prefect UI."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast_flows.alerts.episodes import open_episodes
from steelcast_flows.alerts.messages import summary as alert_line
from steelcast_flows.pipeline.run import Run, Shown
from steelcast_flows.store.ledger import PRICE_COLUMNS, no_forecasts
from steelcast_flows.tracking.runs import markdown_text
from steelcast_flows.workspace import Workspace
from steelcast_schemas.errors import SteelcastError

_MOST_NAMED = 5


@dataclass(frozen=True, eq=False)
class RunSummary:
    workspace: Workspace
    as_of: date
    shown: Sequence[Shown]
    """Each target's forecast, whether it was issued now or earlier."""
    reports: Mapping[str, Path]
    notices: Sequence[str]
    alerts: Sequence[str]
    failures: Mapping[str, str]
    """For each target that has no forecast, why not."""

    @property
    def forecasts(self) -> pd.DataFrame:
        """The forecast table of all targets."""
        tables = [shown.forecast for shown in self.shown] or [no_forecasts()]
        return pd.concat(tables, ignore_index=True)

    def heading(self, shown: Shown) -> str:
        unit, label = self.workspace.unit(shown.target), self.workspace.label(shown.target)
        heading = f"{shown.target}, forecast from {shown.origin}" + (f" ({unit})" if unit else "")
        return f"{heading}. {label}" if label else heading

    def markdown(self) -> str:
        return "\n".join(_markdown_lines(self))


class RunFailed(SteelcastError):
    """Some targets have no forecast. `summary` holds those of the others."""

    def __init__(self, summary: RunSummary) -> None:
        by_reason: dict[str, list[str]] = {}
        for target, reason in summary.failures.items():
            by_reason.setdefault(reason, []).append(target)
        lines = [f"No forecast for {_some(names, ', ')}: {why}" for why, names in by_reason.items()]
        alone = len(summary.workspace.targets) == 1
        super().__init__(next(iter(by_reason)) if alone else _some(lines, " "))
        self.summary = summary

    def __reduce__(self) -> tuple[type[SteelcastError], tuple[str]]:
        """Only the message crosses to another process."""
        return SteelcastError, (str(self),)


def summarize_run(run: Run) -> RunSummary:
    shown = [run.shown[target] for target in run.sound_targets]
    # Targets that share a driver share its notices too.
    concerned = defaultdict(list)
    for one in shown:
        for notice in one.notices:
            concerned[notice].append(one.target)
    for notice, targets in concerned.items():
        run.note(_some(targets, ", "), notice)
    outputs = run.workspace.outputs
    reports = {one.target: outputs / one.target / str(one.origin) / "report.html" for one in shown}
    return RunSummary(
        run.workspace,
        run.as_of,
        shown,
        {} if run.dry_run else {name: path for name, path in reports.items() if path.exists()},
        list(dict.fromkeys(run.notices)),
        [alert_line(episode) for episode in open_episodes(run.workspace.store)],
        run.failures,
    )


def published(forecast: pd.DataFrame) -> pd.DataFrame:
    return forecast.loc[forecast["model"] == PUBLISHED, ["month", *PRICE_COLUMNS]]


def _markdown_lines(summary: RunSummary) -> Iterator[str]:
    yield f"# Forecasts as of {summary.as_of}"
    yield from (f"- **Alert:** {markdown_text(alert)}" for alert in summary.alerts)
    yield from (f"- {markdown_text(notice)}" for notice in summary.notices)
    for target, reason in summary.failures.items():
        yield f"\n## {markdown_text(target)}\n\nFailed: {markdown_text(reason)}"
    for shown in summary.shown:
        yield f"\n## {markdown_text(summary.heading(shown))}\n\n{shown.news} {shown.skill}\n"
        yield "| Month | Forecast | 80% interval | 95% interval |\n|---|---|---|---|"
        for month, *prices in published(shown.forecast).to_numpy():
            yield "| {} | {:,.2f} | {:,.2f} to {:,.2f} | {:,.2f} to {:,.2f} |".format(
                month, *prices
            )


def _some(texts: Sequence[str], separator: str) -> str:
    more = len(texts) - _MOST_NAMED
    return separator.join(texts[:_MOST_NAMED]) + (f" (and {more} more)" if more > 0 else "")
