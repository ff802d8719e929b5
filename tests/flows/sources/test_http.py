import gzip
import logging
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from tests.support.monthly_values import monthly, shown
from tests.support.service_contracts import WEB_PAGE, Reply
from tests.support.services import offline_env

STEEL = {"source": "fred", "id": "STEEL"}
CSV = "observation_date,STEEL\n" + "".join(f"2020-{m:02}-01,100\n" for m in range(1, 13))
FAULTS = {
    "answered 503": Reply("busy", 503),
    "answered 504 Gateway Timeout": Reply("<html>slow</html>", 504, "text/html"),
    "answered 429": Reply(status=429),
    "web page": WEB_PAGE,
    "broke off": Reply(CSV, manner="cut"),
}


@pytest.fixture(autouse=True)
def steel(services):
    services.fred.add("STEEL", monthly("2020-01", [1, 2]))


@pytest.mark.parametrize("symptom", FAULTS)
def test_a_passing_fault_is_retried_and_a_lasting_one_named(services, fetch, symptom):
    services.fred.fail(FAULTS[symptom], times=5)
    failure = fetch(STEEL, attempts=3)
    assert symptom in failure.reason and failure.outage
    assert len(services.fred.requests) == 3
    assert shown(fetch(STEEL, attempts=3)) == {"2020-01": 1, "2020-02": 2}


@pytest.mark.parametrize("manner", ["hang", "trickle"])
def test_a_slow_answer_is_abandoned(services, fetch, manner):
    services.fred.fail(Reply(CSV, manner=manner))
    assert "no answer in 0.5 seconds" in fetch(STEEL, timeout=0.5, attempts=1).reason


def test_a_silent_service_is_not_asked_for_every_series(services, fetch_many):
    services.tuik.fail(Reply(manner="hang"))
    blocks = {f"s{n}": {"source": "tuik", "id": f"S{n}"} for n in range(20)}
    assert all(failure.outage for failure in fetch_many(blocks, timeout=0.3, attempts=1).values())
    assert len(services.tuik.requests) <= 3


def test_waits_double(services, fetch):
    services.fred.fail(Reply(status=500))
    fetch(STEEL, attempts=3, backoff=0.1)
    first, second = (b.time - a.time for a, b in pairwise(services.fred.requests))
    assert first >= 0.1 and second >= 0.2


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(services, fetch, as_date):
    def busy(_):
        pause = formatdate(time.time() + 2, usegmt=True) if as_date else "1"
        return Reply(status=429, headers={"Retry-After": pause})

    services.fred.fail(busy, times=1)
    assert shown(fetch(STEEL))
    first, second = services.fred.requests
    assert second.time - first.time >= 0.99


def test_a_long_retry_after_ends_the_fetch(services, fetch):
    services.fred.fail(Reply(status=429, headers={"Retry-After": "3600"}))
    assert "pause of 3600 seconds" in fetch(STEEL).reason
    assert len(services.fred.requests) == 1


def test_the_rate_limit_holds_across_threads(services, fetch_many):
    for number in range(6):
        services.fred.add(f"S{number}", monthly("2020-01", [1, 2]))
    start = time.monotonic()
    fetch_many(
        {f"s{n}": {"source": "fred", "id": f"S{n}"} for n in range(6)}, requests_per_second=8
    )
    assert all(r.time - start >= turn / 8 for turn, r in enumerate(services.fred.requests))


def test_the_size_cap_counts_unpacked_bytes(services, fetch):
    services.fred.fail(Reply(gzip.compress(b"0" * 2_000_000), headers={"Content-Encoding": "gzip"}))
    assert "over 1 MB" in fetch(STEEL, max_megabytes=1).reason
    assert len(services.fred.requests) == 1


def test_a_redirect_is_not_followed(services, fetch):
    services.fred.fail(Reply(status=302, headers={"Location": f"{services.url}/tcmb/home"}))
    assert "may have moved" in fetch(STEEL).reason
    assert not services.tcmb.requests


def test_offline_every_series_points_to_from_files(fetch_many, monkeypatch):
    for variable, value in offline_env().items():
        monkeypatch.setenv(variable, value)
    results = fetch_many({f"s{n}": {"source": "fred", "id": f"S{n}"} for n in range(9)})
    for failure in results.values():
        assert failure.outage
        assert "cannot be reached at 127.0.0.1" in failure.reason
        assert "--from-files" in failure.reason


def test_a_proxy_comes_from_the_environment(services, fetch, monkeypatch):
    for variable, value in (offline_env() | {"no_proxy": "", "NO_PROXY": ""}).items():
        monkeypatch.setenv(variable, value)
    monkeypatch.setenv("http_proxy", services.url)
    assert shown(fetch(STEEL)) == {"2020-01": 1, "2020-02": 2}


def test_an_unusable_proxy_is_named_without_its_password(fetch, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", "gopher://me:hunter2@127.0.0.1:1")
    reason = fetch(STEEL).reason
    assert "proxy" in reason and "hunter2" not in reason


@pytest.mark.parametrize("status", [200, 400, 500])
def test_a_key_that_a_service_echoes_goes_no_further(services, keys, fetch_many, caplog, status):
    def echo(request):
        return Reply(f"{request.query.get('api_key')} {request.headers} {request.body}", status)

    for service in (services.fred, services.tcmb, services.tuik):
        service.fail(echo)
    caplog.set_level(logging.DEBUG)
    results = fetch_many({name: {"source": name, "id": "X"} for name in ("fred", "tcmb", "tuik")})
    written = caplog.text + " ".join(failure.reason for failure in results.values())
    assert "HTTP Request" in written
    assert not [key for key in services.keys.values() if key[:8] in written]


def test_a_key_that_cannot_be_sent_is_not_shown(services, fetch, monkeypatch):
    monkeypatch.setenv("EVDS_API_KEY", "first\nsecönd")
    reason = fetch({"source": "tcmb", "id": "X"}).reason
    assert "does not hold a key" in reason and "first" not in reason
    assert not services.tcmb.requests
