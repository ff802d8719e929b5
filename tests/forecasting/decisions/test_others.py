from functools import cache

import numpy as np
import pandas as pd
import pytest

import steelcast
from steelcast import SteelcastError
from steelcast.reading.other_forecasts import read_other_forecasts
from steelcast_flows.files.text import text_sheet
from steelcast_schemas.reading import ReadOptions
from tests.support.outlooks import ORIGIN

FUTURE = steelcast.simulated_market(ORIGIN + 3, 57)[["steel"]]
PRICES = FUTURE.loc[:ORIGIN]
QUICK = {"members": ["no_change"], "horizon": 3, "window": 12}


def oracle(origins=PRICES.index[-28:], factor=1.0, name="Oracle"):
    rows = [
        (name, str(origin), str(origin + h), factor * FUTURE["steel"][origin + h])
        for origin in origins
        for h in (1, 2, 3)
    ]
    return pd.DataFrame(rows, columns=["forecaster", "origin", "month", "forecast"])


def backtest(prices=PRICES, **keywords):
    return steelcast.backtest(prices, "steel", **QUICK, **keywords)


@cache
def blended():
    return backtest(others=oracle(), blend=True)


def of(table, model):
    return table[table["model"] == model].set_index(["origin", "month"])["forecast"]


def read(text, unit=""):
    sheets = [text_sheet(text.encode(), ReadOptions())]
    return {
        (one.name, str(one.made or pd.Period(ordinal=one.origin, freq="M"))): {
            str(pd.Period(ordinal=month, freq="M")): price for month, price in one.prices.items()
        }
        for one in read_other_forecasts(sheets, ReadOptions(), "file", ["steel"], unit)
    }


@pytest.mark.parametrize(
    ("text", "name", "when"),
    [
        ("origin,month,forecast\n2024-01,2024-02,700\n2024-01,2024-03,710.5", "file", "2024-01"),
        (
            "Month,Origin,Acme\n2024-02-01,2024-01-01,700\n2024-03-01,2024-01-01,710.5",
            "Acme",
            "2024-01",
        ),
        (
            "Our view\n\nSource;Date;Feb 2024;Mar 2024\nAcme;25.01.2024;700;710,5",
            "Acme",
            "2024-01-25",
        ),
        ("origin,h1,M+2\nJan 2024,700,710.5\nSource: Acme,,", "file", "2024-01"),
        ("origin,1,2\n2024-01,700,710.5", "file", "2024-01"),
        ("made,horizon,price,who\n2024-01-01,1,700,Jo\n,2,710.5,", "Jo", "2024-01-01"),
        ("month,2024-01\n2024-02,700\n2024-03,710.5", "file", "2024-01"),
        (",2024-02,2024-03\n2024-01,700,710.5", "file", "2024-01"),
        (
            "origin,month,steel,ore\n2024-01,2024-02,700,9\n2024-01,2024-03,710.5,9",
            "file",
            "2024-01",
        ),
        ("product,origin,h1,h2\nore,2024-01,9,9\nSteel,2024-01,700,710.5", "file", "2024-01"),
    ],
)
def test_layouts(text, name, when):
    assert read(text) == {(name, when): {"2024-02": 700, "2024-03": 710.5}}


def test_a_quarter_stands_for_its_months():
    found = read("origin,2024Q2\n2024-01,700")
    assert found == {("file", "2024-01"): dict.fromkeys(("2024-04", "2024-05", "2024-06"), 700)}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("month,price\n2024-02,700", "No forecasts were found"),
        ("origin,h1\n2024-01,700\n2024-01,710", "two forecasts"),
        ("origin,h1\n2024-01,700\nsoon,710", "line 3"),
        ("origin,month,forecast (EUR/t)\n2024-01,2024-02,700", "EUR/t"),
        ("origin,h1\n2024-01,€700", "Convert"),
        ("origin,h1,unit\n2024-01,700,USD/st", "Convert"),
    ],
)
def test_refusals(text, complaint):
    with pytest.raises(SteelcastError, match=complaint):
        read(text, "USD/t")


def test_they_are_scored_on_shared_rows_and_leave_ours_alone():
    plain, table = backtest(), backtest(others=oracle(PRICES.index[-6:-3], 1.02))
    pd.testing.assert_frame_equal(table[: len(plain)], plain)
    pd.testing.assert_frame_equal(steelcast.accuracy(table)[:-1], steelcast.accuracy(plain))
    (score,) = steelcast.versus_others(table).to_dict("records")
    same = plain[plain["origin"].isin(PRICES.index[-6:-3]) & (plain["model"] == "combined")]
    assert (score["n"], score["verdict"], score["mape"]) == (9, "too early", pytest.approx(2))
    assert score["mape_ours"] == pytest.approx(steelcast.accuracy(same)["mape"].item())
    assert set(steelcast.versus_others(blended())["verdict"]) == {"better"}


def test_a_perfect_record_of_n_forecasts_earns_n_in_n_plus_12():
    ours, theirs, blend = (
        np.log(of(blended(), m)) for m in ("combined", "other:Oracle", "blended")
    )
    weights = ((blend - ours) / (theirs - ours)).dropna().groupby("origin").mean()
    np.testing.assert_allclose(weights, np.arange(28) / (np.arange(28) + 12), atol=1e-9)


def test_the_blend_sees_nothing_later_and_does_not_depend_on_the_range():
    origin, others = ORIGIN - 5, oracle()
    others.loc[others["origin"] > str(origin), "forecast"] *= 1.2
    live = steelcast.forecast(PRICES.loc[:origin], "steel", others=others, blend=True, **QUICK)
    np.testing.assert_allclose(of(live, "blended"), of(blended(), "blended")[origin])


def test_a_forecast_made_after_an_origins_day_is_not_used_there():
    others = pd.DataFrame({"made": ["2024-03-31", "2024-04-01", "2024-06-02"], "2024-06": 700.0})
    others["2024-06"] += [1, 2, 3]
    table = backtest(others=others)
    found = of(table, "other:Other forecaster").droplevel("month")
    assert found.to_dict() == {ORIGIN - 2: 701, ORIGIN - 1: 702}
    assert "other_too_late" in {notice.kind for notice in table.attrs["notices"]}


@pytest.mark.parametrize("factor", [40, 0.85])
def test_another_scale_is_named_and_not_blended(factor):
    with pytest.warns(steelcast.SteelcastWarning, match="another unit"):
        table = backtest(others=oracle(factor=factor), blend=True)
    np.testing.assert_allclose(of(table, "blended")[ORIGIN], of(table, "combined")[ORIGIN])


def test_a_blend_needs_forecasts():
    with pytest.raises(SteelcastError, match="nothing to blend"):
        backtest(blend=True)


def test_the_blend_holds_its_gap_after_their_last_month():
    others = oracle()
    others = others[others["month"] != str(ORIGIN + 3)]
    table = steelcast.forecast(PRICES, "steel", others=others, blend=True, **QUICK)
    _, second, third = of(table, "blended") / of(table, "combined")
    assert third == pytest.approx(second)
    assert third != pytest.approx(1)
