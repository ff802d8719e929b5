"""The page for a backtest of chosen origins."""

from pathlib import Path

from steelcast.data.history import History
from steelcast.engine.backtesting import Backtest
from steelcast.evaluation.summary import Evaluation
from steelcast_flows.report import knowledge
from steelcast_flows.report.charts import weights_over_time
from steelcast_flows.report.context import PLAIN, ReportContext
from steelcast_flows.report.evidence import backtest_evidence
from steelcast_flows.report.html import render, save
from steelcast_flows.report.view import View
from steelcast_flows.report.wording import month_span, months_ahead


def render_backtest_report(
    backtest: Backtest, history: History, context: ReportContext = PLAIN
) -> str:
    view = View.of_backtest(
        Evaluation(backtest.table), history.prices(), context, history.base_factor
    )
    horizon = months_ahead(view.backtest["horizon"].max())
    origins = month_span(view.backtest["origin"])
    return render(
        "backtest.html",
        title=view.title,
        subtitle=view.subtitle(f"Backtest from {origins}, up to {horizon} ahead"),
        label=context.label,
        verdict=view.skill.sentence,
        evidence=backtest_evidence(view),
        others=knowledge.scores(view),
        caution=view.caution,
        weights=weights_over_time(backtest.weights),
        notes=view.notes(backtest.notices),
    )


def write_backtest_report(
    path: Path | str, backtest: Backtest, history: History, context: ReportContext = PLAIN
) -> None:
    save(path, render_backtest_report(backtest, history, context))
