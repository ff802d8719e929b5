"""What a run hands back: to its caller, and to the Prefect UI."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast_flows.alerts.episodes import open_episodes
from steelcast_flows.alerts.messages import summary as alert_line
from steelcast_flows.pipeline.run import Run, Shown
from steelcast_flows.store.ledger import PRICE_COLUMNS, no_forecasts
from steelcast_flows.tracking.runs import markdown_points, markdown_text
from steelcast_flows.workspace import Workspace
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, by_severity

if TYPE_CHECKING:
    from steelcast_flows.workspace.approval import Standing

_MOST_NAMED = 5


@dataclass(frozen=True, eq=False)
class RunSummary:
    workspace: Workspace
    as_of: date
    shown: Sequence[Shown]
    """Each target's forecast, whether it was issued now or earlier."""
    reports: Mapping[str, Path]
    notices: Sequence[Notice]
    """The serious ones first."""
    alerts: Sequence[Notice]
    failures: Mapping[str, Notice]
    """For each target that has no forecast, why not."""
    plan: "Standing | None" = None
    """The purchasing plan, if there is one: its `result`, and its `tracking` once approved."""

    @property
    def forecasts(self) -> pd.DataFrame:
        """The forecast table of all targets."""
        tables = [shown.forecast for shown in self.shown] or [no_forecasts()]
        return pd.concat(tables, ignore_index=True)

    def heading(self, shown: Shown) -> str:
        unit, label = shown.unit, self.workspace.label(shown.target)
        heading = f"{shown.target}, forecast from {shown.origin}" + (f" ({unit})" if unit else "")
        return f"{heading}. {label}" if label else heading

    def markdown(self) -> str:
        """For Prefect's UI, where hidden prices stay hidden."""
        return "\n".join(_markdown_lines(self.without_hidden_prices()))

    def without_hidden_prices(self) -> Self:
        """A notice may quote any series, so one target with `hide_prices` affects them all."""
        blocks = self.workspace.settings.targets
        if not any(block.hide_prices for block in blocks.values()):
            return self
        return replace(
            self,
            shown=[_indexed(one) if blocks[one.target].hide_prices else one for one in self.shown],
            notices=[notice.without_prices() for notice in self.notices],
            alerts=[alert.without_prices() for alert in self.alerts],
            failures={target: why.without_prices() for target, why in self.failures.items()},
        )


class RunFailed(SteelcastError):
    """Some targets have no forecast. `summary` holds those of the others."""

    def __init__(self, summary: RunSummary, shareable: bool = False) -> None:
        """A `shareable` message leaves hidden prices out."""
        told = summary.without_hidden_prices() if shareable else summary
        by_reason: dict[str, list[str]] = {}
        for target, reason in told.failures.items():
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
        if notice not in run.notices:
            run.note(_some(targets, ", "), notice)
    ledger = run.workspace.store.ledger
    void = [notice for target in run.targets for notice in ledger.void_notices(target)]
    outputs = run.workspace.outputs
    reports = {one.target: outputs / one.target / str(one.origin) / "report.html" for one in shown}
    return RunSummary(
        run.workspace,
        run.as_of,
        shown,
        {} if run.dry_run else {name: path for name, path in reports.items() if path.exists()},
        by_severity([*void, *run.notices]),
        [alert_line(episode) for episode in open_episodes(run.workspace.store.alerts)],
        run.failures,
        run.plan,
    )


def published(forecast: pd.DataFrame) -> pd.DataFrame:
    return forecast.loc[forecast["model"] == PUBLISHED, ["month", *PRICE_COLUMNS]]


def _indexed(shown: Shown) -> Shown:
    forecast = shown.forecast.copy()
    forecast[PRICE_COLUMNS] *= 100 / shown.latest
    unit = f"index, {shown.origin} = 100"
    return replace(shown, forecast=forecast, notices=(), unit=unit, latest=100)


def _markdown_lines(summary: RunSummary) -> Iterator[str]:
    yield f"# Forecasts as of {summary.as_of}"
    yield from markdown_points(summary.notices, summary.alerts, "Each report lists its own.")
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
