"""The pages in headless Chromium."""

import shutil
from contextlib import contextmanager
from html import escape

import pandas as pd
import pytest
from openpyxl import load_workbook
from playwright.sync_api import sync_playwright

from steelcast_flows.report.overview import render_overview, summarize_table
from steelcast_flows.report.page import render_report
from tests.support.outlooks import HOSTILE, market, simulated_outlook
from tests.support.pages import workspace_context

pytestmark = pytest.mark.slow

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
# A4 inside its margins.
PAPER = {"width": 680, "height": 1010}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def opened(browser, path, viewport=DESKTOP):
    """The page, which must load nothing, say nothing and not be wider than the screen."""
    page, heard = browser.new_page(viewport=viewport, offline=True), []
    page.on("request", lambda request: heard.append(request.url))
    page.on("console", lambda message: heard.append(message.text))
    page.on("pageerror", lambda error: heard.append(error.message))
    page.on("dialog", lambda dialog: (heard.append(dialog.message), dialog.dismiss()))
    page.goto(path.as_uri())
    yield page
    assert heard == [path.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
    assert page.locator("script").count() == 0
    page.close()


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path, outlook = tmp_path_factory.mktemp("pages") / "report.html", simulated_outlook()
    path.write_text(render_report(outlook, workspace_context(outlook)), encoding="utf-8")
    return path


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_answers_come_first_and_every_chart_is_legible(browser, report, viewport):
    last = simulated_outlook().forecast.query("model == 'combined'").iloc[-1]
    with opened(browser, report, viewport) as page:
        answers = page.locator(".answers")
        assert f"{last['forecast']:,.0f} in May 2025" in page.locator(".lead").inner_text()
        assert f"{last['lo80']:,.0f} to {last['hi80']:,.0f}" in answers.inner_text()
        box = answers.bounding_box()
        assert box["y"] + box["height"] < viewport["height"]

        charts = page.locator("figure svg:visible")
        assert charts.count() == page.locator("figure").count() == 6
        assert "Previous forecast" in charts.first.text_content()
        sizes = charts.locator("text").evaluate_all(
            "all => all.map(t => parseFloat(getComputedStyle(t).fontSize)"
            " * Math.hypot(t.getScreenCTM().a, t.getScreenCTM().b))"
        )
        assert min(sizes) >= 10

        hidden = page.locator(".scroll").evaluate_all(
            "all => all.map(table => table.scrollWidth - table.clientWidth)"
        )
        assert not any(hidden[:-1]), "only the matrix of tests may need scrolling"


def test_nothing_is_cut_off_in_print(browser, report):
    with opened(browser, report, PAPER) as page:
        page.emulate_media(media="print")
        rights = page.locator("table, svg:visible").evaluate_all(
            "all => all.map(each => each.getBoundingClientRect().right)"
        )
        assert max(rights) <= PAPER["width"] + 1


def test_it_shows_in_a_sandboxed_frame_as_in_mlflows_artifact_view(browser, report, tmp_path):
    source = escape(report.read_text(encoding="utf-8"))
    host = tmp_path / "host.html"
    host.write_text(f'<meta charset="utf-8"><iframe sandbox srcdoc="{source}">', encoding="utf-8")
    with opened(browser, host) as page:
        assert page.frame_locator("iframe").locator("figure svg:visible").count() == 6


def test_the_overview_leads_to_a_report_on_a_phone(browser, report):
    outlook = simulated_outlook()
    tables = (outlook.forecast, outlook.prices, outlook.skill.label)
    row = summarize_table(*tables, workspace_context(outlook), report.name)
    overview = report.with_name("index.html")
    overview.write_text(render_overview([row, row]), encoding="utf-8")
    with opened(browser, overview, PHONE) as page:
        links = page.locator("a").evaluate_all("all => all.map(link => link.href)")
        assert links == [report.as_uri()] * 2


def test_a_hostile_name_stays_text_in_pages_workbook_and_csv(browser, cli, tmp_path):
    driver, unit = "<img src=x onerror=alert(2)> $a_$", "</text></svg><script>$\\frac{$"
    market(60).rename(columns={"steel": HOSTILE, "scrap": driver}).to_csv(tmp_path / "prices.csv")
    series = ("prices.csv", "--target", HOSTILE, "--drivers", driver, "--unit", unit)
    cli("forecast", *series, "--report", "forecast.html", "--out", "out.xlsx", cwd=tmp_path)
    cli("backtest", *series, "--report", "backtest.html", "--out", "out.csv", cwd=tmp_path)

    for name in ("forecast.html", "backtest.html"):
        with opened(browser, tmp_path / name, PHONE) as page:
            assert page.locator("h1").inner_text().startswith(HOSTILE)
            assert unit in page.locator("figure svg:visible").first.text_content()
            assert page.locator("img").count() == 0
    cells = [
        cell for sheet in load_workbook(tmp_path / "out.xlsx") for r in sheet.rows for cell in r
    ]
    assert {cell.data_type for cell in cells if HOSTILE in str(cell.value)} == {"s"}
    assert set(pd.read_csv(tmp_path / "out.csv")["target"]) == {f"'{HOSTILE}"}
