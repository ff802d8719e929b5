"""The monthly report: one page that an analyst can forward."""

import math
from pathlib import Path

from steelcast.decisions.contributions import RECENT_MONTHS
from steelcast.decisions.money import Money
from steelcast.models.damped_trend import DampedTrend, DampedTrendFit
from steelcast.outlook import Outlook
from steelcast_flows.report import charts, headline, knowledge, tables
from steelcast_flows.report.context import ReportContext, context_for
from steelcast_flows.report.evidence import backtest_evidence, live_record
from steelcast_flows.report.exchange import rate_table
from steelcast_flows.report.html import render, save
from steelcast_flows.report.update import since_issue
from steelcast_flows.report.view import View
from steelcast_flows.report.wording import month_name, months_ahead


def render_report(outlook: Outlook, context: ReportContext | None = None) -> str:
    context = context_for(outlook, context)
    view = View.of_outlook(outlook, context)
    return render(
        "report.html",
        title=view.title,
        subtitle=view.subtitle(f"Price forecast from {month_name(view.origin)}"),
        label=context.label,
        update=since_issue(view),
        direction=headline.direction(view),
        answers=headline.answers(view),
        alerts=None if context.alerts is None else view.alerts,
        fan=charts.fan(view),
        assumptions=" ".join(context.money.assumptions()),
        past=view.past.lower(),
        latest=view.start_in_words(),
        known=knowledge.shown(view, outlook.notices),
        monthly=tables.monthly(view),
        averages=tables.averages(view, outlook),
        drivers=tables.driver_parts(view, outlook) if outlook.snapshot.driver_names else None,
        exchange=rate_table(outlook),
        assumed_rate=any(notice.kind == "assumed_rate" for notice in outlook.notices),
        borrowing=outlook.borrowing,
        recent_months=RECENT_MONTHS,
        members=tables.member_parts(view, outlook),
        trend=_trend(outlook),
        weights=charts.weights_over_time(outlook.backtest.weights),
        has_ledger=context.live is not None,
        live=live_record(view),
        evidence=backtest_evidence(view),
        caution=view.caution,
        sources=tables.sources(view, outlook),
        notes=view.notes(outlook.notices),
    )


def write_report(
    path: Path | str,
    outlook: Outlook,
    context: ReportContext | None = None,
    *,
    money: Money | None = None,
    indexed: bool = False,
) -> None:
    """Write the page, perhaps in your own `money`, or `indexed` so that it shows no price."""
    save(path, render_report(outlook, context_for(outlook, context, money, indexed)))


def _trend(outlook: Outlook) -> str:
    fitted = outlook.fitted.get(DampedTrend.name)
    if not isinstance(fitted, DampedTrendFit):
        return ""
    model = fitted.fit.model
    name = model.name.lower().replace("ses", "simple exponential smoothing")
    found = f"The damped trend model chose method {model.method} of 11, “{name}”."
    if model.run_length == 0:
        return f"{found} It sees no trend that carries over to the next month."
    if math.isinf(model.run_length):
        return f"{found} It expects the trend to go on indefinitely."
    if model.run_length < 1:
        return f"{found} It expects a trend to last less than another month."
    return f"{found} It expects a trend to last about {months_ahead(round(model.run_length))} more."
