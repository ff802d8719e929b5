"""Reading a rendered page, and a context with everything that a workspace would give."""

from dataclasses import replace
from datetime import date

import pandas as pd
from lxml import html

from steelcast.decisions.money import in_money
from steelcast_flows.report.context import ReportContext, SeriesNote


def text_of(page):
    return " ".join(" ".join(html.fromstring(page).body.itertext()).split())


def table_of(page, caption):
    """The cells of the table with this caption, as text."""
    (table,) = html.fromstring(page).xpath("//div[h3=$caption]//table", caption=caption)
    heading, *rows = ([cell.text_content() for cell in row] for row in table.iter("tr"))
    return pd.DataFrame(rows, columns=heading).set_index(heading[0])


def as_number(cell):
    return float(cell.replace("−", "-").replace(",", "").removesuffix("%"))


def workspace_context(outlook, **changes):
    """The last four forecasts were issued, 2% above what the backtest now makes of them."""
    table = outlook.backtest.table
    issued = table[table["origin"].between(outlook.origin - 4, outlook.origin - 1)]
    issued = in_money(issued, 1.02).assign(actual=issued["actual"])
    context = ReportContext(
        label="Simulated data: not real prices",
        unit="USD/t",
        as_of=date(2024, 6, 20),
        previous=issued[issued["origin"] == outlook.origin - 1],
        live=issued,
        series=[SeriesNote(outlook.target, "Simulated", outlook.origin, date(2024, 6, 13))],
        alerts=["scrap is two months late."],
    )
    return replace(context, **changes)
