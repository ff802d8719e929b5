import pandas as pd
import pytest

from steelcast.data.simulation import simulated_market

MARKUP = "<b>coal & co"


@pytest.fixture
def prices(tmp_path):
    table = simulated_market(pd.Period("2020-11"), months=120).rename(columns={"coal": MARKUP})
    table.to_csv(tmp_path / "prices.csv", index_label="month")
    return ("study", tmp_path / "prices.csv", "--target", "steel")


def test_a_fixed_model_reaches_the_terminal_the_workbook_and_the_page(cli, prices, tmp_path):
    done = cli(
        *(*prices, "--drivers", f"iron_ore,scrap,{MARKUP}", "--from", "2012-02"),
        *("--order", "1,1,0", "--no-constant", "--no-seasonal", "--tf-drivers", "iron_ore"),
        *("--tf-delay", "iron_ore=2", "--numerator", "iron_ore=1", "--denominator", "iron_ore=1"),
        *("--out", "s.xlsx", "--report", "s.html"),
        cwd=tmp_path,
        env={"PYTHONPROFILEIMPORTTIME": "1"},
    )
    sheets = pd.read_excel(tmp_path / "s.xlsx", sheet_name=None, engine="calamine")
    model = "ARIMA(1,1,0) + iron_ore (delay 2, numerator 1, denominator 1)"
    assert list(sheets["samples"].arima_tf) == [model] * 3
    assert len(sheets["series"]) == 106
    page = (tmp_path / "s.html").read_text(encoding="utf-8")
    honest = sheets["accuracy"].query("protocol == 'honest' and model == 'grg_constrained'")
    for text in (done.stdout, page):
        assert (text.count(model), text.count("H015")) == (3, 6)
        assert f"{honest.mape.iloc[0]:.2f}% without" in text
    assert MARKUP not in page
    assert "&lt;b&gt;coal &amp; co" in page
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "pandas" in imported
    assert not imported & {"prefect", "mlflow"}


@pytest.mark.parametrize(
    ("options", "message"),
    [(("--order", "1,1"), "1,1,0"), (("--numerator", "scrap"), "--numerator. Write it as COL=N")],
)
def test_a_malformed_option_says_how_to_write_it(cli, prices, options, message):
    assert message in cli(*prices, "--drivers", "scrap", *options, ok=False).stderr


@pytest.mark.slow
def test_a_workspace_is_studied_from_its_archive_and_logged(cli, tmp_path):
    from mlflow import MlflowClient

    cli("init", tmp_path, "--preset", "demo")
    assert "steelcast run" in cli("study", cwd=tmp_path, ok=False).stderr
    cli("run", "--workspace", tmp_path)
    assert "Simulated" in cli("study", "--holdout", 12, "--out", "s.csv", cwd=tmp_path).stdout

    client = MlflowClient(f"sqlite:///{tmp_path / 'mlflow.db'}")
    (run,) = client.search_runs([client.get_experiment_by_name("studies").experiment_id])
    accuracy = pd.read_csv(tmp_path / "s.csv").set_index(["segment", "protocol", "model"])
    expected = accuracy.mape["full", "honest", "ann"]
    assert run.data.metrics["full/honest/mape/ann"] == pytest.approx(expected)
    assert run.data.params["holdout"] == "12"
    assert "study.html" in [file.name for file in (tmp_path / "mlartifacts").rglob("*")]
