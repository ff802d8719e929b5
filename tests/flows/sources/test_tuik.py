from datetime import date

import numpy as np
import pytest

from tests.support.monthly_values import monthly, shown
from tests.support.service_contracts import Reply

METALS = {"source": "tuik", "id": "DF_X", "filter": {"ACTIVITY": "C24", "ADJUST": "Y"}}


@pytest.fixture(autouse=True)
def flow(services):
    for activity, adjust, edition, values in [
        ("C24", "Y", "2025_01", [9, 9]),
        ("C24", "Y", "2026_01", [1, np.nan, 3]),
        ("C24", "N", "2026_01", [8, 8, 8]),
        ("C25", "Y", "2027_01", [7, 7, 7]),
    ]:
        key = {"ACTIVITY": activity, "ADJUST": adjust, "YAYIM_DONEMI": edition}
        services.tuik.add("DF_X", key, monthly("2024-12", values))


@pytest.fixture(params=["keyless", "keyed"])
def either_way(request):
    if request.param == "keyed":
        request.getfixturevalue("keys")


@pytest.mark.parametrize("today", [date(2026, 7, 1), date(2029, 7, 1)])
def test_the_whole_history_of_the_newest_edition(either_way, fetch, today):
    assert shown(fetch(METALS, today=today)) == {"2024-12": 1, "2025-02": 3}


def test_an_edition_can_be_pinned(either_way, fetch):
    pinned = METALS | {"filter": METALS["filter"] | {"YAYIM_DONEMI": "2025_01"}}
    assert shown(fetch(pinned)) == {"2024-12": 9, "2025-01": 9}


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"ACTIVITY": "C24"}, "Add ADJUST to the series' `filter`. Choose from: N, Y."),
        ({"ACTIVTY": "C24"}, "Did you mean 'ACTIVITY'?"),
        ({"ACTIVITY": "Z"}, "has no"),
    ],
)
def test_a_filter_must_pick_one_series(either_way, fetch, chosen, message):
    assert message in fetch(METALS | {"filter": chosen}).reason


def test_an_unknown_flow_is_not_retried(services, either_way, fetch):
    assert "Check the series' settings" in fetch(METALS | {"id": "DF_Y"}).reason
    assert len(services.tuik.requests) <= 3


@pytest.mark.parametrize(("expires_in", "tokens"), [(300, 1), (0, 2)])
def test_a_token_is_used_until_it_expires(services, keys, fetch, expires_in, tokens):
    services.tuik.expires_in = expires_in
    assert shown(fetch(METALS))
    assert len(services.tuik.tokens) == tokens


def test_a_token_is_renewed_once_on_401(services, keys, fetch):
    services.tuik.fail(Reply(status=401), times=1, when="/data/")
    assert shown(fetch(METALS))
    services.tuik.fail(lambda request: Reply(request.headers["authorization"], 401), when="/data/")
    reason = fetch(METALS).reason
    assert "veriportali.tuik.gov.tr" in reason and "synthetic-token" not in reason
    assert len(services.tuik.tokens) == 4


def test_a_rejected_key_says_where_to_get_one(fetch, monkeypatch):
    monkeypatch.setenv("TUIK_API_KEY", "wrong")
    assert "veriportali.tuik.gov.tr" in fetch(METALS).reason


def test_a_request_that_hangs_is_tried_again(services, keys, fetch):
    services.tuik.fail(Reply(manner="hang"), times=1, when="/data/")
    assert shown(fetch(METALS, timeout=1))


def test_recorded_sdmx(services, keys, fetch, real_data):
    body = (real_data / "responses/tuik/nsiws_cpi_generic.trimmed.xml").read_bytes()
    services.tuik.fail(Reply(body), when="/data/")
    assert shown(fetch({"source": "tuik", "id": "DF_TUFE_SDMX_TT10"}))["2026-08"] == 134.75
    assert services.tuik.requests[-1].path.endswith("/TR.M.TUFE.1._Z.2025.2026_01._Z.0.F_TFE")


def test_recorded_download(services, fetch, real_data):
    body = (real_data / "responses/tuik/databrowser_industrial_production.csv").read_bytes()
    services.tuik.fail(Reply(body))
    total = METALS | {"filter": {"ACTIVITY_NACE_REV2": "B-C-D", "SEASONAL_ADJUST": "Y"}}
    assert shown(fetch(total, today=date(2026, 12, 1))) == {"2026-09": 110.781099661}


def test_recorded_error(services, keys, fetch, real_data):
    body = (real_data / "responses/tuik/nsiws_422.txt").read_bytes()
    services.tuik.fail(Reply(body, 422), when="/data/")
    assert "422 Semantic Error" in fetch(METALS).reason
