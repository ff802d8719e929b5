from datetime import datetime
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from steelcast_flows.report.context import SeriesNote
from steelcast_flows.report.workbook import render_workbook
from steelcast_schemas.notices import Notice
from tests.support.outlooks import HOSTILE, simulated_outlook
from tests.support.pages import workspace_context


def workbook(**changes):
    outlook = simulated_outlook()
    return BytesIO(render_workbook(outlook, workspace_context(outlook, **changes)))


def cells_of(book):
    return [cell for sheet in load_workbook(book) for row in sheet.rows for cell in row]


def test_scripts_find_the_forecast_table_and_people_the_chart():
    book, forecast = workbook(), simulated_outlook().forecast
    first = pd.read_excel(book, engine="openpyxl")
    assert list(first.columns) == list(forecast.columns)
    np.testing.assert_allclose(first["hi80"], forecast["hi80"])

    opened = load_workbook(book).active
    assert "Simulated" in opened["H1"].value
    assert "warnings or alerts (1)" in opened["H2"].value
    assert "The price is forecast" in opened["H4"].value
    assert (opened["A2"].value, opened["A13"].value) == (datetime(2024, 6, 1), datetime(2025, 5, 1))
    assert opened["B13"].value == pytest.approx(forecast["forecast"].iloc[-1])
    assert b"'Chart data'!$C$2:$C$37" in ZipFile(book).read("xl/charts/chart1.xml")


def test_the_opening_sheet_warns_before_it_forecasts():
    doubt = Notice("slip", "May looks like a typo.", "serious")
    opened = load_workbook(workbook(notices=["Ordinary.", doubt], alerts=[])).active
    assert opened["H2"].value == "Warning: May looks like a typo."
    assert "The price is forecast" in opened["H4"].value


def test_the_users_words_are_never_a_formula():
    book = workbook(
        series=[SeriesNote("steel", title=HOSTILE)],
        label="{=1+1}",
        alerts=[HOSTILE],
        notices=[HOSTILE],
    )
    cells = cells_of(book)
    assert not [cell for cell in cells if cell.data_type == "f"]
    assert {HOSTILE, "{=1+1}"} <= {cell.value for cell in cells}


def test_an_indexed_workbook_holds_no_price():
    latest = simulated_outlook().prices.iloc[-1]

    def shows_it(indexed):
        book = ZipFile(workbook(indexed=indexed, alerts=[f"It came in at {latest}."]))
        return any(str(latest)[:6].encode() in book.read(part) for part in book.namelist())

    assert shows_it(indexed=False)
    assert not shows_it(indexed=True)
