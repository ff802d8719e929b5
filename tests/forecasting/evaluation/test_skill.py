import numpy as np
import pandas as pd
import pytest

from steelcast.evaluation.accuracy import accuracy
from steelcast.evaluation.skill import skill, versus


def table_of(origins=60, **errors):
    """One-month forecasts of a price of 100, each model with these errors."""
    months = pd.period_range("2010-01", periods=origins, freq="M")
    common = {"origin": months, "horizon": 1, "actual": 100.0}
    return pd.concat(
        pd.DataFrame(common | {"model": model, "forecast": 100 + np.resize(error, origins)})
        for model, error in errors.items()
    )


def test_accuracy_against_a_worked_example():
    table = pd.DataFrame(
        [(110, 95, 115, 90, 130, 100), (180, 170, 190, 150, 210, 200), (1, 1, 1, 1, 1, np.nan)],
        columns=["forecast", "lo80", "hi80", "lo95", "hi95", "actual"],
    ).assign(model="a")
    scores = accuracy(table).set_index("model").loc["a"].to_dict()
    assert scores == pytest.approx(
        {"n": 2, "mape": 10, "rmse": 250**0.5, "coverage80": 50, "coverage95": 100, "score80": 40}
    )


@pytest.mark.parametrize(
    ("origins", "combined", "drift", "verdict"),
    [
        (60, [4, 6], 12, "better"),
        (23, [4, 6], 12, "too_early"),
        (60, [0, 19], 12, "unproven"),
        (60, [9, 12], 12, "not_better"),
        # Beating no change under inflation is not skill.
        (60, [4, 6], 3, "not_better"),
    ],
)
def test_the_verdict_does_not_flatter(origins, combined, drift, verdict):
    judged = skill(table_of(origins, combined=combined, no_change=10, random_walk_drift=drift))
    assert judged.verdict == verdict
    assert judged.ratio == pytest.approx(np.resize(combined, origins).mean() / min(10, drift))


def test_negative_statistics_favour_the_model():
    tests = versus(table_of(combined=[4, 6], worse=[9, 10, 11], better=[1, 2])).set_index("model")
    assert tests["mape_ratio"].tolist() == pytest.approx([0.5, 5 / 1.5])
    assert np.sign(tests[["dm", "hln", "wilcoxon_z"]]).to_numpy().tolist() == [[-1] * 3, [1] * 3]
