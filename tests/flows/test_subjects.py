"""A table, a file and a workspace give the same answers, in Python and on the command line."""

import pandas as pd
import pytest
from lxml import html
from openpyxl import load_workbook
from pandas.testing import assert_frame_equal
from typer.testing import CliRunner

import steelcast
import steelcast_flows
from steelcast import Money, SteelcastError, SteelcastWarning
from steelcast_flows import PriceFile
from steelcast_flows.cli.app import app
from tests.support.desk import MARKET, Desk
from tests.support.pages import text_of

TABLE = MARKET.loc[:"2024-06", ["steel", "iron_ore"]]
QUICK = {"members": ["no_change", "damped_trend"], "horizon": 3, "window": 12}
QUICK_OPTIONS = ("--models", "no_change,damped_trend", "--horizon", "3", "--window", "12")
ON_FILE = ("prices.csv", "--target", "steel", "--drivers", "iron_ore", *QUICK_OPTIONS)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("prices.csv")
    desk = Desk(tmp_path / "ws")
    desk.ingest()
    return desk


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.mark.parametrize(
    "answer",
    [
        steelcast.forecast,
        lambda *given, **more: steelcast.fit(*given, **more).forecast,
        lambda *given, **more: steelcast.backtest(*given, first_origin="2024-01", **more),
        lambda *given, **more: steelcast.budget(*given, period="next-quarter", **more).summary,
        lambda *given, **more: (
            steelcast.scenario(*given, scenarios={"up": {"iron_ore": "+5%"}}, **more).table
        ),
        lambda *given, **more: steelcast.experiment(*given, vary={"window": [24]}, **more).summary,
    ],
    ids=["forecast", "fit", "backtest", "budget", "scenario", "experiment"],
)
def test_each_verb_takes_any_of_the_three(desk, answer):
    expected = answer(TABLE, "steel", "iron_ore", **QUICK)
    assert_frame_equal(answer(PriceFile("prices.csv"), "steel", "iron_ore", **QUICK), expected)
    assert_frame_equal(answer(desk.workspace), expected)


def test_a_workspace_is_studied_as_its_table_is(desk):
    fixed = {"holdout": 6, "transfer": {"p": 0, "d": 1, "q": 0, "delays": {"iron_ore": 1}}}
    expected = steelcast.study(TABLE, "steel", "iron_ore", **fixed).tables["accuracy"]
    assert_frame_equal(steelcast.study(desk.workspace, **fixed).tables["accuracy"], expected)


@pytest.mark.parametrize("command", ["forecast", "backtest", "budget", "scenario"])
def test_each_command_takes_a_file_or_a_workspace(desk, command):
    run(command, *ON_FILE, "--out", "file.csv")
    run(command, "--workspace", "ws", "--out", "ws.csv")
    assert_frame_equal(pd.read_csv("ws.csv"), pd.read_csv("file.csv"))


def test_a_file_has_experiments_and_reports_too(desk):
    assert "window=24" in run("experiment", *ON_FILE, "--set", "window=24").stdout
    run("report", *ON_FILE, "--out", "page.html")
    assert "prices.csv" in text_of((desk.root.parent / "page.html").read_text("utf-8"))


def test_tables_and_files_take_the_reading_options(desk):
    long = pd.concat([TABLE.assign(mill="A"), (2 * TABLE).assign(mill="B")]).reset_index()
    long.to_csv("mills.csv", index=False)
    for outlook in (
        steelcast.fit(long, "steel", where={"mill": "B"}, **QUICK),
        steelcast.fit(PriceFile("mills.csv", where={"mill": "B"}), "steel", **QUICK),
        steelcast.fit(PriceFile("mills.csv"), "steel", where={"mill": "B"}, **QUICK),
    ):
        assert outlook.prices.to_numpy() == pytest.approx(2 * TABLE["steel"].to_numpy())


def test_a_typo_is_warned_of_wherever_the_forecast_goes(desk):
    typo = TABLE.copy()
    typo.iloc[-1, 0] *= 10
    typo.to_csv("prices.csv")
    done = run("forecast", *ON_FILE, "--report", "page.html", "--out", "book.xlsx")
    warning = done.stderr.splitlines()[0]
    assert warning.startswith("Warning:")
    assert "2024-06" in warning
    assert html.parse("page.html").find(".//main")[0].text_content().strip() == warning
    assert load_workbook("book.xlsx").active["H2"].value == warning
    for command in ("budget", "scenario", "backtest"):
        run(command, *ON_FILE, "--out", "book.xlsx")
        assert load_workbook("book.xlsx").active["A1"].value == warning

    for prices in (typo, PriceFile("prices.csv")):
        with pytest.warns(SteelcastWarning) as raised:
            table = steelcast.forecast(prices, "steel", **QUICK)
        assert f"Warning: {raised[0].message.notice}" == warning
        assert raised[0].filename == __file__
        assert table.attrs["notices"][0].kind == "slip"


def test_an_outlook_keeps_its_workspaces_labels_and_its_secrets(desk, tmp_path):
    desk.edit("[targets.steel]\n", '[targets.steel]\nhide_prices = true\nunit = "EUR/t"\n')
    outlook = steelcast.fit(desk.workspace)
    assert "(EUR/t)" in repr(outlook)
    steelcast_flows.write_report("page.html", outlook)
    assert "from 100.0 in Jun 2024" in text_of((tmp_path / "page.html").read_text("utf-8"))
    assert steelcast_flows.plot(outlook).axes[0].lines[0].get_ydata()[-1] == pytest.approx(100)
    with pytest.raises(SteelcastError, match="only rename"):
        outlook.budget("next-quarter", money=Money(unit="USD/t"))
    with pytest.raises(SteelcastError, match="hide_prices"):
        run("study", "--workspace", "ws", "--report", "study.html")


def test_a_workspace_takes_other_drivers_and_dates_what_it_saw_arrive(desk):
    desk.publish("2024-07")
    desk.ingest("2024-08-20")
    outlook = steelcast.fit(desk.workspace, drivers=[])
    (note,) = outlook.labels.series
    assert (note.name, str(note.last_month), str(note.released)) == (
        "steel",
        "2024-07",
        "2024-08-20",
    )


def test_a_heading_names_the_unit_and_no_option_renames_it(desk):
    TABLE.rename(columns={"steel": "HRC (€/t)"}).to_csv("prices.csv")
    asked = ("budget", "prices.csv", "--target", "HRC (€/t)", *QUICK_OPTIONS)
    with pytest.raises(SteelcastError, match="only rename"):
        run(*asked, "--unit", "USD/t")
    assert "(USD/t)" in run(*asked, "--unit", "USD/t", "--rate", "1.1").stdout


@pytest.mark.parametrize("package", [steelcast, steelcast_flows])
def test_every_public_name_resolves(package):
    assert all(getattr(package, name) is not None for name in package.__all__)
