import numpy as np
import pandas as pd
import pytest

from steelcast.evaluation.model_confidence import confidence_set
from steelcast.evaluation.pairwise import compare
from steelcast_schemas.errors import SteelcastError
from tests.support.r_reference import R

TABLE = pd.DataFrame(R["table"])


def test_pairs_come_in_column_order_with_the_documented_columns():
    table = TABLE.assign(month="2020-01", label="x", poor=TABLE.a + 90)
    pairs = compare(table[["month", "poor", "actual", "b", "label", "a"]], "Actual")
    assert " ".join(pairs.columns[:9]) == (
        "model_a model_b n dm dm_p hln hln_p wilcoxon_z wilcoxon_p"
    )
    assert list(pairs.model_a + ">" + pairs.model_b) == ["poor>b", "poor>a", "b>a"]
    assert (pairs.loc[:1, ["dm", "hln", "wilcoxon_z"]] > 0).all(axis=None)
    assert pairs.hln[2] == pytest.approx(-R["hln"][0]["statistic"])
    assert pairs.hln_p_holm.min() == pytest.approx(3 * pairs.hln_p.min())


def test_a_gap_costs_only_the_pairs_it_touches():
    table = TABLE.assign(late=(TABLE.a + 1).where(TABLE.index >= 20), twin=TABLE.a * (1 + 2e-16))
    pairs = compare(table, "actual", 2).set_index(["model_a", "model_b"])
    assert (pairs.n["a", "b"], pairs.n["a", "late"]) == (60, 40)
    assert pairs.hln["b", "late"] == compare(table[20:], "actual", 2, models=["b", "late"]).hln[0]
    twins = pairs.loc["a", "twin"]
    assert (twins.note, twins.hln_p, twins.wilcoxon_p) == ("identical forecasts", 1, 1)


def test_a_noisy_copy_is_encompassed_but_does_not_encompass():
    noisy = TABLE.a + np.random.default_rng(0).normal(0, 15, 60)
    pair = compare(TABLE.assign(b=noisy), "actual").iloc[0]
    assert pair.a_encompasses_b_p > 0.05 > pair.b_encompasses_a_p


def test_a_backtest_is_compared_at_the_horizon():
    wide = TABLE.assign(origin=pd.period_range("2015-01", periods=60, freq="M"))
    long = wide.melt(["origin", "actual"], var_name="model", value_name="forecast")
    backtest = pd.concat([long.assign(horizon=1, forecast=0.0), long.assign(horizon=2)])
    pd.testing.assert_frame_equal(compare(backtest, "actual", 2), compare(TABLE, "actual", 2))


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TABLE.drop(columns="b"), {}, "needs two forecasts"),
        (TABLE.rename(columns={"actual": "actuals"}), {}, "Did you mean 'actuals'"),
        (TABLE.assign(b=["oops", *TABLE.b[1:]]), {}, "'oops' in column 'b'"),
        (TABLE.assign(b=np.inf), {}, "'inf' .* not a number"),
        (TABLE[:3], {"horizon": 3}, "needs .* rows"),
        (TABLE, {"horizon": 0}, "1 or more"),
        (TABLE, {"loss": "squares"}, "Did you mean 'squared'"),
        (TABLE.assign(actual=0.0), {"loss": "percentage"}, "other than zero"),
        (pd.DataFrame(np.ones((20, 300))).assign(actual=1), {}, "too many"),
    ],
)
@pytest.mark.parametrize("function", [compare, confidence_set])
def test_bad_input_names_its_cause(function, table, options, message):
    with pytest.raises(SteelcastError, match=message):
        function(table, "actual", **options)


def test_the_confidence_set_drops_the_poor_and_keeps_twins():
    table = TABLE.assign(poor=TABLE.a + 40, twin=TABLE.a)[["poor", "actual", "twin", "a"]]
    result = confidence_set(table, "actual")
    assert list(result.model) == ["twin", "a", "poor"]
    assert list(result.in_set) == [True, True, False]


def test_a_constant_gap_in_loss_is_decided_without_a_variance():
    table = pd.DataFrame({"actual": np.zeros(16), "far": 3.0, "near": 1.0, "same": -1.0})
    assert list(confidence_set(table, "actual").mcs_p) == [1, 1, 0]
    assert confidence_set(table, "actual", models=["near", "same"]).in_set.all()


def test_equally_good_forecasts_stay_together_about_as_often_as_stated():
    draws = np.random.default_rng(0).normal(size=(100, 100, 3))
    kept = [confidence_set(pd.DataFrame(d).assign(y=0), "y").in_set.all() for d in draws]
    assert np.mean(kept) == pytest.approx(0.9, abs=0.08)


def test_rows_are_put_in_order_of_their_dates():
    months = pd.period_range("2015-01", periods=60, freq="M")
    for dated in (TABLE.assign(month=months.strftime("%b %Y")), TABLE.set_axis(months)):
        shuffled = dated.sample(frac=1, random_state=0)
        pd.testing.assert_frame_equal(compare(shuffled, "actual", 3), compare(TABLE, "actual", 3))
