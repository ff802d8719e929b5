from functools import partial

import pandas as pd
import pytest
from typer.testing import CliRunner

from steelcast.request import Request
from steelcast.subject import Subject
from steelcast_flows import WithReferences
from steelcast_flows.cli.app import app
from steelcast_flows.presets.render import public_series
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.series import ServiceSettings
from tests.support.markets import market
from tests.support.service_contracts import Reply
from tests.support.services import serve

MARKET = market(100)
OWN = MARKET[["steel", "scrap"]].iloc[-40:]


@pytest.fixture
def folder(tmp_path):
    MARKET[["steel"]].to_csv(tmp_path / "WPU1017.csv")
    MARKET[["coal"]].to_csv(tmp_path / "WPU1012.csv")
    OWN.to_csv(tmp_path / "own.csv")
    return tmp_path


@pytest.fixture
def fred(monkeypatch):
    with serve() as services:
        for name, value in services.env.items():
            monkeypatch.setenv(name, value)
        # The pause between requests is for the real service.
        hasty = partial(ServiceSettings, requests_per_second=1000)
        monkeypatch.setattr("steelcast_flows.references.ServiceSettings", hasty)
        yield services.fred


def history_of(prices, drivers=()):
    return Subject.of(prices, Request("steel", drivers)).history


def test_a_file_that_the_folder_lacks_costs_only_that_driver(folder):
    history = history_of(WithReferences(OWN, folder), ["scrap"])
    assert list(history.series) == ["steel", "scrap", "fred_scrap", "us_steel_mill"]
    (absent,) = (notice for notice in history.notices if notice.kind == "references_absent")
    assert "WPU101706.csv" in absent.values["files"]


def test_a_reference_is_unknown_until_it_is_published(folder):
    history, origin = history_of(WithReferences(OWN, folder)), OWN.index[-3]
    early, late = (one.snapshot(origin) for one in (history, history.standing_on(20)))
    column = early.driver_names.index("us_steel_mill")
    assert early.drivers[-1, column] == pytest.approx(MARKET["steel"][origin - 1])
    assert late.drivers[-1, column] == pytest.approx(MARKET["steel"][origin])


def test_they_are_downloaded_without_a_key(fred):
    for keys in public_series().values():
        fred.add(keys["id"], MARKET["coal"])
    assert list(history_of(WithReferences(OWN)).series) == ["steel", *public_series()]


def test_a_failed_download_is_an_error_that_names_the_cause(fred):
    fred.fail(lambda request: Reply("gone", 404))
    with pytest.raises(SteelcastError, match=r"could not be had.*FRED"):
        history_of(WithReferences(OWN))


def test_a_folder_without_any_is_an_error(tmp_path):
    with pytest.raises(SteelcastError, match=r"has no \w+\.csv"):
        history_of(WithReferences(OWN, tmp_path))


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_a_scenario_can_move_a_reference_of_a_file_command(folder):
    given = folder / "own.csv", "--target", "steel", "--references", "--from-files", folder
    quick = "--models", "pass_through", "--out", folder / "out.csv"
    run("scenario", *given, *quick, "--what-if", "us_steel_mill +10%")
    assert pd.read_csv(folder / "out.csv")["difference"].iloc[-1] > 0


def test_the_options_are_refused_where_they_would_do_nothing(folder):
    with pytest.raises(SteelcastError, match="Add --references"):
        run("forecast", folder / "own.csv", "--target", "steel", "--from-files", folder)
    with pytest.raises(SteelcastError, match="for a FILE"):
        run("forecast", "--workspace", folder, "--references")
