import json
from datetime import date

import numpy as np
import pandas as pd
import pytest

from steelcast_schemas.tables import OBSERVATIONS, validate
from tests.support.monthly_values import monthly, observations, shown
from tests.support.service_contracts import FOREVER, Reply, as_json

STEEL = {"source": "fred", "id": "STEEL", "delay_days": 15}
VINTAGES = [
    ("2019-01-01", "2020-02-14", FOREVER, "1"),
    ("2020-01-01", "2020-02-14", "2020-03-12", "2"),
    ("2020-01-01", "2020-03-13", FOREVER, "4"),
    ("2020-02-01", "2020-03-13", "2020-04-08", "8"),
    ("2020-02-01", "2020-04-09", FOREVER, "."),
    ("2020-03-01", "2020-04-09", "2020-05-12", "16"),
]


@pytest.fixture(params=["keyless", "keyed"])
def either_way(request):
    if request.param == "keyed":
        request.getfixturevalue("keys")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (monthly("2020-01", [1, np.nan, 3]), {"2020-01": 1, "2020-03": 3}),
        (monthly("2020Q1", [1, 2], "Q"), {"2020-03": 1, "2020-06": 2}),
        (monthly("2020", [1, 2], "Y"), {"2020-12": 1, "2021-12": 2}),
    ],
)
def test_a_period_is_filed_under_its_last_month(services, either_way, fetch, values, expected):
    services.fred.add("STEEL", values)
    fetched = fetch(STEEL)
    assert shown(fetched) == expected
    assert fetched.released is None
    validate(observations(fetched), OBSERVATIONS)


@pytest.mark.parametrize(
    ("last_day", "today", "months"),
    [
        ("2026-05-29", date(2026, 6, 1), 2),
        ("2026-05-29", date(2026, 5, 30), 1),
        ("2026-05-22", date(2026, 6, 1), 1),
        ("2026-06-10", date(2026, 6, 11), 2),
    ],
)
def test_days_are_averaged_over_finished_months(
    services, either_way, fetch, last_day, today, months
):
    days = pd.bdate_range("2026-04-01", last_day)
    services.fred.add("STEEL", pd.Series(days.day, days, dtype=float))
    means = {f"2026-0{m}": np.mean(days.day[days.month == m]) for m in (4, 5)[:months]}
    assert shown(fetch(STEEL, today=today)) == pytest.approx(means)


@pytest.mark.parametrize(
    "body",
    [
        "",
        "observation_date,OTHER\n2020-01-01,1\n",
        "observation_date,STEEL\n2020-01-01,1\n2020-02",
        "observation_date,STEEL\n2020-01-01,one\n",
        "observation_date,STEEL\n2020-01-01,inf\n",
        "observation_date,STEEL\n2020-01-01,1\n2020-01-01,2\n",
    ],
)
def test_a_malformed_download_is_a_failure(services, fetch, body):
    services.fred.fail(Reply(body))
    assert "not in the expected format" in fetch(STEEL).reason


def test_a_download_without_values_is_a_failure(services, fetch):
    services.fred.fail(Reply("observation_date,STEEL\n"))
    assert "FRED STEEL has no values" in fetch(STEEL).reason


def test_each_date_sees_its_own_vintage(services, keys, fetch):
    services.fred.add_vintages("STEEL", VINTAGES)
    services.fred.page_size = 2
    fetched = fetch(STEEL)
    assert fetched.title == "Synthetic STEEL"
    sums = {
        "2019-02-14": 0,
        "2019-02-15": 1,  # before ALFRED's first vintage, the delay stands in
        "2020-02-14": 1 + 2,
        "2020-03-12": 1 + 2,
        "2020-03-13": 1 + 4 + 8,
        "2020-04-09": 1 + 4 + 16,
        "2020-05-13": 1 + 4,
    }
    assert {
        day: sum(shown(fetched, date.fromisoformat(day), STEEL["delay_days"]).values())
        for day in sums
    } == sums
    assert observations(fetched)["assumed"].tolist() == [True, True] + [False] * 5


def test_more_than_2000_vintages_come_in_windows_whose_edges_are_no_releases(services, keys, fetch):
    days = pd.date_range("2020-03-01", periods=2100).strftime("%Y-%m-%d")
    revised = [("2020-02-01", day, day, str(number)) for number, day in enumerate(days)]
    services.fred.add_vintages("STEEL", [("2020-01-01", days[0], FOREVER, "7"), *revised])
    rows = observations(fetch(STEEL))
    assert (rows["period"] == "2020-01").sum() == 1
    assert rows["value"].dropna().tolist() == [7, *range(2100)]


def test_a_series_that_alfred_lacks_says_so(services, keys, fetch):
    services.fred.add("STEEL", monthly("2020-01", [1, 2]))
    assert "release dates are assumed" in fetch(STEEL).notices[0]


@pytest.mark.parametrize(
    "second_page",
    [
        Reply(status=500),
        as_json({"count": 6, "offset": 4, "observations": []}),
        as_json({"count": 6, "offset": 0, "observations": [{}, {}]}),
    ],
)
def test_a_missing_page_fails_the_whole_series(services, keys, fetch, second_page):
    services.fred.add_vintages("STEEL", VINTAGES)
    services.fred.page_size = 4
    services.fred.fail(second_page, when="/observations", after=1)
    assert fetch(STEEL).outage


def test_a_rejected_key_says_where_to_get_one(fetch, monkeypatch):
    monkeypatch.setenv("FRED_API_KEY", "0" * 32)
    reason = fetch(STEEL).reason
    assert "rejected" in reason and "fredaccount.stlouisfed.org" in reason


def test_an_unknown_series_shows_the_services_message(keys, fetch):
    assert "The series does not exist" in fetch(STEEL).reason


@pytest.mark.parametrize(
    ("file", "series_id", "month", "value"),
    [
        ("fredgraph_WPU101707_old_header.csv", "WPU101707", "2021-10", 701.7),
        ("fredgraph_WPU1015135911.csv", "WPU1015135911", "2009-07", 114.9),
    ],
)
def test_recorded_downloads(services, fetch, real_data, file, series_id, month, value):
    services.fred.fail(Reply((real_data / "responses/fred" / file).read_bytes()))
    values = shown(fetch({"source": "fred", "id": series_id}))
    assert values[month] == value and "2008-01" not in values


def test_recorded_vintages(services, keys, fetch, real_data):
    def recorded(name):
        return json.loads((real_data / "responses/fred" / name).read_text())

    trimmed = recorded("observations_GDP_all_vintages.trimmed.json")
    services.fred.fail(as_json(trimmed), times=2, when="/observations")
    services.fred.fail(as_json(trimmed | {"count": 50}), when="/observations")
    services.fred.fail(as_json(recorded("vintagedates_GDP.json")), when="/vintagedates")
    services.fred.fail(as_json(recorded("series_GDP.json")))
    assert "only 50 of 3199" in fetch(STEEL).reason
    fetched = fetch(STEEL)
    assert fetched.unit == "Billions of Dollars"
    assert shown(fetched, date(2022, 5, 25)) == {"2022-03": 24382.683}
