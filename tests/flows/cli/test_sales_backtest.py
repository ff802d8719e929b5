import numpy as np
import pandas as pd

from tests.support.transfer import sales_and_indicator


def test_the_monthly_member_finds_box_and_jenkins_transfer_function(cli, tmp_path):
    sales, lead = sales_and_indicator()
    months = pd.period_range("2000-01", periods=len(sales), freq="M", name="month")
    pd.DataFrame({"sales": sales, "lead": lead[:, 0]}, months).to_csv(tmp_path / "sales.csv")
    cli(
        *("backtest", "sales.csv", "--target", "sales", "--drivers", "lead", "--transform", "none"),
        *("--models", "arima_tf", "--horizon", 1, "--out", "backtest.csv"),
        cwd=tmp_path,
    )
    rows = pd.read_csv(tmp_path / "backtest.csv", index_col=["model", "month"])
    forecasts = rows.forecast["arima_tf"][months[-40:].astype(str)].to_numpy()
    # A regression on the right lag, without the denominator, gives 0.65.
    assert np.sqrt(np.mean((forecasts - sales[-40:]) ** 2)) <= 0.26
