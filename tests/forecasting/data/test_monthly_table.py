"""Tables from Python pass through the reader that files do."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal

from steelcast.data.monthly_table import read_monthly
from steelcast.decisions.periods import by_month
from steelcast.paper.trends import trend
from steelcast.reading.frames import sheets_of
from steelcast.reading.reader import holds_forecasts, read_forecasts
from steelcast_schemas.errors import SteelcastError

DAYS = pd.date_range("2019-01-01", periods=30, freq="MS")
STEEL = 600 + np.random.default_rng(0).normal(0, 9, 30).cumsum()
TABLE = pd.DataFrame({"month": DAYS, "steel": STEEL})
RIGHT = pd.DataFrame({"steel": STEEL}, DAYS.to_period("M").rename("month"))
LONG = pd.concat(
    pd.DataFrame({"unique_id": name, "ds": DAYS, "y": STEEL / by})
    for name, by in (("steel", 1), ("ore", 4))
)
FORMS = {
    "periods": RIGHT,
    "series": RIGHT["steel"].rename_axis(None),
    "newest first": TABLE[::-1],
    "decimals": TABLE.assign(steel=TABLE["steel"].map(Decimal)),
    "polars": pl.DataFrame({"month": DAYS.date.tolist(), "steel": STEEL}),
    "lazy polars": pl.LazyFrame({"month": DAYS.date.tolist(), "steel": STEEL}),
    "year and month": pd.DataFrame({"year": DAYS.year, "month": DAYS.month, "steel": STEEL}),
    "yyyymm": TABLE.assign(month=100 * DAYS.year + DAYS.month),
    "published first": TABLE.assign(published=DAYS + pd.Timedelta(days=45)).iloc[:, ::-1],
    "two offsets": TABLE.assign(month=DAYS.tz_localize("America/Chicago").astype(str)),
    "two levels of rows": TABLE.assign(unique_id="a").set_index(["unique_id", "month"]),
    "a blank row": TABLE.reindex(range(31)),
    **{
        zone: TABLE.assign(month=DAYS.tz_localize(zone).tz_convert("UTC"))
        for zone in ("Europe/London", "Asia/Kolkata", "Pacific/Auckland", "America/Chicago")
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_months_and_bits(form):
    assert_frame_equal(read_monthly(FORMS[form], ["steel"]).table, RIGHT, check_exact=True)
    assert_frame_equal(trend(FORMS[form]), trend({"steel": STEEL}))


def test_a_long_table_gives_a_series_for_each_id():
    wide = RIGHT.assign(ore=STEEL / 4)
    assert_frame_equal(read_monthly(LONG, ["steel", "ore"]).table, wide, check_exact=True)
    assert_frame_equal(trend(LONG), trend(wide))
    assert read_monthly(LONG[:30], ["y"]).table["y"].tolist() == STEEL.tolist()
    with pytest.raises(SteelcastError, match="unique_id"):
        read_monthly(LONG, ["y"])


def test_a_long_table_may_have_numbered_ids_and_further_columns():
    table = LONG.assign(unique_id=np.repeat([7, 8], 30), stock=2.5)
    assert read_monthly(table, [8]).table["8"].tolist() == (STEEL / 4).tolist()


def test_tables_side_by_side_are_not_fitted_on_one_s_dates():
    table = pd.concat([TABLE, TABLE[::-1].reset_index(drop=True)], axis="columns")
    with pytest.raises(SteelcastError, match="different dates"):
        trend(table.set_axis(["month", "steel", "month", "ore"], axis="columns"))


def test_stacked_series_are_not_fitted_as_one():
    with pytest.raises(SteelcastError, match="differ in 'grade'"):
        trend(LONG.rename(columns={"unique_id": "grade"}))


def test_names_stay_as_given():
    names = ["HRC  2,5mm ", 304, ("a", 1)]
    table = pd.DataFrame(dict(zip(range(3), [STEEL] * 3, strict=True)), DAYS)
    table = table.set_axis(pd.Index(names, tupleize_cols=False), axis="columns")
    assert trend(table)["series"].tolist() == names
    assert list(read_monthly(table, names[:2]).table) == [names[0], "304"]


def test_columns_of_two_levels_are_found_by_either_or_both():
    table = pd.concat({"Close": RIGHT.assign(ore=1.5), "Open": RIGHT + 1}, axis="columns")
    assert read_monthly(table, [("Close", "steel")]).table.iloc[:, 0].tolist() == STEEL.tolist()
    assert read_monthly(table, ["Open"]).table.iloc[0, 0] == STEEL[0] + 1
    with pytest.raises(SteelcastError, match="more than one column"):
        read_monthly(table, ["steel"])


def test_a_slip_is_pointed_out():
    slipped = RIGHT.assign(steel=np.append(STEEL[:-1], 100 * STEEL[-1]))
    assert "2021-06" in read_monthly(slipped, ["steel"]).notices[0]
    assert "2021-06" in trend(slipped).attrs["notices"][0]


def test_a_table_of_the_future_is_kept_whole_and_says_so():
    found = read_monthly(RIGHT.shift(1200, freq="M"), ["steel"])
    assert len(found.table) == 30
    assert [notice.kind for notice in found.notices] == ["months_not_over"]


def test_a_path_that_skips_months_keeps_them():
    path = pd.Series([1.0, 2.0, 3.0], ["2031-01", "2031-04", "2031-07"])
    assert by_month(path, "ore").rename(str).to_dict() == path.to_dict()


def test_the_table_of_forecasts_comes_through_unchanged():
    months = RIGHT.index
    table = pd.DataFrame({"target": "a", "model": "b", "origin": months, "horizon": 1})
    table = table.assign(month=months + 1, forecast=STEEL, actual=np.nan)
    assert holds_forecasts(sheets_of(table))
    assert not holds_forecasts(sheets_of(TABLE))
    assert_frame_equal(read_forecasts(sheets_of(table)), table, check_exact=True)


@pytest.mark.parametrize(
    "table",
    [
        None,
        "steel",
        7,
        {"steel": [1, 2], "month": [1]},
        TABLE[:0],
        TABLE[["month"]],
        TABLE.assign(steel=[[1, 2]] * 30),
        TABLE.assign(steel=np.inf),
        TABLE.assign(steel=np.nan),
    ],
)
def test_bad_input_is_refused(table):
    with pytest.raises(SteelcastError):
        read_monthly(table, ["steel"])
    with pytest.raises(SteelcastError):
        trend(table)
