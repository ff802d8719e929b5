"""A page and a workbook from the ledger alone, for a forecast that can no longer be refitted."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from steelcast_flows.export.workbook import add_table, new_workbook
from steelcast_flows.report import knowledge
from steelcast_flows.report.context import ReportContext
from steelcast_flows.report.html import render
from steelcast_flows.report.update import since_issue
from steelcast_flows.report.view import View
from steelcast_flows.report.wording import month_name, priced


def render_issued(
    forecast: pd.DataFrame, prices: pd.Series, skill: str, context: ReportContext
) -> dict[str, bytes]:
    """By file name. `skill` is what the backtest said when the forecast was issued."""
    view = View.of(forecast, prices, context)
    notes = context.digest(context.notices)
    latest = f"{priced(view.price(view.latest), view.unit)} in {month_name(view.origin)}"
    rows = view.forecast
    monthly = pd.DataFrame(
        {
            "Forecast": list(map(view.price, rows["forecast"])),
            "Likely (80%)": list(map(view.span, rows["lo80"], rows["hi80"])),
            "Wide (95%)": list(map(view.span, rows["lo95"], rows["hi95"])),
        },
        index=pd.Index(map(month_name, rows.index), name="Month"),
    )
    page = render(
        "issued.html",
        title=view.title,
        subtitle=view.subtitle(f"Price forecast from {month_name(view.origin)}"),
        label=context.label,
        update=since_issue(view),
        notes=notes,
        latest=latest,
        monthly=monthly,
        skill=skill,
        known=knowledge.shown(view, ()),
        alerts=None if context.alerts is None else view.alerts,
    )
    lines = [
        context.label,
        *(f"Warning: {notice}" for notice in notes.serious),
        f"{view.title}, as issued. The last known price was {latest}.",
        skill,
        *(f"Open alert: {alert}" for alert in view.alerts),
        *notes.notable,
        *notes.routine,
    ]
    with TemporaryDirectory() as folder:
        with new_workbook(path := Path(folder, "forecast.xlsx")) as book:
            add_table(book, "forecast", view.every_model)
            add_table(book, "Notes", pd.DataFrame({"Notes": list(filter(None, lines))})).activate()
        return {"report.html": page.encode(), "forecast.xlsx": path.read_bytes()}
