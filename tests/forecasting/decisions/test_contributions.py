from dataclasses import dataclass, replace

import numpy as np
import pytest

from steelcast.decisions.contributions import by_driver, by_member
from steelcast.models.member import FixedPath
from tests.support.outlooks import market, outlook_of, simulated_outlook


@dataclass
class FollowsTheFirstDriver:
    """Forecasts a change of 3, plus twice that driver's move over the last six months."""

    def forecast(self, sample, driver_paths):
        return np.full(24, 3 + 2 * (sample.x[-1, 0] - sample.x[-7, 0]))


@pytest.mark.parametrize(
    "settings",
    [{}, {"transform": "none"}, {"combination": "wls_unconstrained"}],
    ids=["log", "none", "free weights"],
)
def test_both_splits_add_up_to_the_published_change(settings):
    outlook = outlook_of(market(), **settings)
    change = outlook.forecast.query("model == 'combined'")["forecast"] - outlook.prices.iloc[-1]
    members, (drivers, rest) = by_member(outlook), by_driver(outlook)
    np.testing.assert_allclose(members.sum(axis=1), change, atol=1e-8)
    np.testing.assert_allclose(drivers.sum(axis=1) + rest, change, atol=1e-8)
    np.testing.assert_allclose(members["no_change"], 0, atol=1e-8)
    assert drivers.abs().to_numpy().max() > 0.1


def test_a_known_effect_goes_to_the_driver_that_caused_it():
    outlook = simulated_outlook("none")
    fitted = dict.fromkeys(outlook.fitted, FixedPath(np.zeros(24)))
    outlook = replace(outlook, fitted=fitted | {"arima_tf": FollowsTheFirstDriver()})
    ore, weight = outlook.snapshot.drivers[:, 0], outlook.weights["arima_tf"]
    drivers, rest = by_driver(outlook)
    np.testing.assert_allclose(drivers["iron_ore"], weight * 2 * (ore[-1] - ore[-7]))
    np.testing.assert_allclose(drivers["scrap"], 0)
    np.testing.assert_allclose(rest, weight * 3)
