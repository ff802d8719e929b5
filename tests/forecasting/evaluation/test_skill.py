import numpy as np
import pandas as pd
import pytest

from steelcast.evaluation.accuracy import accuracy
from steelcast.evaluation.comparison import diebold_mariano
from steelcast.evaluation.skill import Errors, challengers, skill, versus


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
        (23, [4, 6], 12, "too early"),
        (60, [0, 19], 12, "no clear difference"),
        (60, [9, 12], 12, "worse"),
        # Beating no change under inflation is not skill.
        (60, [4, 6], 3, "worse"),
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


def test_a_variance_that_is_tiny_by_chance_does_not_pass_for_skill():
    draws = np.random.default_rng(0).uniform(5, 10, (1000, 2, 60))
    errors = Errors(table_of(a=1, b=1).assign(horizon=12))

    def tested(a, b):
        errors.by_model = {"a": a, "b": b}
        return errors.test("a", "b").test.hln_p

    plain = np.array([diebold_mariano(a - b, 12).hln_p for a, b in draws])
    cautious = np.array([tested(a, b) for a, b in draws])
    assert (cautious >= plain - 1e-6).all()
    assert np.mean(cautious < 0.001) < np.mean(plain < 0.001) / 3
    assert 0.02 < np.mean(cautious < 0.05) < 0.1 < np.mean(plain < 0.05)


def test_challengers_get_every_verdict():
    errors = {"now": [4, 6], "twin": [4, 6], "good": [1, 2, 1], "bad": [9, 11, 9], "near": [6.1, 4]}
    tests = challengers(table_of(**errors), "now")
    assert list(tests["verdict"]) == ["identical", "better", "worse", "no clear difference"]
    assert tests.at["good", "mape_ratio"] == pytest.approx(4 / 15)
    assert tests["holm_p"].min() == pytest.approx(4 * tests["hln_p"].min())
    assert challengers(table_of(23, **errors), "now").at["good", "verdict"] == "too early"
