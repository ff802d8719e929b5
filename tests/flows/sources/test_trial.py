"""`steelcast check`."""

from datetime import date

import pandas as pd
import pytest
from typer.testing import CliRunner

from steelcast_flows.cli.app import app
from steelcast_flows.presets.render import write_preset
from steelcast_schemas.errors import SteelcastError
from tests.support.monthly_values import monthly
from tests.support.services import stock_turkiye

LAST = pd.Period(date.today(), "M") - 2


@pytest.fixture
def check(tmp_path, services):
    with write_preset(tmp_path / "ws", "turkiye").open("a") as settings:
        settings.write("[services]\nrequests_per_second = 1000\nbackoff = 0\n")
    stock_turkiye(services, LAST)

    def run(*arguments):
        options = ["--workspace", tmp_path / "ws", "--out", tmp_path / "out.csv", *arguments]
        result = CliRunner().invoke(app, ["check", *map(str, options)])
        return result, pd.read_csv(tmp_path / "out.csv", index_col="series")

    return run


def test_each_series_shows_its_title_unit_and_last_period(keys, check, tmp_path):
    result, table = check()
    assert result.exit_code == 0 and set(table["status"]) == {"ok"}
    shown = table.loc["iron_ore", ["title", "unit", "last"]].tolist()
    assert shown == ["Synthetic PIORECRUSDM", "Synthetic units", str(LAST)]
    assert table.loc["steel_usd", "last"] == str(LAST)
    assert [path.name for path in (tmp_path / "ws").iterdir()] == ["steelcast.toml"]


def test_without_keys_only_tcmb_and_what_needs_it_fail(check):
    result, table = check()
    failed = set(table.index[table["status"] == "failed"])
    assert failed == {"usd_try", "consumer_prices", "capacity", "steel_usd"}
    assert result.output.count("EVDS_API_KEY") == 1
    assert isinstance(result.exception, SteelcastError)


def test_named_series_are_tried_alone_and_doubts_are_shown(services, check):
    services.fred.add("PIORECRUSDM", monthly("2015-01", [50, 51, 52, 53]))
    services.fred.add("PCOALAUUSDM", monthly(LAST - 5, [50, 51, 520, 53, 54, 55]))
    _, table = check("Iron ore", "coal")
    assert table["status"].to_dict() == {"iron_ore": "stale", "coal": "implausible"}
    assert len(services.fred.requests) == 2 and not services.tuik.requests
