import numpy as np

from steelcast.models.arima_tf import ArimaTf
from tests.support.markets import market, sample_of


def test_an_unheard_of_move_in_a_driver_does_not_run_away_with_the_forecast():
    table = market(120)
    tuning = ArimaTf().tune(sample_of(table), seed=0)
    table.iloc[-1, 1:] *= 1000
    sample = sample_of(table)
    assert tuning.forecast(sample, sample.driver_paths).max() > np.ptp(sample.y)
    assert abs(ArimaTf().fit(sample, tuning).forecast(sample, sample.driver_paths)).max() < 0.3
