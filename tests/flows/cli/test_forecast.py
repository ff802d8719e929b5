"""`steelcast forecast` and `steelcast backtest`."""

import pandas as pd
import pytest

import steelcast
from tests.support.markets import DRIVERS, ENDS, market

OPTIONS = ("--target", "steel", "--drivers", ",".join(DRIVERS))


@pytest.fixture
def prices(tmp_path):
    market(60).to_csv(tmp_path / "prices.csv")
    return tmp_path / "prices.csv"


@pytest.mark.parametrize("command", ["forecast", "backtest"])
def test_it_writes_what_python_returns_without_prefect_or_mlflow(cli, prices, command):
    out, report = prices.with_name("out.csv"), prices.with_name("report.html")
    done = cli(
        *(command, prices, *OPTIONS, "--delay", "coal=1", "--horizon", 6),
        *("--out", out, "--report", report),
        env={"PYTHONPROFILEIMPORTTIME": "1"},
    )
    expected = getattr(steelcast, command)(
        market(60), "steel", DRIVERS, delays={"coal": 1}, horizon=6
    )
    written = pd.read_csv(out)
    assert list(written) == list(expected)
    assert written["month"].tolist() == expected["month"].astype(str).tolist()
    assert written[ENDS].to_numpy() == pytest.approx(expected[ENDS].to_numpy(), rel=1e-9)
    assert "<svg" in report.read_text(encoding="utf-8")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"prefect", "mlflow", "pandas"} == {"pandas"}


def test_a_likely_typo_is_named_and_the_forecast_still_made(cli, tmp_path):
    table = market(60)
    table.loc["2017-03", "steel"] *= 10
    table.to_csv(tmp_path / "typo.csv")
    done = cli("forecast", tmp_path / "typo.csv", *OPTIONS, "--models", "no_change")
    assert "2017-03" in done.stderr
    assert "2020-12" in done.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--target", "stel"), "'steel'"),
        ((*OPTIONS, "--delay", "coal"), "COL=MONTHS"),
        ((*OPTIONS, "--transform", "sqrt"), "--transform: Input should be 'log' or 'none'"),
        ((*OPTIONS, "--report", "out.csv"), "both name"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(cli, prices, options, message):
    done = cli("forecast", prices, *options, "--out", "out.csv", ok=False, cwd=prices.parent)
    [line] = done.stderr.splitlines()
    assert message in line
    assert not prices.with_name("out.csv").exists()


def test_demo_data_never_overwrites(cli, prices):
    before = prices.read_bytes()
    assert "exists" in cli("demo-data", prices, ok=False).stderr
    assert prices.read_bytes() == before
