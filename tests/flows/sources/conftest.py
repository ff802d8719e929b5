from datetime import date

import pytest
from pydantic import TypeAdapter

from steelcast_flows.sources.fetch import fetch_all
from steelcast_schemas.series import SeriesSettings, ServiceSettings
from tests.support.services import serve

_SERIES = TypeAdapter(dict[str, SeriesSettings])


@pytest.fixture(autouse=True)
def services(monkeypatch):
    """No test here can reach a real service."""
    with serve() as running:
        for variable, value in running.env.items():
            monkeypatch.setenv(variable, value)
        yield running


@pytest.fixture
def keys(services, monkeypatch):
    for variable, key in services.keys.items():
        monkeypatch.setenv(variable, key)


@pytest.fixture
def fetch_many(tmp_path):
    def fetch(blocks, today=date(2026, 7, 1), from_files=None, checking=False, **limits):
        limits = ServiceSettings(**{"backoff": 0, "requests_per_second": 1000} | limits)
        return fetch_all(
            _SERIES.validate_python(blocks),
            limits,
            folder=tmp_path,
            from_files=from_files,
            today=today,
            checking=checking,
        )

    return fetch


@pytest.fixture
def fetch(fetch_many):
    return lambda block, **options: fetch_many({"it": block}, **options)["it"]
