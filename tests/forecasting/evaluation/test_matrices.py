import numpy as np
import pytest

from steelcast.evaluation.skill import comparison_matrices, versus
from tests.support.outlooks import simulated_outlook


@pytest.mark.parametrize("months_apart", [1, 3])
def test_each_row_is_that_model_against_the_others(months_apart):
    table = simulated_outlook().backtest.table
    table = table[table["origin"].dt.month % months_apart == 0]
    table = table[(table["model"] != "arima_tf") | (table["origin"].dt.year != 2021)]
    matrices = comparison_matrices(table)
    for model in table["model"].unique():
        tests = versus(table, model).set_index("model")
        for name, matrix in matrices.items():
            np.testing.assert_allclose(matrix.loc[model, tests.index], tests[name], atol=1e-6)


def test_without_an_outcome_there_is_no_test():
    hln = comparison_matrices(simulated_outlook().forecast)["hln"]
    assert hln.loc["combined"].drop("combined").isna().all()
