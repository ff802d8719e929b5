import pandas as pd
import pytest

from tests.support.r_reference import R

TABLE = pd.DataFrame(R["table"], pd.period_range("2015-01", periods=60, freq="M", name="month"))
CASE = next(case for case in R["hln"] if (case["horizon"], case["loss"]) == (4, "absolute"))
OPTIONS = ("--actual", "actual", "--horizon", 4, "--loss", "absolute")


def test_a_file_gets_the_results_of_r_without_heavy_imports(cli, tmp_path):
    TABLE.assign(twin=TABLE.a).to_csv(tmp_path / "f.csv")
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    done = cli("compare", "f.csv", *OPTIONS, "--out", "o.csv", cwd=tmp_path, env=env)
    pairs = pd.read_csv(tmp_path / "o.csv")
    assert list(pairs.model_a + pairs.model_b) == ["ab", "atwin", "btwin"]
    assert (pairs.hln[0], pairs.hln_p[0]) == pytest.approx((CASE["statistic"], CASE["p"]))
    assert "identical forecasts" in done.stdout
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "pandas" in imported
    assert not imported & {"prefect", "mlflow", "arch", "statsmodels", "scipy.stats"}


def test_a_backtest_and_its_confidence_set(cli, tmp_path):
    long = TABLE.reset_index().melt(["month", "actual"], var_name="model", value_name="forecast")
    bounds = dict.fromkeys(("lo80", "hi80", "lo95", "hi95"), long.forecast)
    long = long.assign(target="steel", horizon=4, origin=long.month - 4, **bounds)
    long.to_csv(tmp_path / "f.csv", index=False)
    cli("compare", "f.csv", *OPTIONS, "--confidence-set", "--out", "o.xlsx", cwd=tmp_path)
    sheets = pd.read_excel(tmp_path / "o.xlsx", sheet_name=None, engine="calamine")
    assert sheets["pairs"].hln.item() == pytest.approx(CASE["statistic"])
    assert list(sheets["confidence_set"].model) == ["a", "b"]


def test_a_misspelt_column_is_one_line(cli, tmp_path):
    TABLE.to_csv(tmp_path / "f.csv")
    done = cli("compare", tmp_path / "f.csv", "--actual", "actul", ok=False)
    assert "Did you mean 'actual'?" in done.stderr
