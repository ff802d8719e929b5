import re
import tomllib

import pytest
from typer.testing import CliRunner

from steelcast.data.simulation import simulated_market
from steelcast_flows.cli.app import app
from steelcast_flows.presets.render import PRESETS, public_series
from steelcast_flows.sources.fetch import fetch_all
from steelcast_flows.workspace import Workspace
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.series import is_simulated
from steelcast_schemas.settings import Settings

AWKWARD = 'Sac "İ" \\ [x] (€/ton)'


def init(*arguments):
    return CliRunner().invoke(app, ["init", *map(str, arguments)], catch_exceptions=False)


def settings_of(folder):
    return Workspace.open(folder).settings


@pytest.fixture
def prices(tmp_path):
    """A simulated price file."""
    table = simulated_market("2025-12", 30).rename(columns={"steel": "HRC, USD/t", "coal": AWKWARD})
    table.to_csv(tmp_path / "prices.csv")
    return tmp_path / "prices.csv"


@pytest.mark.parametrize("preset", PRESETS)
def test_only_the_demo_is_simulated_and_it_says_so(tmp_path, preset):
    init(tmp_path / "new", "--preset", preset)
    settings = settings_of(tmp_path / "new")
    assert is_simulated(settings.series, settings.series) == (preset == "demo")
    assert ("Simulated" in settings.label) == (preset == "demo")


def test_the_places_for_own_prices_work_when_uncommented(tmp_path):
    init(tmp_path, "--preset", "turkiye")
    text = (tmp_path / "steelcast.toml").read_text("utf-8")
    text = re.sub(r"(?m)^# (?=\[|\w+ = )", "", text).replace('= "steel_lira"', '= "own_steel"')
    settings = Settings.parse(tomllib.loads(text))
    assert settings.series[settings.targets["steel"].series].source == "file"
    assert {"own_iron_ore", "own_coking_coal"} < set(settings.series)


def test_existing_settings_are_never_overwritten(tmp_path):
    (tmp_path / "steelcast.toml").write_text("mine")
    with pytest.raises(SteelcastError, match="exists already"):
        init(tmp_path)
    assert (tmp_path / "steelcast.toml").read_text() == "mine"


def test_several_targets_get_their_units_and_drivers(tmp_path, prices):
    targets = ["--target", "hrc, usd/t", "--target", AWKWARD]
    init(tmp_path / "ws", "--from", prices, *targets, "--drivers", "Scrap")
    settings = settings_of(tmp_path / "ws")
    assert next(iter(settings.targets)) == "HRC"
    hrc, sheet = settings.targets.values()
    assert [(t.unit, t.currency) for t in (hrc, sheet)] == [("USD/t", "USD"), ("€/ton", "EUR")]
    assert settings.series[sheet.series].column == AWKWARD
    sources = [settings.series[name].source for name in hrc.drivers]
    assert sources == ["file", *["fred"] * len(public_series())]
    attached = {settings.series[name].id for name in hrc.drivers[1:]}
    assert {"WPU101707", "WPU1017", "WPU101706", "PPICMM", "WPU1012"} < attached
    assert {"scrap", "fred_scrap"} < set(hrc.drivers)


def test_long_names_that_differ_only_at_the_end_stay_apart(tmp_path):
    table = simulated_market("2025-12", 30).add_prefix("Flat products, delivered, " * 3)
    table.to_csv(tmp_path / "wide.csv")
    init(tmp_path, "--from", tmp_path / "wide.csv", "--all-targets")
    assert len(settings_of(tmp_path).targets) == 6


def test_a_unit_stays_in_a_name_that_needs_it(tmp_path):
    table = simulated_market("2025-12", 30).iloc[:, :3]
    table.set_axis(["HRC EUR/t", "HRC USD/t", "Rebar (TL/ton)"], axis=1).to_csv(tmp_path / "p.csv")
    init(tmp_path, "--from", tmp_path / "p.csv", "--all-targets")
    assert list(settings_of(tmp_path).targets) == ["HRC EUR_t", "HRC USD_t", "Rebar"]


def test_a_file_outside_the_workspace_is_recorded_in_full(tmp_path, prices, monkeypatch):
    (tmp_path / "ws").mkdir()
    monkeypatch.chdir(tmp_path / "ws")
    init("--from", "../prices.csv", "--target", "scrap")
    assert settings_of(tmp_path / "ws").series["scrap"].path == prices.as_posix()


def test_the_workspace_follows_edits_and_moves_with_a_file_inside_it(tmp_path, prices):
    folder = tmp_path / "ws"
    folder.mkdir()
    prices = prices.rename(folder / prices.name)
    init(folder, "--from", prices, "--all-targets", "--drivers", "scrap", "--no-public-drivers")
    folder = folder.rename(tmp_path / "moved")
    with (folder / prices.name).open("a") as file:
        file.write("2026-01,1,2,3,4,5,6\n")
    settings = settings_of(folder)
    assert len(settings.targets) == 5 and "scrap" not in settings.targets
    fetched = fetch_all(settings.series, settings.services, folder=folder)
    assert sorted(one.values.iloc[-1] for one in fetched.values()) == [*range(1, 7)]


def test_options_for_reading_and_a_stated_unit_are_recorded(tmp_path):
    rows = [f"2025-{m:02}-15;{g};{m + 500},5;{m}" for m in range(1, 13) for g in ("S235", "S355")]
    (tmp_path / "log.csv").write_text("\n".join(["Date;Grade;Price;Tonnes", *rows]))
    reading = ["--where", "Grade=S235", "--weight", "Tonnes", "--unit", "t", "--currency", "SEK"]
    init(tmp_path, "--from", tmp_path / "log.csv", "--target", "price", *reading)
    settings = settings_of(tmp_path)
    series, target = settings.series["Price"], settings.targets["Price"]
    assert (series.where, series.weight) == ({"Grade": "S235"}, "Tonnes")
    assert (target.unit, target.currency) == ("t", "SEK")


def test_a_slip_is_mentioned(tmp_path, prices):
    with prices.open("a") as file:
        file.write("2026-01,90000,2,3,4,5,6\n")
    assert "90000 in 2026-01" in init(tmp_path, "--from", prices, "--target", "HRC, USD/t").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--preset", "turkey"], "Did you mean 'turkiye'"),
        (["--target", "scrap"], "--from FILE"),
        (["--from", "FILE"], "--target COL"),
        (["--from", "FILE", "--target", "scrap", "--preset", "demo"], "--preset or --from"),
        (["--from", "FILE", "--target", "scarp"], "Did you mean 'scrap'"),
        (["--from", "FILE", "--target", "scrap", "--drivers", "scrap"], "scrap|--drivers"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, prices, arguments, message):
    with pytest.raises(SteelcastError, match=message):
        init(tmp_path / "ws", *(prices if one == "FILE" else one for one in arguments))
    assert not (tmp_path / "ws").exists()
