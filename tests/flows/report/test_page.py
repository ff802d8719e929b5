import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lxml import html

import steelcast
from steelcast.api import history_of
from steelcast.decisions.money import Money, in_money
from steelcast.evaluation.skill import Skill, versus
from steelcast.evaluation.summary import Evaluation
from steelcast.labels import Labels
from steelcast_flows import plot
from steelcast_flows.report import headline
from steelcast_flows.report.backtest_page import render_backtest_report
from steelcast_flows.report.context import PLAIN, ReportContext, SeriesNote
from steelcast_flows.report.overview import render_overview, summarize_table
from steelcast_flows.report.page import render_report
from steelcast_flows.report.view import View
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice
from tests.support.outlooks import HOSTILE, ORIGIN, market, outlook_of, simulated_outlook
from tests.support.pages import as_number, table_of, text_of, workspace_context


def slip(price):
    return Notice("slip", "{price:g} is implausible.", "serious", price=price)


@pytest.fixture(scope="module")
def outlook():
    return simulated_outlook()


@pytest.fixture(scope="module")
def page(outlook):
    return render_report(outlook, workspace_context(outlook))


def test_the_monthly_table_is_the_published_forecast(outlook, page):
    published = outlook.forecast.query("model == 'combined'")
    shown = table_of(page, "By month")
    assert list(shown.index) == list(published["month"].dt.strftime("%b %Y"))
    np.testing.assert_allclose(shown["Forecast"].map(as_number), published["forecast"], atol=0.5)
    last = published.iloc[-1]
    assert shown["Wide (95%)"].iloc[-1] == f"{last['lo95']:,.0f} to {last['hi95']:,.0f}"
    assert len(page.encode()) < 2_000_000


@pytest.mark.parametrize("caption", ["By driver", "By model"])
def test_the_parts_shown_add_up_to_the_change_shown(page, caption):
    parts = table_of(page, caption).map(as_number)
    np.testing.assert_allclose(parts.iloc[:-1].sum(), parts.loc["Forecast change"], atol=1.01)
    assert abs(parts["In 12 months"].iloc[-1]) > 2


def test_the_live_record_and_the_last_forecast_are_those_issued(outlook, page):
    live = table_of(page, "Issued forecasts, by horizon")
    assert list(live["Forecasts"]) == ["4", "3", "2", "1"]
    assert int(table_of(page, "The published forecast, by horizon")["Forecasts"].iloc[0]) > 60
    issued = workspace_context(outlook).previous.query("model == 'combined'")["forecast"]
    text = text_of(page)
    assert f"The forecast for Apr 2025 went from {issued.iloc[-1]:,.0f} to" in text
    assert "come from the backtest" not in text
    for words in ("flatters", "1 open alert", "scrap is two months late", "13 Jun 2024", "of 11"):
        assert words in text


def test_the_matrix_agrees_with_the_tests_logged_elsewhere(outlook, page):
    matrix = table_of(page, "Diebold-Mariano (DM) and Harvey-Leybourne-Newbold (HLN) tests")
    tests = versus(outlook.backtest.table)
    shown = matrix.iloc[0, 1:].str.rstrip("*").map(as_number)
    np.testing.assert_allclose(shown, tests["hln"], atol=0.051)
    np.testing.assert_allclose(matrix.iloc[1:, 0].map(as_number), -tests["dm"], atol=0.051)


@pytest.mark.parametrize(
    ("verdict", "origins", "ratio", "words"),
    [
        ("better", 30, 0.8, "20% less error"),
        ("no clear difference", 30, 0.9, "10% less error, unproven"),
        ("worse", 30, 1.1, "No better"),
        ("too early", 5, 0.5, "Too early to tell"),
    ],
)
def test_no_more_skill_is_claimed_than_was_shown(verdict, origins, ratio, words):
    assert Skill("no_change", ratio, 0.5, origins, verdict, "").label == words


@pytest.mark.parametrize(
    ("ratio", "words", "hedged"),
    [(1.03, "rise 3.0%", True), (0.5, "fall 50.0%", False), (1.004, "little changed", False)],
)
def test_the_direction_is_hedged_when_the_range_allows_the_opposite(outlook, ratio, words, hedged):
    view = View.of_outlook(outlook, PLAIN)
    moved = in_money(outlook.forecast, ratio * view.latest / view.forecast["forecast"].iloc[-1])
    sentence = headline.direction(View.of(moved, outlook.prices, PLAIN))
    assert words in sentence
    assert ("also within the likely range" in sentence) == hedged


@pytest.mark.parametrize(
    ("third_month", "words"), [(90, "dips to 90.0 in Aug 2024"), (110, "peaks at 110.0"), (98, "")]
)
def test_a_turn_that_the_ends_would_hide_is_told(outlook, third_month, words):
    table = outlook.forecast
    table = table.assign(forecast=np.where(table["horizon"] == 3, third_month, 104.0))
    sentence = headline.direction(View.of(table, 0 * outlook.prices + 100, PLAIN))
    assert words in sentence
    assert ("On the way" in sentence) == bool(words)


def test_forecasts_from_before_a_rebasing_are_shown_on_todays_base(outlook):
    table = outlook.backtest.table
    old_base = in_money(table, pd.Series(3.0, table.index).where(table["origin"] < ORIGIN - 20, 1))
    factors = {origin: 1 / 3 if origin < ORIGIN - 20 else 1 for origin in table["origin"]}
    view = View.of_backtest(Evaluation(old_base), outlook.prices, PLAIN, factors.get)
    shown = view.backtest
    np.testing.assert_allclose(
        view.by_model["rmse"].sort_index(), outlook.evaluation.by_model["rmse"]
    )
    np.testing.assert_allclose(shown["forecast"], table["forecast"])


def test_an_indexed_page_is_the_same_whatever_the_prices_were():
    def indexed(factor):
        scaled = outlook_of(factor * market(50), members=["no_change", "random_walk_drift"])
        scaled = replace(
            scaled, notices=(slip(factor * 612.5), Notice.of(f"It was {factor * 612.5:,}."))
        )
        context = workspace_context(
            scaled,
            indexed=True,
            unit=f"USD/t, {factor}",
            alerts=[f"steel came in at {factor * 640:g}, 12% above its range."],
            series=[SeriesNote("steel", note=f"was {factor * 9}")],
        )
        return render_report(scaled, context)

    page = indexed(1)
    assert page == indexed(64)
    assert "from 100.0 in May 2024" in text_of(page)


def test_an_indexed_page_cannot_be_in_own_money():
    with pytest.raises(SteelcastError, match="nothing to convert"):
        ReportContext(indexed=True, money=Money(rate=40))


def test_series_are_called_by_their_titles(outlook):
    notes = [SeriesNote(name, "FRED", title=f"The {name} price") for name in ("steel", "scrap")]
    page = render_report(outlook, ReportContext(series=notes))
    assert html.fromstring(page).findtext(".//h1") == "The steel price"
    assert {"The scrap price", "iron_ore"} < set(table_of(page, "By driver").index)
    assert "scrap The scrap price (FRED)" in text_of(page)


def test_a_files_series_say_where_each_ends():
    table = market(30)
    table.loc[ORIGIN, "scrap"] = np.nan
    notes = ReportContext.of(Labels(), history_of(table, "steel", ["scrap"])).series
    assert [note.last_month for note in notes] == [ORIGIN, ORIGIN - 1]


def test_serious_notices_open_the_page_and_routine_ones_end_it(outlook):
    routine = [Notice("filled", "{month} was filled.", "routine", month=m) for m in ("May", "June")]
    notices = (*routine, Notice("left_out", "{member} sat out.", member="ann"), slip(8000.0))
    pages = (
        render_report(replace(outlook, notices=notices)),
        render_backtest_report(replace(outlook.backtest, notices=notices), outlook.history),
    )
    for page in pages:
        first, *_, notes, last = html.fromstring(page).find(".//main")
        assert first.text_content().strip() == "Warning: 8000 is implausible."
        assert notes.xpath("li/text()") == ["8000 is implausible.", "Neural network sat out."]
        assert last.text == "Routine: May was filled. June was filled."


def test_own_money_restates_the_page_and_says_what_it_assumes(outlook):
    text = text_of(render_report(outlook, ReportContext(unit="index", money=Money(50, 40, "TL/t"))))
    assert "from 2,000 TL/t in May 2024" in text
    assert "exchange rate risk" in text
    assert "come from the backtest" in text
    assert "live record" not in text
    assert "actual" not in text.lower()
    assert "at their rescaled price" in text


@pytest.mark.parametrize(
    ("own", "typed"), [("1982 = 100", "EUR/t"), ("index", "EUR"), ("USD/t", "€/t"), ("€/t", "€/kg")]
)
def test_a_unit_alone_cannot_rename_another(outlook, own, typed):
    with pytest.raises(SteelcastError, match="only rename"):
        render_report(outlook, ReportContext(unit=own, money=Money(unit=typed)))


@pytest.mark.parametrize(("own", "typed"), [("", "EUR/t"), ("EUR", "€/t"), ("TL/ton", "TRY/t")])
def test_a_unit_may_be_named_or_spelt_another_way(own, typed):
    assert Labels(unit=own).unit_in(Money(unit=typed)) == typed


def test_a_flat_price_gets_a_readable_axis():
    flat = outlook_of(market(30) * 0 + 720, drivers=(), members=["no_change"])
    low, high = plot(flat).axes[0].get_ylim()
    assert low < 710 < 730 < high


@pytest.mark.parametrize(
    ("prices", "settings"),
    [
        (market(24)["steel"], {}),
        (market(25)["steel"], {"horizon": 1, "members": ["no_change"]}),
        (market(40)["steel"] * 0 + 500, {"horizon": 24}),
        (market(60)["steel"] - market(60)["steel"].iloc[-1], {"transform": "none"}),
    ],
    ids=["shortest", "one month and member", "constant", "ending at zero"],
)
def test_an_awkward_history_gives_a_page_without_holes(prices, settings):
    outlook = outlook_of(prices.to_frame(), drivers=(), **settings)
    text = text_of(render_report(outlook, ReportContext(live=pd.DataFrame(), alerts=[])))
    assert not re.search(r"\b(nan|inf|NaT)\b", text)
    assert "no live record" in text
    assert "_" not in text
    assert ("Too early to tell" in text) == (len(prices) < 60)


def test_a_backtest_page_covers_only_its_origins(outlook):
    table = outlook.backtest.table
    chosen = replace(outlook.backtest, table=table[table["origin"].dt.year == 2021])
    page = render_backtest_report(chosen, outlook.history)
    assert "Jan 2021 to Dec 2021" in text_of(page)
    assert "too early to tell" in text_of(page)
    assert set(table_of(page, "The published forecast, by horizon")["Forecasts"]) == {"12"}


def test_the_overview_links_each_target_and_names_each_failure(outlook):
    context = workspace_context(outlook, series=[SeriesNote("steel", title=HOSTILE)], indexed=True)
    late = Notice("late", "scrap is two months late.")
    context = replace(context, alerts=[late], notices=[slip(900.0)])
    tables = (outlook.forecast, outlook.prices, outlook.skill.label)
    row = summarize_table(*tables, context, "a #1/2024-05/report.html")
    page = render_overview([row], {"pipe": slip(812.0)}, ReportContext(indexed=True))
    assert html.fromstring(page).xpath("//a/@href") == ["./a%20%231/2024-05/report.html"]
    assert "<script" not in page
    assert f"Warning, {HOSTILE}: … is implausible." in text_of(page)
    for words in (HOSTILE, "100.0", "pipe: … is implausible", "Simulated", "two months late"):
        assert words in text_of(page)


def test_the_page_says_what_a_short_price_follows():
    table = market(200)
    table["steel"] = table["scrap"].shift(1).tail(14)
    page = render_report(steelcast.fit(table, "steel", ["scrap"], members="borrowed"))
    assert "steel follows scrap about a month later." in page
    assert "borrows the forecast of scrap" in page
