import numpy as np
import pandas as pd
import pytest

from steelcast.paper.trends import trend


@pytest.fixture
def file(tmp_path):
    """Synthetic, undated columns of 40 and 5 values."""
    steel = 500 + np.random.default_rng(0).normal(1, 3, 40).cumsum() + np.resize([9, 0, -9, 0], 40)
    table = pd.DataFrame({"steel": pd.Series(steel), "ore": pd.Series([-3.5, -1.5, 0.5, 2.5, 4.5])})
    table.to_csv(tmp_path / "series.csv", index=False)
    return tmp_path / "series.csv"


def test_the_command_writes_what_the_api_returns(cli, file, tmp_path):
    done = cli("trend", file, "--initial", "global", "--out", tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv")
    assert list(written)[:8] == [
        "series",
        "method",
        "name",
        "alpha",
        "beta",
        "phi",
        "level",
        "slope",
    ]
    expected = trend(pd.read_csv(file), "global")
    pd.testing.assert_frame_equal(written, expected, check_dtype=False, rtol=1e-4)
    assert "Straight line" in done.stdout


def test_options_reach_the_extensions(cli, file, tmp_path):
    done = cli(
        *(
            "trend",
            file,
            "--season",
            4,
            "--variance",
            "relative",
            "--random-coefficient",
            "--arima",
        ),
        *("--horizon", 6, "--out", tmp_path / "out.xlsx", "--forecast-out", tmp_path / "next.csv"),
    )
    row = pd.read_excel(tmp_path / "out.xlsx", engine="calamine").iloc[0]
    assert row["season_1"] == pytest.approx(9, abs=3)
    assert row["sigma"] < 0.02
    assert {"gamma", "theta_5", "rc_gain_3", "rc_sigma"} <= set(row.index)
    assert list(pd.read_csv(tmp_path / "next.csv")["horizon"]) == [1, 2, 3, 4, 5, 6]
    assert "'ore' is left out" in done.stderr


def test_a_month_left_out_of_a_dated_file_is_interpolated(cli, file):
    months = pd.period_range("2020-01", periods=40, freq="M", name="month")
    pd.read_csv(file).set_axis(months).drop(months[20]).to_csv(file)
    assert "'steel' has gaps: interpolated 1" in cli("trend", file, "--season", 4).stderr


def test_a_bad_horizon_writes_nothing(cli, file, tmp_path):
    done = cli("trend", file, "--horizon", 0, "--out", tmp_path / "out.csv", ok=False)
    assert "Give 1 to 600" in done.stderr
    assert not (tmp_path / "out.csv").exists()
