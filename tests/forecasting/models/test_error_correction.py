from dataclasses import replace

import numpy as np
import pytest
from statsmodels.tsa.api import VAR

from steelcast.models import error_correction
from steelcast.models.error_correction import ErrorCorrection
from tests.support.markets import market, sample_of

SAMPLE = sample_of(market(240))


def forecast(member):
    fit = member.fit(SAMPLE, None)
    return fit.market, fit.forecast(SAMPLE, SAMPLE.driver_paths)


def test_with_a_flat_prior_and_even_noise_it_is_statsmodels_var_in_levels(monkeypatch):
    monkeypatch.setattr(error_correction, "volatility", np.ones_like)
    joint = error_correction.market_of(SAMPLE)
    related = replace(joint, relevance=np.ones_like(joint.relevance))
    monkeypatch.setattr(error_correction, "market_of", lambda sample: related)
    _, ours = forecast(ErrorCorrection(spans=(240,), own_freedom=1e6, cross_freedom=1e6))
    centred = joint.past(SAMPLE) - joint.past(SAMPLE).mean(axis=0)
    assert centred.shape[1] > 1
    levels = VAR(centred).fit(3, trend="n").forecast(centred[-3:], 24)[:, 0]
    assert ours == pytest.approx(joint.complete(SAMPLE, levels - centred[-1, 0]), abs=1e-7)


def test_with_no_freedom_it_is_a_random_walk():
    joint, ours = forecast(ErrorCorrection(own_freedom=0, cross_freedom=0))
    assert ours == pytest.approx(joint.complete(SAMPLE, np.zeros(24)), abs=1e-12)
