"""`steelcast.fit`, and the outlook that it gives."""

import subprocess
import sys
from importlib.metadata import version

import pytest
from pandas.testing import assert_frame_equal

import steelcast
from steelcast.engine.walk import Walk
from steelcast.request import Keywords, StudyKeywords
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.study import StudySettings
from tests.support.outlooks import HOSTILE, market

TABLE = market(60)
QUICK = {"members": ["no_change", "damped_trend"], "window": 12}


@pytest.fixture(scope="module")
def outlook():
    return steelcast.fit(TABLE, "steel", "scrap", horizon=3, unit="USD/t", **QUICK)


def test_forecast_gives_the_fits_table_and_publishes_no_past_origin(outlook, monkeypatch):
    published, recombine = [], Walk.recombine

    def watched(walk, origin, *, publish):
        published.append(publish)
        return recombine(walk, origin, publish=publish)

    monkeypatch.setattr(Walk, "recombine", watched)
    table = steelcast.forecast(TABLE, "steel", "scrap", horizon=3, **QUICK)
    assert_frame_equal(table, outlook.forecast)
    assert sum(published) == 1


def test_a_budget_beyond_the_horizon_is_that_of_a_longer_fit(outlook):
    asked = {"period": "2025", "tonnes": 10, "budget": 700}
    expected = steelcast.budget(TABLE, "steel", "scrap", **asked, **QUICK)
    assert_frame_equal(outlook.budget(**asked).summary, expected.summary)
    assert outlook.settings.horizon == 3


def test_the_summary_is_short_and_has_the_answer(outlook):
    lines = repr(outlook).splitlines()
    last = outlook.forecast.query("model == 'combined'").iloc[-1]
    assert lines[0] == "steel, forecast from 2024-05 (USD/t)"
    assert lines[3].split()[:2] == ["2024-08", f"{last['forecast']:,.1f}"]
    assert lines[4] == outlook.skill.sentence
    assert len(lines) < 10


def test_a_notebook_runs_no_markup_from_the_data():
    hostile = TABLE.rename(columns={"steel": HOSTILE})
    shown = steelcast.fit(hostile, HOSTILE, label=HOSTILE, **QUICK)._repr_html_()
    assert "<script" not in shown
    assert shown.count("&lt;script&gt;") == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: steelcast.fit(TABLE, "steel", wieght="t"), "Did you mean 'weight'"),
        (lambda: steelcast.study(TABLE, "steel", "scrap", holdot=3), "Did you mean 'holdout'"),
        (lambda: steelcast.study(TABLE, "steel", "scrap", window=24), "no keyword 'window'"),
        (lambda: steelcast.fit(TABLE), "not named"),
        (lambda: steelcast.fit("prices.csv", "steel"), "PriceFile"),
        (lambda: steelcast.fit(TABLE, "steel", delays={"coal": 1}), "no driver 'coal'"),
        (lambda: steelcast.fit(TABLE, "steel", delays=1), "months by driver"),
    ],
)
def test_a_slip_in_a_call_is_named(call, message):
    with pytest.raises(steelcast.SteelcastError, match=message):
        call()


@pytest.mark.parametrize(
    ("typed", "settings"), [(Keywords, ModelSettings), (StudyKeywords, StudySettings)]
)
def test_every_setting_is_a_typed_keyword(typed, settings):
    expected = {*settings.model_fields, *ReadOptions.model_fields, "delays", "unit", "label"}
    if typed is Keywords:
        expected |= {"exchange_rate", "rate_path", "day", "curve", "curve_column"}
        expected |= {"assume", "others", "blend"}
    assert set(typed.__annotations__) == expected


def test_the_version_is_the_packages():
    assert steelcast.__version__ == version("steelcast")


def test_a_forecast_does_not_wait_for_the_studys_libraries():
    code = "import sys, steelcast; steelcast.fit; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"steelcast.api", "arch", "matplotlib"} & set(loaded) == {"steelcast.api"}
