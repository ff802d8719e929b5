import numpy as np
import pytest
from scipy.signal import lfilter
from statsmodels.regression.linear_model import GLSAR
from statsmodels.tsa.ar_model import AutoReg

from steelcast.models.pass_through import PassThrough
from tests.support.markets import priced, sample_of


def test_with_a_flat_prior_it_is_statsmodels_regression_with_autoregressive_errors():
    random = np.random.default_rng(0)
    cost = 100 + random.standard_normal(241).cumsum()
    gap = lfilter([1], [1, -0.6, -0.2], 0.5 * random.standard_normal(240))
    table = priced(50 + 2 * cost[:-1] + gap).assign(scrap=cost[1:])
    sample = sample_of(table, ["scrap"], "none")
    fit = PassThrough(spans=(240,), max_delay=1, freedom=1e6, rounds=50).fit(sample, None)

    past = fit.market.past(sample)
    price, costs = past[1:, 0], np.column_stack([past[:-1, 1], np.ones(239)])
    slopes = GLSAR(price, costs, rho=fit.persistence[0, 0]).fit().params
    errors = AutoReg(price - costs @ slopes, 2, trend="n").fit()
    assert fit.slopes[0, 0] == pytest.approx(slopes, rel=1e-6)
    assert fit.persistence[0, 0] == pytest.approx(errors.params, rel=1e-6)
    assert errors.params == pytest.approx([0.6, 0.2], abs=0.12)
    assert slopes[0] * fit.market.scale[0] / fit.market.scale[1] == pytest.approx(2, abs=0.1)

    levels = slopes @ [past[-1, 1], 1] + errors.forecast(24)
    expected = fit.market.complete(sample, levels - price[-1])
    assert fit.forecast(sample, sample.driver_paths) == pytest.approx(expected, abs=1e-5)
