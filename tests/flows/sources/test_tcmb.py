import json
from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.support.monthly_values import monthly, shown
from tests.support.service_contracts import Reply, as_json

RATE = {"source": "tcmb", "id": "TP.DK.USD.A.YTL"}


def test_ten_years_of_days_lose_nothing_to_the_row_limit(services, keys, fetch):
    days = pd.date_range("2016-01-01", "2026-07-10")
    rates = pd.Series(np.arange(len(days)), days, dtype=float).where(days.day_of_week < 5)
    services.tcmb.add(RATE["id"], rates)
    today = date(2026, 7, 10)
    fetched = fetch(RATE | {"since": 2014}, today=today).values.dropna()
    expected = rates[:"2026-06"].resample("MS").mean().to_period()
    assert fetched.to_dict() == pytest.approx(expected.to_dict())


def test_unpadded_months_come_in_order_in_two_requests(services, keys, fetch):
    services.tcmb.add(RATE["id"], monthly("2005-01", [*range(1, 257), np.nan]))
    assert list(shown(fetch(RATE)).values()) == list(range(1, 257))
    assert len(services.tcmb.requests) == 2


def test_quarters_of_a_series_that_ended_long_ago(services, keys, fetch):
    services.tcmb.add(RATE["id"], monthly("2010Q4", [1, 2], "Q"))
    assert shown(fetch(RATE)) == {"2010-12": 1, "2011-03": 2}


@pytest.mark.parametrize("key", ["", "wrong"])
def test_a_missing_or_rejected_key_says_where_to_get_one(fetch, monkeypatch, key):
    monkeypatch.setenv("EVDS_API_KEY", key)
    reason = fetch(RATE).reason
    assert "https://evds3.tcmb.gov.tr" in reason and "EVDS_API_KEY" in reason


def test_a_web_page_with_status_200_is_not_data(keys, fetch):
    assert "web page" in fetch(RATE).reason


@pytest.mark.parametrize(
    "older_window",
    [
        Reply(status=503),
        as_json({"totalCount": 5, "items": []}),
        as_json({"totalCount": 1, "items": [{"Tarih": "2020-1", "TP_OTHER": "1"}]}),
    ],
)
def test_one_bad_window_fails_the_whole_series(services, keys, fetch, older_window):
    services.tcmb.add(RATE["id"], monthly("2020-01", range(1, 77)))
    services.tcmb.fail(older_window, after=1)
    assert fetch(RATE).outage


def test_checking_brings_the_title(services, keys, fetch):
    services.tcmb.add(RATE["id"], monthly("2026-01", [1]))
    assert fetch(RATE, checking=True, tcmb_legacy_tls=True).title == "Yapay TP.DK.USD.A.YTL"
    services.tcmb.fail(Reply(status=404), when="serieList")
    assert fetch(RATE | {"title": "Mine"}, checking=True).title == "Mine"


def test_recorded_days(services, keys, fetch, real_data):
    answer = json.loads((real_data / "responses/evds/daily_fx_2026-03.json").read_text())
    rates = [float(rate) for item in answer["items"] if (rate := item["TP_DK_USD_A_YTL"])]
    services.tcmb.fail(as_json(answer), times=1)
    assert "no values" in fetch(RATE | {"since": 2026}).reason  # March is unfinished
    answer["items"].append({"Tarih": "01-04-2026", "TP_DK_USD_A_YTL": "1"})
    services.tcmb.fail(as_json(answer))
    assert shown(fetch(RATE | {"since": 2026})) == {"2026-03": pytest.approx(np.mean(rates))}
