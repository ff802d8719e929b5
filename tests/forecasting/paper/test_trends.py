import numpy as np
import pandas as pd
import pytest

from steelcast.paper.trends import trend, trend_forecast
from steelcast.smoothing.fit import fit_damped_trend
from steelcast_schemas.errors import SteelcastError


@pytest.fixture
def table():
    """Synthetic columns of different lengths."""
    walk = 100 + np.random.default_rng(0).normal(size=30).cumsum()
    table = pd.DataFrame({"label": "x", "walk": walk, "line": np.arange(30.0), "short": 1.0})
    table.loc[[0, 1, 10, 29], "line"] = np.nan
    table.loc[4:, "short"] = np.nan
    return table


def test_each_column_is_fitted_on_its_own_span_and_what_was_done_is_told(table):
    result = trend(table)
    walk, line = result.itertuples()
    assert (line.series, line.name, line.n) == ("line", "Straight line", 27)
    assert (line.level, line.slope) == pytest.approx((28, 1))
    assert walk.level == fit_damped_trend(table["walk"].to_numpy()).state.level
    gaps, short = result.attrs["notices"]
    assert "'line' has gaps: interpolated 1" in gaps
    assert "'short' is left out: it has 4 values" in short


@pytest.mark.parametrize("frequency", ["MS", "QE", "YS"])
def test_absent_dates_count_as_blanks_so_that_the_season_keeps_its_place(table, frequency):
    dated = table[["walk"]].set_axis(pd.date_range("1990", periods=30, freq=frequency))
    result = trend(dated.drop(dated.index[[7, 8]])[::-1], season=4)
    table.loc[[7, 8], "walk"] = np.nan
    pd.testing.assert_frame_equal(result, trend(table[["walk"]], season=4))
    assert "interpolated 2" in result.attrs["notices"][-1]


def test_working_days_are_sorted_and_their_weekends_are_no_gaps(table):
    dated = table["walk"].set_axis(pd.bdate_range("2020", periods=30))
    pd.testing.assert_frame_equal(trend(dated[::-1]), trend(table["walk"]))


def test_forecasts_follow_the_states_and_lie_inside_their_intervals(table):
    row = trend(table["walk"]).iloc[0]
    result = trend_forecast(table["walk"], horizon=3, random_coefficient=True)
    expected = row["level"] + row["slope"] * np.cumsum(row["phi"] ** np.arange(1, 4))
    np.testing.assert_allclose(result["forecast"], expected)
    assert (np.diff(result[["lo95", "lo80", "forecast", "hi80", "hi95"]]) > 0).all()


def test_a_table_without_a_usable_column_is_refused(table):
    with pytest.raises(SteelcastError, match="'short' has 4 values and needs 5"):
        trend(table[["short"]])
    with pytest.raises(SteelcastError, match="No column holds values"):
        trend(table[["label"]])
