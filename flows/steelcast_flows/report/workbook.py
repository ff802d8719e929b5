"""The forecast as a formatted workbook with a chart."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.chart import Chart
from xlsxwriter.worksheet import Worksheet

from steelcast.decisions.averages import calendar_averages
from steelcast.decisions.money import Money, in_money
from steelcast.evaluation.beside import beside_published, in_words
from steelcast.outlook import Outlook
from steelcast_flows.export.workbook import PROSE_WIDTH, WRAPPED, add_lines, add_table, new_workbook
from steelcast_flows.report import headline, knowledge
from steelcast_flows.report.context import ReportContext, context_for
from steelcast_flows.report.exchange import rate_figures
from steelcast_flows.report.view import View
from steelcast_flows.report.wording import model_name
from steelcast_schemas.digest import Digest
from steelcast_schemas.knowledge import ASSUMED, BLENDED

_HISTORY_MONTHS = 24
_PRICES = {
    "forecast": "Forecast",
    "lo80": "80% low",
    "hi80": "80% high",
    "lo95": "95% low",
    "hi95": "95% high",
}
_AVERAGES = {"period": "Period", "months_known": "Months known", **_PRICES}
_SCORES = {
    "model": "Model",
    "n": "Months scored",
    "mape": "Average error, %",
    "rmse": "RMSE",
    "coverage80": "In 80% range, %",
    "coverage95": "In 95% range, %",
}
_GRID = {"visible": True, "line": {"color": "#e4e8ec"}}
_LIKELY = {"color": "#0b5c9c", "width": 1.25, "dash_type": "dash"}
_WIDE = {"color": "#5b6775", "width": 1, "dash_type": "round_dot"}
_PAST = {"color": "#1c2733", "width": 2}
_OWN = {"color": "#7b3294", "width": 2, "dash_type": "dash_dot"}
_LINES = {
    **dict.fromkeys(map(model_name, (ASSUMED, BLENDED)), _OWN),
    "Forecast": {"color": "#0b5c9c", "width": 2.75},
    **dict.fromkeys(("80% low", "80% high"), _LIKELY),
    **dict.fromkeys(("95% low", "95% high"), _WIDE),
}
# The chart and the words above it span this many columns of the default 64 pixels.
_CHART_COLUMNS = 11
_MOST_WARNINGS = 3
_WARNING = {**WRAPPED, "bold": True, "font_color": "#8a1c0c", "bg_color": "#fdecea"}


def write_workbook(
    path: Path | str,
    outlook: Outlook,
    context: ReportContext | None = None,
    *,
    money: Money | None = None,
    indexed: bool = False,
) -> None:
    """Write the workbook, perhaps in your own `money`, or `indexed` so that it shows no price.

    The long forecast table comes first, for scripts; the book opens at the chart, for people.
    """
    context = context_for(outlook, context, money, indexed)
    view = View.of_outlook(outlook, context)
    notices = view.notes(outlook.notices)
    averages = in_money(calendar_averages(outlook), view.factor)
    scores = view.by_model.assign(model=lambda rows: rows["model"].map(model_name))
    with new_workbook(Path(path)) as book:
        add_table(book, "forecast", view.every_model)
        front = add_table(book, "Outlook", _headed(view.forecast, _PRICES).rename_axis("Month"))
        if len(yours := knowledge.figures(view)):
            add_table(book, "What you know", yours)
        if (others := knowledge.scores(view)) is not None:
            add_table(book, "Other forecasters", others)
        add_table(book, "Averages", _headed(averages, _AVERAGES))
        if (rate := rate_figures(outlook)) is not None:
            add_table(book, "Exchange rate", rate)
        add_table(book, "Backtest", _headed(scores, _SCORES))
        add_lines(book, "Notes", _notes(view, notices))
        _add_headline(book, front, view, notices, _chart(book, view))
        front.activate()
        for sheet in book.worksheets():
            sheet.set_landscape()
            sheet.fit_to_pages(1, 0)
            if context.label:
                # In a page header, a single ampersand would begin a command.
                sheet.set_header("&C" + context.label[:100].replace("&", "&&"))


def render_workbook(outlook: Outlook, context: ReportContext | None = None) -> bytes:
    with TemporaryDirectory() as folder:
        write_workbook(path := Path(folder, "forecast.xlsx"), outlook, context)
        return path.read_bytes()


def _headed(table: pd.DataFrame, headings: dict[str, str]) -> pd.DataFrame:
    return table[list(headings)].rename(columns=headings)


def _chart(book: Workbook, view: View) -> Chart:
    """The fan, and a sheet with its figures. Every line leaves from the last known price."""
    history = view.prices.tail(_HISTORY_MONTHS).to_frame(view.past)
    table = pd.concat([history, _headed(view.forecast, _PRICES)])
    if len(used := view.in_use):
        table[model_name(used["model"].iloc[0])] = used["forecast"]
    table.iloc[len(history) - 1] = view.latest
    sheet = add_table(book, "Chart data", table.rename_axis("Month"))

    chart = book.add_chart({"type": "line"})
    for column, heading in enumerate(table.columns, start=1):
        chart.add_series(
            {
                "name": heading,
                "categories": [sheet.name, 1, 0, len(table), 0],
                "values": [sheet.name, 1, column, len(table), column],
                "line": _LINES.get(str(heading), _PAST),
            }
        )
    half_yearly = {"date_axis": True, "major_unit": 6, "major_unit_type": "months"}
    chart.set_x_axis({**half_yearly, "num_format": "mmm yyyy", "label_position": "low"})
    chart.set_y_axis({"num_format": "General", "major_gridlines": _GRID, "line": {"none": True}})
    chart.set_legend({"position": "bottom"})
    chart.set_chartarea({"border": {"none": True}})
    chart.set_size({"width": 64 * _CHART_COLUMNS, "height": 380})
    return chart


def _add_headline(
    book: Workbook, sheet: Worksheet, view: View, notices: Digest, chart: Chart
) -> None:
    # The user's words go in cells: a chart would read a title such as "=A!B1" as a formula.
    left = len(_PRICES) + 2
    heading = " · ".join(filter(None, (view.title, view.unit, view.context.label)))
    sheet.write_string(0, left, heading, book.add_format({"bold": True}))
    warnings = [f"Warning: {notice}" for notice in notices.serious[:_MOST_WARNINGS]]
    if more := len(notices.serious[_MOST_WARNINGS:]) + len(view.alerts):
        warnings.append(f"Read with care: the Notes sheet has more warnings or alerts ({more}).")
    row, right = 1, left + _CHART_COLUMNS - 1
    words = f"{headline.direction(view)} {view.skill.sentence}"
    for text, style in (*((warning, _WARNING) for warning in warnings), (words, WRAPPED)):
        last = row + 1 + len(text) // PROSE_WIDTH
        sheet.merge_range(row, left, last, right, text, book.add_format(style))
        row = last + 1
    sheet.insert_chart(row, left, chart)
    sheet.hide_gridlines(2)


def _notes(view: View, notices: Digest) -> list[str]:
    notes = [
        view.context.label,
        *(f"Warning: {notice}" for notice in notices.serious),
        headline.direction(view),
        *(f"{each.question}: {each.short}. {each.detail}" for each in headline.answers(view)),
        "Averages come from simulated monthly paths. Months already known count at their price.",
        view.caution,
        *in_words(beside_published(view.live)),
        *(f"Open alert: {alert}" for alert in view.alerts),
        *notices.notable,
        *notices.routine,
    ]
    return list(filter(None, notes))
