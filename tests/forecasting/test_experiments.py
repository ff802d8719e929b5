import numpy as np
import pandas as pd
import pytest

import steelcast
from steelcast import experiment
from steelcast.evaluation.comparison import diebold_mariano
from steelcast_schemas.errors import SteelcastError

NAIVE, DRIFT = ["no_change"], ["random_walk_drift"]


@pytest.fixture(scope="module")
def rising():
    """A synthetic price with a steady trend, which drift must beat no change on."""
    random = np.random.default_rng(0)
    steps = 0.01 + 0.005 * random.standard_normal((90, 2))
    months = pd.period_range("2010-01", periods=90, freq="M")
    return pd.DataFrame(100 * np.exp(steps.cumsum(axis=0)), months, ["steel", "ore"])


def test_a_better_trial_is_called_better_with_the_backtests_own_numbers(rising):
    result = experiment(rising, "steel", vary={"members": [DRIFT]}, members=NAIVE)
    current, trial = result.summary.itertuples()
    assert (trial.trial, trial.verdict) == ("members=random_walk_drift", "better")
    assert result.conclusion.startswith("members=random_walk_drift is better")

    def errors(members):
        table = steelcast.backtest(rising, "steel", members=members).dropna()
        table = table[table["model"] == "combined"].set_index("origin")
        return 100 * (table["forecast"] / table["actual"] - 1).abs()

    old, new = errors(NAIVE), errors(DRIFT)
    assert (current.mape, trial.mape) == pytest.approx((old.mean(), new.mean()))
    assert trial.mape_ratio == pytest.approx(new.mean() / old.mean())
    assert trial.hln == pytest.approx(diebold_mariano((new - old).groupby("origin").mean(), 12).hln)


def test_a_grid_is_corrected_for_its_size_and_skips_the_current_settings(rising):
    vary = {"members": [NAIVE, DRIFT], "window": [120, 24]}
    result = experiment(rising, "steel", vary=vary, members=DRIFT)
    summary = result.summary
    assert list(summary["verdict"]) == ["current", "worse", "worse", "identical"]
    assert summary["holm_p"].min() == pytest.approx(3 * summary["hln_p"].min(), rel=1e-9, abs=0)
    assert summary["n"].nunique() == 1
    assert "allowing for the 3 tried. Keep them." in result.conclusion


def test_drivers_vary_and_keep_their_delays(rising):
    vary = {"drivers": [["ORE"]]}
    result = experiment(rising, "steel", vary=vary, delays={"ore": 2}, members=NAIVE)
    assert [trial.drivers for trial in result.trials] == [(), ("ore",)]
    seen = result.trials[1].history.snapshot(rising.index[-1]).drivers
    assert seen[-1, 0] == rising["ore"].iloc[-3]


def test_few_origins_give_no_verdict(rising):
    vary = {"members": [DRIFT]}
    result = experiment(rising, "steel", vary=vary, members=NAIVE, first_origin="2016-01")
    assert result.summary["verdict"].iloc[1] == "too early"
    assert "too early" in result.conclusion


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({"windw": [60]}, "Did you mean 'window'"),
        ({"horizon": [6]}, "no setting to vary 'horizon'"),
        ({"window": 60}, "list of values"),
        ({"members": ["no_change"]}, "list of values"),
        ({"window": [60, 1]}, "Setting window"),
        ({"members": [["no_chnge"]]}, "Did you mean 'no_change'"),
        ({"drivers": [["coal"]]}, "no column 'coal'"),
        ({"window": [120]}, "Nothing differs"),
        ({"seed": range(10**9)}, "at most"),
    ],
)
def test_a_bad_grid_is_refused(rising, vary, message):
    with pytest.raises(SteelcastError, match=message):
        experiment(rising, "steel", vary=vary)
