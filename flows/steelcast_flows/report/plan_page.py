"""The purchasing plan as a page and as a workbook, for the finance director."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter
from xlsxwriter import Workbook
from xlsxwriter.chart import Chart as SheetChart

from steelcast.decisions.plan.result import WHOLE, PlanResult
from steelcast_flows.export.workbook import PROSE_WIDTH, WRAPPED, add_lines, add_table, new_workbook
from steelcast_flows.report.context import PLAIN, ReportContext
from steelcast_flows.report.drawing import COLOURS, Chart, at, chart, month_axis
from steelcast_flows.report.html import render, save
from steelcast_flows.report.plan_tracking import Tracking
from steelcast_flows.report.plan_view import OFFERS, PlanView
from steelcast_flows.report.wording import decimals_for, number

TITLE = "Purchasing plan"
_BLUE, _ORANGE = COLOURS[:2]
_BANDS = (("95", "#dfebf5", "Wide range (95%)"), ("80", "#b3d0e8", "Likely range (80%)"))
_STRONG: dict[str, Any] = {"color": _BLUE, "weight": "bold"}
_HEADINGS = {
    "line": "Line",
    "tonnes": "Tonnes",
    "cost": "Cost",
    "lo80": "80% low",
    "hi80": "80% high",
    "lo95": "95% low",
    "hi95": "95% high",
}
_CHOICES = {
    "line": "Line",
    "alternative": "Alternative",
    "saving": "Expected saving",
    "regret": "Chance of regret",
    "bad_case": "Bad case (1 in 10)",
    "good_case": "Good case (1 in 10)",
    "break_even": "Break-even price",
    "enough": "Budget then enough",
    "verdict": "Verdict",
}
_LIKELY = {"color": _BLUE, "width": 1.25, "dash_type": "dash"}
_SHEET_LINES = {
    "Cost": {"color": _BLUE, "width": 2.75},
    "80% low": _LIKELY,
    "80% high": _LIKELY,
    "Budget": {"color": _ORANGE, "width": 1.75, "dash_type": "long_dash"},
}


def write_plan(
    path: Path | str,
    result: PlanResult,
    context: ReportContext = PLAIN,
    tracking: Tracking | None = None,
) -> None:
    """Write the page, or the workbook if `path` ends in .xlsx."""
    if Path(path).suffix.lower() == ".xlsx":
        _write_workbook(
            Path(path), _view(result, context), tracking and tracking.for_readers(context)
        )
    else:
        save(path, render_plan(result, context, tracking))


def render_plan(
    result: PlanResult, context: ReportContext = PLAIN, tracking: Tracking | None = None
) -> str:
    view = _view(result, context)
    return render(
        "plan.html",
        title=TITLE,
        subtitle=view.subtitle,
        label=view.context.label,
        notes=view.notes,
        view=view,
        cumulative=_cumulative(view),
        offers=OFFERS,
        tracking=tracking and tracking.for_readers(context),
    )


def _view(result: PlanResult, context: ReportContext) -> PlanView:
    indexed = context.indexed or result.hide_prices
    return PlanView(result, replace(context, label=context.label or result.label, indexed=indexed))


def _cumulative(view: PlanView) -> Chart:
    costs = view.cumulative
    months = at([costs.index[0] - 1, *costs.index])
    top = max(costs["hi95"].max(), view.budget or 0)
    size, words = (1e6, "Cost so far, million") if top >= 2e6 else (1, "Cost so far")

    def draw(axes: Axes) -> None:
        line = (months, [0, *costs["cost"]], "o-")
        axes.plot(*line, markersize=3, color=_BLUE, zorder=4, label="Expected")
        end = (months[-1], costs["cost"].iloc[-1])
        shown = number(end[1] / size, decimals_for(end[1] / size))
        axes.annotate(shown, end, (6, 0), textcoords="offset points", va="center", **_STRONG)
        if view.budget:
            axes.axhline(view.budget, color=_ORANGE, linestyle="--", zorder=3, label="Budget")
        for level, colour, label in () if view.result.certain else _BANDS:
            low, high = ([0, *costs[side + level]] for side in ("lo", "hi"))
            axes.fill_between(months, low, high, color=colour, lw=0, label=label)
        axes.set_ylim(bottom=0)
        axes.set_ylabel(f"{words} {view.unit}")
        axes.yaxis.set_major_formatter(FuncFormatter(lambda cost, _: f"{cost / size:,.10g}"))
        month_axis(axes)

    return chart(draw, "The cost so far and its ranges, against the budget", 3.3, wide=True)


def _write_workbook(path: Path, view: PlanView, tracking: Tracking | None) -> None:
    """The long table comes first, for scripts; the book opens at the answer, for people."""
    label, notes = view.context.label, view.notes
    answer = [
        " · ".join(filter(None, (TITLE, view.subtitle, label))),
        *(f"Warning: {notice}" for notice in notes.serious),
        view.lead,
        *view.departures,
        *(f"{each.question}: {each.short}. {each.detail}" for each in view.answers),
        *(tracking.sentences if tracking else ()),
        *view.advice,
        *[OFFERS] * bool(view.advice),
    ]
    lines = view.table.loc[view.table["period"] == WHOLE, list(_HEADINGS)]
    tables = {
        "Lines": lines.rename(columns=_HEADINGS),
        "Risks": view.result.risks.rename(columns=str.capitalize),
        **({"Choices": view.choices.rename(columns=_CHOICES)} if view.advice else {}),
        **(tracking.sheets() if tracking else {}),
    }
    with new_workbook(path) as book:
        add_table(book, "plan", view.table.assign(currency=view.unit))
        front = add_lines(book, "Answer", answer)
        for name, table in tables.items():
            add_table(book, name, table)
        terms = add_table(book, "Assumptions", view.assumptions())
        terms.set_column(2, 4, PROSE_WIDTH * 0.8, book.add_format(WRAPPED))
        add_lines(book, "Notes", [*view.further_assumptions(), *notes.notable, *notes.routine])
        front.insert_chart(len(answer) + 1, 0, _sheet_chart(book, view))
        front.hide_gridlines(2)
        front.activate()
        for sheet in book.worksheets():
            sheet.set_landscape()
            sheet.fit_to_pages(1, 0)
            if label:
                # In a page header, a single ampersand would begin a command.
                sheet.set_header("&C" + label[:100].replace("&", "&&"))


def _sheet_chart(book: Workbook, view: PlanView) -> SheetChart:
    table = view.cumulative.rename(columns=_HEADINGS).rename_axis("Month")
    table = table.assign(Budget=view.budget) if view.budget else table
    sheet = add_table(book, "Cost so far", table)
    picture = book.add_chart({"type": "line"})
    for column, heading in enumerate(table.columns, start=1):
        if heading in _SHEET_LINES:
            picture.add_series(
                {
                    "name": heading,
                    "categories": [sheet.name, 1, 0, len(table), 0],
                    "values": [sheet.name, 1, column, len(table), column],
                    "line": _SHEET_LINES[heading],
                }
            )
    picture.set_title({"name": "Cost so far", "name_font": {"size": 11}})
    picture.set_x_axis({"date_axis": True, "num_format": "mmm yyyy"})
    grid = {"visible": True, "line": {"color": "#e4e8ec"}}
    picture.set_y_axis({"num_format": "#,##0", "major_gridlines": grid, "line": {"none": True}})
    picture.set_legend({"position": "bottom"})
    picture.set_size({"width": 700, "height": 360})
    return picture
