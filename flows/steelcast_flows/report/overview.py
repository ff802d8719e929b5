"""One page for all of a workspace's targets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from steelcast.models.naive import LATEST_QUOTE
from steelcast_flows.report import headline
from steelcast_flows.report.context import PLAIN, ReportContext
from steelcast_flows.report.html import render, save
from steelcast_flows.report.view import View
from steelcast_flows.report.wording import day_name, month_name, percent, percent_change


@dataclass(frozen=True)
class TargetSummary:
    """A row of the overview, as text."""

    target: str
    title: str
    link: str
    label: str
    unit: str
    latest: str
    origin: str
    forecast: str
    month: str
    change: str
    likely: str
    revised: str
    verdict: str
    alerts: tuple[str, ...]
    warnings: tuple[str, ...]
    updated: str = ""


def summarize_table(
    forecast: pd.DataFrame,
    prices: pd.Series,
    verdict: str,
    context: ReportContext,
    link: str,
) -> TargetSummary:
    """From an issued forecast. `link` is the path of its report from the overview.

    The forecast's notices are those of the `context`.
    """
    origin = forecast["origin"].iloc[0]
    view = View.of(forecast, prices.loc[:origin], context)
    last = view.forecast.iloc[-1]
    return TargetSummary(
        target=view.target,
        title=view.title,
        link=link,
        label=context.label,
        unit=view.unit,
        latest=view.price(view.start),
        origin="latest price" if len(view.of_model(LATEST_QUOTE)) else month_name(origin),
        forecast=view.price(last["forecast"]),
        month=month_name(view.forecast.index[-1]),
        change=percent(percent_change(last["forecast"], view.start), signed=True),
        likely=view.span(last["lo80"], last["hi80"]),
        revised=percent(headline.revised_by(view), signed=True),
        verdict=verdict,
        alerts=view.alerts,
        updated=day_name(context.as_of) if context.update and context.as_of else "",
        warnings=view.notes(()).serious,
    )


def render_overview(
    summaries: Sequence[TargetSummary],
    failures: Mapping[str, str] | None = None,
    context: ReportContext = PLAIN,
) -> str:
    """`failures` gives the reason for each target that has no new forecast."""
    reasons = {target: context.digest([why]).all[0] for target, why in (failures or {}).items()}
    return render(
        "overview.html",
        title="Price forecasts",
        subtitle=f"As of {day_name(context.as_of)}" if context.as_of else "",
        label=context.label,
        summaries=summaries,
        failures=[f"{target}: {reason}" for target, reason in reasons.items()],
        notes=context.digest(context.notices),
    )


def write_overview(
    path: Path | str,
    summaries: Sequence[TargetSummary],
    failures: Mapping[str, str] | None = None,
    context: ReportContext = PLAIN,
) -> None:
    save(path, render_overview(summaries, failures, context))
