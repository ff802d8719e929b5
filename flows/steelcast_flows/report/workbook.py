"""The forecast as a formatted workbook with a chart."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from steelcast.decisions.averages import calendar_averages
from steelcast.decisions.money import in_money
from steelcast.evaluation.accuracy import accuracy
from steelcast.outlook import Outlook
from steelcast_flows.export.workbook import add_table, new_workbook
from steelcast_flows.report import headline
from steelcast_flows.report.context import PLAIN, ReportContext
from steelcast_flows.report.view import View

_HISTORY_MONTHS = 24
_HEADINGS = {
    "forecast": "Forecast",
    "lo80": "80% low",
    "hi80": "80% high",
    "lo95": "95% low",
    "hi95": "95% high",
}
_GRID = {"visible": True, "line": {"color": "#e4e8ec"}}
_LIKELY = {"color": "#0b5c9c", "width": 1.25, "dash_type": "dash"}
_WIDE = {"color": "#5b6775", "width": 1, "dash_type": "round_dot"}
_LINES = {
    "Actual": {"color": "#1c2733", "width": 2},
    "Forecast": {"color": "#0b5c9c", "width": 2.75},
    **dict.fromkeys(("80% low", "80% high"), _LIKELY),
    **dict.fromkeys(("95% low", "95% high"), _WIDE),
}


def write_workbook(path: Path | str, outlook: Outlook, context: ReportContext = PLAIN) -> None:
    """The long forecast table comes first, for scripts; the book opens at the chart, for people."""
    view = View.of_outlook(outlook, context)
    averages = in_money(calendar_averages(outlook), view.factor)
    averages = averages.rename(columns={"period": "Period", "months_known": "Months known"})
    with new_workbook(Path(path)) as book:
        add_table(book, "forecast", view.backtest[view.backtest["origin"] == view.origin])
        _add_outlook(book, view).activate()
        add_table(book, "Averages", averages.rename(columns=_HEADINGS))
        add_table(book, "Accuracy", accuracy(view.backtest))
        notes = add_table(book, "Notes", pd.DataFrame({"Notes": _notes(view, outlook)}))
        notes.set_column(0, 0, 160)
        if context.label:
            for sheet in book.worksheets():
                # In a page header, a single ampersand would begin a command.
                sheet.set_header("&C" + context.label[:100].replace("&", "&&"))


def render_workbook(outlook: Outlook, context: ReportContext = PLAIN) -> bytes:
    with TemporaryDirectory() as folder:
        write_workbook(path := Path(folder, "forecast.xlsx"), outlook, context)
        return path.read_bytes()


def _add_outlook(book: Workbook, view: View) -> Worksheet:
    forecast = view.forecast[list(_HEADINGS)].rename(columns=_HEADINGS)
    table = pd.concat([view.prices.iloc[-_HISTORY_MONTHS:].to_frame("Actual"), forecast])
    sheet = add_table(book, "Outlook", table.rename_axis("Month"))

    chart = book.add_chart({"type": "line"})
    for column, heading in enumerate(table.columns, start=1):
        chart.add_series(
            {
                "name": heading,
                "categories": [sheet.name, 1, 0, len(table), 0],
                "values": [sheet.name, 1, column, len(table), column],
                "line": _LINES[heading],
            }
        )
    chart.set_x_axis({"date_axis": True, "num_format": "mmm yyyy", "label_position": "low"})
    chart.set_y_axis({"num_format": "General", "major_gridlines": _GRID})
    chart.set_legend({"position": "bottom"})
    chart.set_size({"width": 760, "height": 400})

    # The user's words go in cells: a chart would read a title such as "=A!B1" as a formula.
    beside = table.shape[1] + 2
    heading = " · ".join(filter(None, (view.title, view.unit, view.context.label)))
    sheet.write_string(0, beside, heading, book.add_format({"bold": True}))
    sheet.write_string(1, beside, headline.direction(view))
    sheet.write_string(2, beside, view.skill.sentence)
    sheet.insert_chart(4, beside, chart)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 1)
    return sheet


def _notes(view: View, outlook: Outlook) -> list[str]:
    context = view.context
    notes = [
        context.label,
        headline.direction(view),
        *(f"{each.question}: {each.short}. {each.detail}" for each in headline.answers(view)),
        "Averages come from joint monthly paths. Months already known count at their price.",
        "Accuracy is that of the backtest: RMSE in price units, the rest in percent.",
        view.caution,
        *(f"Open alert: {alert}" for alert in view.shareable(context.alerts or ())),
        *view.notes(outlook.notices),
    ]
    return list(filter(None, notes))
