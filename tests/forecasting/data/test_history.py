"""What a snapshot holds. Values are powers of two, so that any leak would show."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from steelcast.data.history import History
from steelcast.data.vintages import as_known
from tests.support.markets import archive_of

NAN = np.nan


def table_of(**columns):
    table = pd.DataFrame(columns, dtype=float)
    return table.set_axis(pd.period_range("2020-01", periods=len(table), freq="M"))


def snapshot(origin, delays=None, **columns):
    history = History.from_table(table_of(**columns), "steel", list(columns)[1:], delays)
    return history.snapshot(pd.Period(origin, "M"))


def with_row(observations, series, period, value, known_at):
    row = {"series": series, "period": pd.Period(period, "M"), "value": value}
    return pd.concat([observations, pd.DataFrame([row | {"known_at": pd.Timestamp(known_at)}])])


def test_a_gap_is_filled_only_once_both_its_ends_are_known():
    columns = {"steel": [1, 2, 4, 8, 16], "ore": [32, 64, 128, NAN, 256]}
    during, after = snapshot("2020-04", **columns), snapshot("2020-05", **columns)
    assert during.drivers[:, 0].tolist() == [32, 64, 128, 128]
    assert "carried to 2020-04" in during.notices[0]
    assert "--delay ore=1" in during.notices[0]
    assert after.drivers[:, 0].tolist() == [32, 64, 128, 192, 256]
    assert after.notices == ("ore has no value for 2020-04; it was interpolated.",)


def test_a_filled_target_month_is_marked():
    seen = snapshot("2020-04", steel=[NAN, 2, NAN, 8])
    assert (seen.target.tolist(), seen.observed.tolist()) == ([2, 5, 8], [True, False, True])


def test_a_quarterly_driver_is_called_so():
    seen = snapshot("2020-07", steel=range(1, 8), gdp=[1, NAN, NAN, 4, NAN, NAN, 16])
    assert seen.drivers[:, 0].tolist() == [1, 2, 3, 4, 8, 12, 16]
    assert "gdp is quarterly" in seen.notices[0]


def test_a_delay_hides_the_newest_values():
    seen = snapshot("2020-04", {"ore": 2}, steel=[1, 2, 4, 8], ore=[16, 32, 64, 128])
    assert seen.drivers[:, 0].tolist() == [16, 32, 32, 32]


def test_stale_and_young_drivers_are_dropped_by_name():
    seen = snapshot(
        "2021-08", steel=range(1, 21), old=[1] * 7 + [NAN] * 13, new=[NAN] * 18 + [1, 2]
    )
    assert seen.driver_names == ()
    assert [notice.split()[0] for notice in seen.notices] == ["old", "new"]


def test_the_archive_is_read_as_it_stood():
    rows = archive_of(table_of(steel=[1, 2, 4]))
    rows = with_row(rows, "steel", "2020-01", 8, "2020-04-01")
    rows = with_row(rows, "steel", "2020-02", NAN, "2020-05-01")
    days = [(2, 14), (2, 15), (3, 31), (4, 1), (4, 15), (5, 1)]
    totals = [np.nansum(as_known(rows, date(2020, *day)).to_numpy()) for day in days]
    assert totals == [0, 1, 3, 10, 14, 12]


def test_an_origin_is_dated_the_first_run_day_from_its_release():
    rows = archive_of(table_of(steel=[1, 2, 4, 8]))
    history = History.from_archive(rows, "steel", [], date(2020, 4, 30), run_days=[5, 19])
    dates = [history.date_of(origin) for origin in history.origins]
    assert dates == [date(2020, 2, 19), date(2020, 3, 19), date(2020, 4, 30)]


def test_outcomes_after_a_rebase_are_put_on_the_origins_base():
    table = table_of(steel=[100, 110, 120, 150, 180])
    old, new = archive_of(table.iloc[:3]), archive_of(table / 2)
    new["known_at"] = new["known_at"].clip(lower=pd.Timestamp("2020-05-15"))
    history = History.from_archive(pd.concat([old, new]), "steel", [], date(2020, 7, 1), [19])
    assert history.outcomes(pd.Period("2020-03"), 3) == pytest.approx([150, 180, NAN], nan_ok=True)
    assert history.outcomes(pd.Period("2020-04"), 1) == pytest.approx([90])
