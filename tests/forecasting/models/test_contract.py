"""What every member promises, on simulated prices."""

import numpy as np
import pytest

from steelcast.models.registry import MEMBERS
from tests.support.markets import DRIVERS, market, priced, sample_of

pytestmark = pytest.mark.parametrize("member", MEMBERS.values(), ids=MEMBERS)


def fit(member, sample, seed=0):
    return member.fit(sample, member.tune(sample, seed))


def changes(member, sample, seed=0):
    path = fit(member, sample, seed).forecast(sample, sample.driver_paths)
    assert path.shape == (24,)
    assert np.isfinite(path).all()
    return path


@pytest.mark.parametrize("transform", ["log", "none"])
@pytest.mark.parametrize("drivers", [DRIVERS, []])
def test_a_constant_price_stays_where_it_is(member, transform, drivers):
    sample = sample_of(priced([500] * 72), drivers, transform)
    assert np.abs(changes(member, sample)).max() < 1e-4


def test_a_straight_line_goes_on(member):
    sample = sample_of(priced(100 + 2 * np.arange(72)), transform="none")
    slope = 0 if member.name == "no_change" else 2
    assert changes(member, sample) == pytest.approx(slope * np.arange(1, 25), abs=0.05)


def test_the_shortest_history_that_it_accepts_gives_a_moderate_forecast(member):
    for seed in range(5):
        assert abs(changes(member, sample_of(market(member.min_months, seed)))[11]) < 0.7


def test_a_few_gaps_change_little(member):
    whole = market(200)
    gappy = whole.copy()
    gappy.iloc[[20, 21, 22, 90], 0] = np.nan
    gappy.iloc[[50, 150], 1] = np.nan
    assert changes(member, sample_of(gappy))[:3] == pytest.approx(
        changes(member, sample_of(whole))[:3], abs=0.02
    )


def test_the_same_seed_gives_the_same_forecast(member):
    first, second = (changes(member, sample_of(market()), seed=7) for _ in range(2))
    assert np.array_equal(first, second)


def test_it_moves_with_a_driver_if_and_only_if_it_says_so(member):
    table = market(240)
    sample, fitted = sample_of(table), fit(member, sample_of(table))
    table.loc[table.index[-2:], DRIVERS] *= 1.3
    dearer = sample_of(table)
    before, after = (fitted.forecast(s, s.driver_paths) for s in (sample, dearer))
    assert after[2] > before[2] + 0.005 if member.uses_drivers else np.array_equal(after, before)


def test_units_do_not_matter(member):
    table = market()
    rescaled = table.assign(steel=table["steel"] * 1000, coal=table["coal"] / 50)
    assert changes(member, sample_of(rescaled)) == pytest.approx(
        changes(member, sample_of(table)), abs=1e-5
    )


def test_a_driver_may_be_zero_or_negative(member):
    table = market(200)
    signed = table.assign(coal=0.0, scrap=table["scrap"] - table["scrap"].median())
    assert changes(member, sample_of(signed))[0] == pytest.approx(
        changes(member, sample_of(table))[0], abs=0.03
    )
