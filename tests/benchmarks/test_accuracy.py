"""The headline accuracy on real prices, as a guard against regressions."""

import pandas as pd
import pytest

import steelcast
from benchmarks.accuracy import HORIZON, backtest, panel_table
from benchmarks.hard_cases import summary, turkish_cases
from benchmarks.panels import TUNING_INDEXES, read_panel
from benchmarks.protocol import COLD_ROLLED, PANEL, read_metals
from benchmarks.unseen import Case, scores
from benchmarks.unseen import summary as summarize


@pytest.fixture(scope="module")
def metals(real_data):
    return read_metals(real_data / "us_metals.csv")


def first_year(metals, task):
    rows = backtest(metals, task)
    return rows[rows["horizon"] <= HORIZON]


def test_cold_rolled(metals):
    table = steelcast.accuracy(first_year(metals, COLD_ROLLED)).set_index("model")
    # Measured independently, so it checks the protocol and the scoring.
    assert table.loc["no_change", "mape"] == pytest.approx(11.74, abs=0.005)
    ours = table.loc["combined"]
    assert ours["n"] == 185 * 12
    assert ours["mape"] <= 9.8
    assert ours["score80"] <= 57
    assert 76 <= ours["coverage80"] <= 86
    assert 92 <= ours["coverage95"] <= 98


def test_the_panel(metals):
    ratios = panel_table(pd.concat([first_year(metals, t) for t in PANEL], ignore_index=True))
    assert ratios.loc["combined", "mean"] <= 0.93
    assert ratios.loc["combined", [task.target for task in PANEL]].max() <= 1.03
    assert ratios.loc["combined", "mean"] < ratios.loc["equal", "mean"]
    assert ratios.loc[["ann", "lightgbm"], "mean"].max() <= 1


def test_a_price_in_lira(real_data, metals):
    figures = summary(*next(turkish_cases(real_data / "turkiye", metals)))
    assert figures["against better naive"] <= 1.03
    assert figures["coverage80"] >= 70


def test_a_year_of_prices_beside_references(real_data):
    ratios = scores(read_panel(real_data), TUNING_INDEXES[::3], Case(months=12))
    figures = summarize(ratios)
    assert figures["combined"] < min(figures["equal"], 0.97)
    assert 70 <= figures["coverage80"] <= 92
