import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

from steelcast import compare, confidence_set, drift
from steelcast.evaluation.api import accuracy, skill
from steelcast.evaluation.summary import Evaluation
from steelcast_schemas.errors import SteelcastError
from tests.forecasting.evaluation.test_skill import table_of

TABLE = table_of(combined=[4, 6], no_change=[9, 11, 10], random_walk_drift=12).assign(
    target="steel", month=lambda table: table["origin"] + 1
)
VERBS = {
    "accuracy": accuracy,
    "skill": lambda table: pd.DataFrame([skill(table)]),
    "compare": lambda table: compare(table, "actual"),
    "confidence_set": lambda table: confidence_set(table, "actual"),
    "drift": drift,
}


def test_targets_are_scored_apart():
    both = pd.concat([TABLE, TABLE.assign(target="ore", forecast=150.0)])
    scores = accuracy(both).set_index(["target", "model"])["mape"]
    assert (scores["steel", "combined"], scores["ore", "combined"]) == (5, 50)
    with pytest.raises(SteelcastError, match="several targets"):
        skill(both)


def test_models_are_compared_on_the_same_rows_but_our_own_record_stays_whole():
    table = table_of(combined=[20] * 50 + [2] * 10, young=[np.nan] * 50 + [3] * 10)
    scores = accuracy(table)
    assert scores[["n", "mape"]].to_numpy().tolist() == [[10, 2], [10, 3]]
    assert scores.attrs["notices"][0].values["count"] == 50
    evaluation = Evaluation(table)
    for own in (accuracy(table, same_rows=False), evaluation.by_model):
        assert own[["n", "mape"]].to_numpy().tolist() == [[60, 17], [10, 3]]
    assert evaluation.versus["mape_ratio"].item() == pytest.approx(2 / 3)


def test_a_model_without_intervals_has_no_coverage():
    low = np.where(TABLE["model"] == "combined", 90, np.nan)
    coverage = accuracy(TABLE.assign(lo80=low, hi80=low + 30))["coverage80"]
    assert coverage.tolist() == pytest.approx([100, np.nan, np.nan], nan_ok=True)


def test_skill_says_that_the_naive_rows_are_missing():
    with pytest.raises(SteelcastError, match="no_change and random_walk_drift are missing"):
        skill(TABLE[TABLE["model"] == "combined"])


@pytest.mark.parametrize("verb", VERBS)
def test_a_table_means_the_same_however_it_comes(verb):
    text = TABLE.to_csv(index=False)
    forms = pd.read_csv(io.StringIO(text)), pl.read_csv(text.encode()), pl.from_pandas(TABLE)
    for table in (*forms, TABLE.set_index(["origin", "model"])):
        pd.testing.assert_frame_equal(VERBS[verb](table), VERBS[verb](TABLE))


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"month": ["2024-01"], "steel": [600.0]}),
        TABLE.drop(columns="actual"),
        TABLE.drop(columns="forecast"),
        TABLE.assign(forecast="high"),
        TABLE.assign(origin="soon"),
        pd.concat([TABLE, TABLE]),
        "backtest.csv",
    ],
)
def test_a_wrong_table_is_refused_in_words(verb, table):
    with pytest.raises(SteelcastError):
        VERBS[verb](table)
