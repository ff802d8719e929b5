import numpy as np
import pytest
from scipy.signal import lfilter

from steelcast.estimators.transfer.search import search_transfer
from steelcast.estimators.transfer.specification import Input
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.transfer import TransferSettings
from tests.support.transfer import NAMES, TRUE_FORM, sales_and_indicator, simulated_transfer


def best(y, x, **settings):
    return search_transfer(y, x, NAMES[: x.shape[1]], TransferSettings(**settings))


def test_sales_search_finds_the_delay_and_the_denominator():
    y, x = sales_and_indicator()
    fit = best(y[:-40], x[:-40])
    assert fit.specification.describe(["lead"]) == (
        "ARIMA(0,1,1) + constant + lead (delay 3, denominator 1)"
    )
    assert np.sqrt(np.mean((y - fit.fitted(y, x))[-40:] ** 2)) < 0.26


def test_the_true_form_is_usually_found_among_useless_drivers():
    forms = [best(*simulated_transfer(seed)[:2]).specification for seed in range(30)]
    assert np.mean([{term.column for term in form.inputs} == {1, 3} for form in forms]) >= 0.9
    assert np.mean([form == TRUE_FORM for form in forms]) >= 0.6


@pytest.mark.parametrize("months", [24, 120, 400])
def test_unrelated_random_walks_are_seldom_taken_for_drivers(months):
    walks = np.random.default_rng(months).normal(size=(60, months, 7)).cumsum(axis=1)
    assert np.mean([bool(best(w[:, 0], w[:, 1:]).specification.inputs) for w in walks]) < 0.12


@pytest.mark.parametrize("d", [0, 1, 2])
def test_the_order_of_differencing_is_found(d):
    found = []
    for shocks in np.random.default_rng(d).normal(size=(20, 300)):
        y = lfilter([1], [1, -0.4], shocks)
        for _ in range(d):
            y = y.cumsum()
        found.append(best(y + 50, np.empty((300, 0))).specification.d)
    assert np.mean(np.equal(found, d)) >= 0.8


def test_a_seasonal_term_is_found():
    y = lfilter([1], [1, *[0] * 11, -0.5], np.random.default_rng(0).normal(size=300)).cumsum()
    assert best(y, np.empty((300, 0))).specification.describe([]) == "ARIMA(0,1,0)(1,0,0)[12]"


def test_whatever_is_fixed_stays_fixed():
    y, x, _ = simulated_transfer(0)
    fixed = {"d": 0, "p": 4, "q": 1, "constant": False, "seasonal": True}
    form = best(
        y, x, **fixed, delays={"Noise A": 9}, numerators={"ore": 3}, denominators={"coal": 2}
    ).specification
    assert {name: getattr(form, name) for name in fixed} == fixed
    inputs = {NAMES[term.column]: term for term in form.inputs}
    assert inputs["noise_a"].delay == 9
    assert inputs["ore"].numerator == 3
    assert inputs["coal"].denominator == 2


def test_named_drivers_are_the_only_ones_and_still_get_their_form_searched():
    y, x, _ = simulated_transfer(0)
    ore, useless = best(y, x, drivers=("ore", "noise_b")).specification.inputs
    assert (ore, useless.column) == (Input(1, 2, 0, 1), 2)
    assert best(y, x, drivers=()).specification.inputs == ()


def test_delays_stay_in_their_range():
    inputs = best(*simulated_transfer(0)[:2], min_delay=1, max_delay=1).specification.inputs
    assert inputs
    assert all(term.delay == 1 for term in inputs)


def test_akaike_keeps_more_terms_than_schwarz():
    samples = [simulated_transfer(seed)[:2] for seed in range(10)]
    aic, bic = (
        sum(best(*sample, criterion=name).specification.size for sample in samples)
        for name in ("aic", "bic")
    )
    assert aic > bic


@pytest.mark.parametrize("months", [12, 24, 120])
@pytest.mark.parametrize(("start", "step"), [(0, 0), (5, 0), (700, 0.3)])
def test_constant_and_linear_series_are_continued_exactly(months, start, step):
    line, x = start + step * np.arange(months + 6.0), simulated_transfer(0, months + 6)[1]
    fit = best(line[:months], x[:months])
    np.testing.assert_allclose(fit.forecast(x[months:]), line[months:], atol=1e-6)
    assert np.isnan(fit.ljung_box().p_value)


def test_a_repeated_driver_is_used_once():
    y, x, _ = simulated_transfer(0)
    assert len(best(y, x[:, [1, 1]]).specification.inputs) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"delays": {"oer": 1}}, "no driver 'oer'"),
        ({"min_delay": 4, "max_delay": 2}, "below min_delay"),
        ({"delays": {"ore": 24}}, "Give a longer history"),
    ],
)
def test_impossible_settings_are_refused(settings, message):
    with pytest.raises(SteelcastError, match=message):
        best(*simulated_transfer(0, 24)[:2], **settings)
