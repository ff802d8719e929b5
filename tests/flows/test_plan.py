"""The purchasing plan of a workspace, from the command line to the page."""

import shutil

import pandas as pd
import pytest
from typer.testing import CliRunner

import steelcast
from steelcast.fitted import FittedForecast
from steelcast_flows import write_plan
from steelcast_flows.cli.app import app
from steelcast_schemas.errors import SteelcastError
from tests.support.currencies import in_lira
from tests.support.desk import MARKET, Desk
from tests.support.pages import as_number, table_of, text_of

RATE = pd.Series(in_lira(len(MARKET))["fx"].to_numpy(), MARKET.index, name="fx")
PLAN = """
[series.fx]
source = "fred"
id = "fx"
delay_days = 5

[plan]
currency = "TRY"
period = "2024Q3"
budget = 23_456_000

[plan.lines.Coil]
target = "steel"
currency = "USD"
tonnes = "tonnes.csv"
exchange_rate = "fx"
alternatives = { "Offer of 777" = { fixed = 777 } }

[plan.lines.Local]
target = "steel"
tonnes = 100
price = 8642
contract = { reset = "quarter", adder = 358 }
"""


def command(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return " ".join(result.output.split())


@pytest.fixture(scope="module")
def after_a_run(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("plan") / "ws", extra=PLAN)
    RATE[:"2024-06"].to_csv(desk.root / "fx.csv")
    tonnes = "month,Coil,Other\n2024-07,1000,1\n2024-08,0,1\n2024-09,3000,1\n"
    (desk.root / "tonnes.csv").write_text(tonnes)
    desk.run()
    return desk


@pytest.fixture
def desk(after_a_run, tmp_path):
    return Desk.at(shutil.copytree(after_a_run.root, tmp_path / "ws"))


def test_the_table_the_page_and_the_terminal_agree(desk, tmp_path):
    out, page = tmp_path / "plan.csv", tmp_path / "plan.html"
    asked = "--compare", "coil: carry=3", "--out", out, "--report", page
    said = command("plan", "--workspace", desk.root, *asked)
    table = pd.read_csv(out).set_index(["line", "period"])
    assert list(table.loc["Coil", "tonnes"]) == [1000, 0, 3000, 4000]
    assert list(table.loc["Local", "all"][["cost", "lo95"]]) == pytest.approx([2_700_000] * 2)
    july = 1000 * MARKET["steel"]["2024-06"] * RATE["2024-06"]
    assert table["cost"]["Coil", "2024-07"] == pytest.approx(july, rel=0.1)

    html = page.read_text("utf-8")
    shown = table_of(html, "By line")["Cost"]["Total"]
    assert as_number(shown) == pytest.approx(table["cost"]["total", "all"], rel=1e-3)
    assert shown in said and "fx" in table_of(html, "Where the risk lies").index
    for text in (said, text_of(html)):
        assert "Coil, carry=3" in text and "may know more than the model" in text
    assert list(pd.read_csv(tmp_path / "plan_choices.csv")["line"]) == ["Coil", "Coil"]


def test_the_runs_forecasts_are_reused_until_the_settings_change(desk, monkeypatch):
    fresh = {"steel": desk.workspace.outlook("steel"), "fx": RATE[:"2024-06"]}
    with monkeypatch.context() as patch:
        patch.setattr(FittedForecast, "of", None)
        result = desk.workspace.plan()
    assert result.total == pytest.approx(steelcast.plan(fresh, result.settings).total)
    desk.edit("window = 12", "window = 24")
    assert desk.workspace.plan().total != result.total


def test_a_plan_may_end_after_the_workspaces_horizon_without_a_refit(desk, monkeypatch):
    budget = desk.workspace.outlook("steel").budget("2025", tonnes=2)
    monkeypatch.setattr(FittedForecast, "of", None)
    result = desk.workspace.plan(period="2025", lines={"a": {"target": "steel", "tonnes": 2}})
    assert result.enough == pytest.approx(budget.summary["cost_hi80"][0])


def test_hidden_prices_cannot_be_worked_out_from_the_page_or_the_workbook(desk, tmp_path):
    desk.edit("[targets.steel]\n", "[targets.steel]\nhide_prices = true\n")
    book, page = tmp_path / "plan.xlsx", tmp_path / "plan.html"
    command("plan", "--workspace", desk.root, "--out", book)
    write_plan(page, desk.workspace.plan())
    sheets = pd.read_excel(book, None, engine="calamine")
    assert sheets["plan"]["cost"].iloc[-1] == pytest.approx(100)
    for name, sheet in sheets.items():
        assert not (sheet.select_dtypes("number").abs() > 200).any(axis=None), name
    cells = [cell for sheet in sheets.values() for cell in sheet.to_numpy().flat]
    words = [text_of(page.read_text("utf-8")), *(one for one in cells if isinstance(one, str))]
    for secret in ("777", "8,642", "358", "23.46", "million", "4,000"):
        assert secret not in " ".join(words)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('target = "steel"\ncurr', 'target = "stel"\ncurr', "no target. Did you mean 'steel'"),
        ('rate = "fx"', 'rate = "fxx"', "no series or file. Did you mean 'fx'"),
        ('exchange_rate = "fx"', "", "is in USD and the plan in TRY"),
        ("tonnes.csv", "tons.csv", "no such file"),
        ("2024Q3", "2024Q4", "no `tonnes` for 2024-10"),
        ("lines.Coil]", "lines.Strip]", "Call the one to use 'Strip' or 'tonnes'"),
    ],
)
def test_a_slip_in_the_settings_is_named(desk, old, new, words):
    desk.edit(old, new)
    with pytest.raises(SteelcastError, match=words):
        desk.workspace.plan()


def test_the_plans_own_files_are_not_overwritten(desk):
    with pytest.raises(SteelcastError, match="would replace an input"):
        command("plan", "--workspace", desk.root, "--out", desk.root / "tonnes.csv")


def test_a_budget_takes_a_contract(tmp_path):
    prices = MARKET["steel"].copy()
    prices.iloc[-3:] = 850, 880, 910
    prices.to_csv(tmp_path / "index.csv")
    asked = "--target", "steel", "--models", "no_change", "--period", "next-quarter"
    terms = "--contract", "reset=quarter, average=3, adder=120", "--budget", 980
    said = command("budget", tmp_path / "index.csv", *asked, *terms)
    assert "1,000 to 1,000" in said and "budget of 980: 100%" in said


def test_a_stored_assumption_moves_the_plan_and_is_named_beside_the_answer(desk, tmp_path):
    lines = {"a": {"target": "steel", "tonnes": 1}}
    before = desk.workspace.plan(lines=lines).total["cost"]
    desk.edit("[targets.steel]\n", '[targets.steel]\nassume = ["+25% from 2024-07"]\n')
    result = desk.workspace.plan(lines=lines)
    assert result.total["cost"] == pytest.approx(1.25 * before)
    write_plan(tmp_path / "plan.html", result)
    assert '<p class="warning">steel: Your assumption' in (tmp_path / "plan.html").read_text(
        "utf-8"
    )
