"""`steelcast scenario`, `budget` and `report`."""

import pandas as pd
import pytest
from typer.testing import CliRunner

from steelcast.decisions.averages import assess_budget
from steelcast.decisions.money import Money
from steelcast_flows.cli.app import app
from steelcast_flows.cli.question_input import read_scenarios, read_tonnes
from steelcast_schemas.errors import SteelcastError
from tests.support.desk import Desk
from tests.support.outlooks import DRIVERS, HOSTILE, MEMBERS, market, simulated_outlook

SERIES = (
    *("prices.csv", "--target", "steel"),
    *("--drivers", ",".join(DRIVERS), "--models", ",".join(MEMBERS)),
)
OWN_INDEX = 'targets.steel.index = true\nseries.steel = { source = "file", path = "prices.csv" }'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    market().to_csv("prices.csv")
    return tmp_path


@pytest.fixture
def stocked(folder):
    desk = Desk(folder)
    desk.edit("[targets.steel]\n", "[targets.steel]\nindex = true\n")
    desk.ingest()


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def test_typed_scenarios():
    typed = ["Dear: iron ore +20% over 6 months, hrc-eu=-2.5%", "coal+5%", "Nothing:"]
    assert read_scenarios(typed, []) == {
        "Dear": {"iron ore": "+20% over 6 months", "hrc-eu": "-2.5%"},
        "coal+5%": {"coal": "+5%"},
        "Nothing": {},
    }


@pytest.mark.parametrize(
    "typed", [["ore 20%"], ["ore +2,5%"], ["ore +5% soon"], ["ore +5%, ore +6%"], ["a:", "a:"]]
)
def test_an_unclear_scenario_is_refused(typed):
    with pytest.raises(SteelcastError):
        read_scenarios(typed, [])


@pytest.mark.parametrize("typed", ["1,200", "plan.cvs", "prices.csv"])
def test_unclear_tonnes_are_refused(folder, typed):
    with pytest.raises(SteelcastError, match=typed):
        read_tonnes(typed)


def test_advice_about_an_option_is_not_left_standing_for_a_plan(folder):
    (folder / "plan.csv").write_text("month,tonnes\n2024-07,ten\n2024-08,20\n2024-09,30\n")
    with pytest.raises(SteelcastError, match=r"change plan\.csv itself"):
        read_tonnes("plan.csv")


def test_weekly_tonnes_are_refused_rather_than_averaged(folder):
    weeks = pd.date_range("2024-07-01", periods=13, freq="7D", name="week")
    pd.DataFrame({"tonnes": 100}, index=weeks).to_csv("plan.csv")
    with pytest.raises(SteelcastError, match="one row for each month"):
        read_tonnes("plan.csv")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["prices.csv"], "--target"),
        (["prices.csv", "--workspace", "."], "Choose one"),
        (["--workspace", "own", "--delay", "scrap=1"], "its own sources"),
        (["--workspace", "own", "--sheet", "2"], "its own sources"),
        ([*SERIES, "--delay", "coal=1"], "no driver 'coal'"),
        ([*SERIES, "--delay", "scrap=1", "--delay", "scrap=2"], "twice"),
        ([], "steelcast.toml"),
    ],
)
def test_a_question_needs_one_subject(folder, arguments, cause):
    (folder / "own").mkdir()
    (folder / "own" / "steelcast.toml").write_text(OWN_INDEX)
    with pytest.raises(SteelcastError, match=cause):
        run("budget", *arguments)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--out", "report.pdf"], r"\.html or \.xlsx"),
        (["--out", "a.html", "--rate", "40"], "--price"),
        (["--out", "a.html", "--unit", "EUR/t"], "only rename it. Add your own price"),
    ],
)
def test_a_report_that_would_make_no_sense_is_refused(stocked, arguments, cause):
    with pytest.raises(SteelcastError, match=cause):
        run("report", *arguments)


@pytest.mark.parametrize("question", [("budget", "--tonnes"), ("scenario", "--path")])
def test_an_answer_never_replaces_its_question(folder, question):
    (folder / "plan.csv").write_text("month,scrap\n2024-07,400\n")
    with pytest.raises(SteelcastError, match="would replace"):
        run(*question, "plan.csv", *SERIES, "--out", str(folder / "plan.csv"))


def test_an_answer_never_replaces_a_workspaces_prices(stocked):
    with pytest.raises(SteelcastError, match="would replace"):
        run("budget", "--out", "steel.csv")


def test_a_path_from_a_spreadsheet_equals_the_same_move_typed(folder):
    dearer = market()[list(DRIVERS)].iloc[-1] * 1.2
    pd.DataFrame([dearer] * 2, index=["2024-06", "2024-07"]).rename_axis("month").to_csv("view.csv")
    typed = f"{HOSTILE}: iron_ore +20%, scrap +20%"
    output = run("scenario", *SERIES, "--what-if", typed, "--path", "view.csv", "--out", "out.csv")
    assert "of the weight is on members that ignore" in output
    table = pd.read_csv("out.csv").pivot(index="month", columns="scenario", values="forecast")
    assert list(table["view"]) == pytest.approx(list(table[f"'{HOSTILE}"]))
    assert table["view"].iloc[-1] > table["baseline"].iloc[-1]


def test_a_budget_from_a_plan_in_own_money(folder):
    (folder / "plan.csv").write_text("month,week,Tonnes\n2024-05,1,10\n2024-06,2,0\n2024-07,3,30\n")
    own = ("--price", "780", "--unit", "EUR/t", "--budget", "790")
    output = run("budget", *SERIES, "--tonnes", "plan.csv", *own, "--out", "out.xlsx")
    question = {"period": "2024-05:2024-07", "tonnes": [10, 0, 30], "budget": 790}
    expected = assess_budget(simulated_outlook(), **question, money=Money(780)).summary.iloc[0]
    assert f"budget of 790: {expected['probability']:.0%}" in output
    assert "(EUR/t)" in output
    sheets = pd.read_excel("out.xlsx", sheet_name=None, engine="openpyxl")
    assert sheets["budget"]["cost"].item() == pytest.approx(expected["cost"])
    assert sheets["budget"]["unit"].item() == "EUR/t"
    assert sheets["months"]["forecast"][0] == pytest.approx(780)


@pytest.mark.slow
def test_questions_to_a_workspace_start_from_its_forecast_and_leave_it_alone(cli, tmp_path):
    def files():
        kept = (tmp_path / "steelcast.db", *(tmp_path / "outputs").rglob("*.*"))
        return {path: path.read_bytes() for path in kept}

    cli("init", tmp_path, "--preset", "demo")
    cli("run", "--workspace", tmp_path)
    before = files()
    cli("scenario", "--what-if", "iron_ore +20% over 6", "--out", "out.csv", cwd=tmp_path)
    answer = cli("budget", "--workspace", tmp_path, "--period", "next-year", "--budget", "700")
    cli("report", "--price", "780", "--unit", "EUR/t", "--out", "ours.html", cwd=tmp_path)
    cli("report", "--index", "--out", "shared.xlsx", cwd=tmp_path)
    other = cli("budget", "--models", "no_change", cwd=tmp_path)
    assert files() == before
    assert "last issued" in other.stderr
    assert "last issued" not in answer.stderr
    assert "from 780 EUR/t in" in (tmp_path / "ours.html").read_text(encoding="utf-8")
    shared = pd.read_excel(tmp_path / "shared.xlsx", "Chart data", engine="openpyxl")
    assert shared["Actual"].dropna().iloc[-1] == pytest.approx(100)
    assert "simulated" in answer.stdout.lower()

    scenarios = pd.read_csv(tmp_path / "out.csv")
    (issued,) = map(pd.read_csv, tmp_path.glob("outputs/*/*/forecast.csv"))
    baseline = scenarios.query("scenario == 'baseline'")["forecast"]
    assert list(baseline) == pytest.approx(list(issued.query("model == 'combined'")["forecast"]))
    assert scenarios["label"].str.contains("(?i)simulated").all()
