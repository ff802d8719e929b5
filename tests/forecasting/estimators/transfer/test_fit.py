import numpy as np
import pytest
from scipy.optimize import least_squares
from scipy.signal import lfilter

from steelcast.estimators.polynomials import multiply
from steelcast.estimators.transfer.fit import fit_transfer
from steelcast.estimators.transfer.specification import Input, Specification
from steelcast_schemas.errors import SteelcastError
from tests.support.transfer import (
    NAMES,
    TRUE_FORM,
    TRUE_VALUES,
    sales_and_indicator,
    simulated_transfer,
)

SALES_FORM = Specification(1, 0, 1, True, inputs=(Input(0, 3, 0, 1),))
SALES_REFERENCE = {"constant": 0.030, "ma": 0.567, "numerator": 4.69, "denominator": 0.726}


def test_sales_coefficients_are_near_the_reference():
    table = fit_transfer(*sales_and_indicator(), SALES_FORM).coefficients(["lead"])
    assert list(table["term"]) == list(SALES_REFERENCE)
    assert list(table["lag"]) == [0, 1, 3, 1]
    gaps = (table["coefficient"] - list(SALES_REFERENCE.values())) / table["se"]
    assert gaps.abs().max() < 1.2


def test_sales_reference_is_matched_once_the_denominator_starts_at_rest():
    equations = fit_transfer(*sales_and_indicator(), SALES_FORM).estimate.equations

    def errors(values):
        constant, theta, omega, delta = values
        polynomials = {"ar": [], "ma": [theta], "seasonal": [], 0: [delta]}
        return equations.errors(polynomials, np.array([constant, omega, 0]))

    found = least_squares(errors, [0, 0.3, 4, 0.5]).x
    np.testing.assert_allclose(found, list(SALES_REFERENCE.values()), rtol=1e-3, atol=5e-4)


def test_simulated_coefficients_are_recovered_within_their_standard_errors():
    fits = [fit_transfer(*simulated_transfer(seed)[:2], TRUE_FORM) for seed in range(400)]
    tables = [fit.coefficients(NAMES) for fit in fits]
    z = np.array([(table["coefficient"] - TRUE_VALUES) / table["se"] for table in tables])
    np.testing.assert_allclose(z.mean(axis=0), 0, atol=0.3)
    np.testing.assert_allclose(z.std(axis=0), 1, atol=0.12)
    assert 0.01 < np.mean([fit.ljung_box().p_value < 0.05 for fit in fits]) < 0.11


@pytest.mark.parametrize("d", [0, 1, 2])
def test_regression_with_arima_errors_agrees_with_sarimax(d):
    from statsmodels.tsa.statespace.sarimax import SARIMAX

    generator = np.random.default_rng(d)
    x = generator.normal(size=(612, 1))
    ar = np.convolve([1, -0.6], [1, *[0] * 11, -0.3])
    y = 2 * x[:, 0] + lfilter([1, 0.4], ar, generator.normal(size=612))
    for _ in range(d):
        y, x = y.cumsum(), x.cumsum(axis=0)
    fit = fit_transfer(y[:600], x[:600], Specification(d, 1, 1, False, True, (Input(0),)))
    table = fit.coefficients(["x"]).set_index("term").loc[["numerator", "ar", "ma", "seasonal ar"]]
    ours = table["coefficient"].to_numpy() * [1, 1, -1, 1]

    orders = {"seasonal_order": (1, 0, 0, 12), "concentrate_scale": True}
    changes = np.diff(y[:600], d), np.diff(x[:600], d, axis=0)
    oracle = SARIMAX(*changes, (1, 0, 1), **orders).fit(
        [2, 0.6, 0.4, 0.3], disp=0, cov_type="approx"
    )
    np.testing.assert_allclose(ours, oracle.params, atol=0.015)
    np.testing.assert_allclose(table["se"], oracle.bse, rtol=0.15)
    np.testing.assert_allclose(table["p"], oracle.pvalues, atol=1e-6)
    expected = (
        SARIMAX(y[:600], x[:600], (1, d, 1), **orders).filter(ours).forecast(12, exog=x[600:])
    )
    np.testing.assert_allclose(fit.forecast(x[600:]), expected, atol=1e-3)


def test_ljung_box_agrees_with_statsmodels():
    from statsmodels.stats.diagnostic import acorr_ljungbox

    fit = fit_transfer(*sales_and_indicator(), SALES_FORM)
    expected = acorr_ljungbox(fit.residuals, lags=[24], model_df=1).iloc[0]
    test = fit.ljung_box()
    assert (test.statistic, test.p_value) == pytest.approx(tuple(expected))


def test_the_optimum_and_its_derivatives_hold_for_higher_orders():
    y, x, _ = simulated_transfer(3)
    form = Specification(1, 2, 2, True, True, (Input(1, 2, 1, 2), Input(3, 0, 1, 0)))
    estimate = fit_transfer(y, x, form).estimate
    sizes = np.cumsum([len(estimate.linear), *map(len, estimate.polynomials.values())])

    def errors(values):
        linear, *rest = np.split(values, sizes[:-1])
        polynomials = dict(zip(estimate.polynomials, map(list, rest), strict=True))
        return estimate.equations.errors(polynomials, linear)

    values = np.concatenate([estimate.linear, *estimate.polynomials.values()])
    numeric = [(errors(values - h) - errors(values + h)) / 2e-6 for h in 1e-6 * np.eye(len(values))]
    np.testing.assert_allclose(estimate.jacobian(), numeric, atol=1e-4)
    assert estimate.sse == pytest.approx(2 * least_squares(errors, values).cost, rel=1e-4)


def test_a_drivers_step_arrives_after_its_delay_and_builds_up_geometrically():
    y, x, _ = simulated_transfer(0)
    fit = fit_transfer(y, x, TRUE_FORM)
    omega, delta = fit.coefficients(NAMES).query("variable == 'ore'")["coefficient"]
    held = np.tile(x[-1], (12, 1))
    response = fit.forecast(held + np.eye(6)[1]) - fit.forecast(held)
    expected = [0, 0, *(omega * (1 - delta ** np.arange(1, 11)) / (1 - delta))]
    np.testing.assert_allclose(response, expected, atol=1e-9)


def test_fitted_values_beyond_the_sample_are_one_step_forecasts():
    y, x, shocks = simulated_transfer(1)
    fit = fit_transfer(y[:300], x[:300], TRUE_FORM)
    fitted = fit.fitted(y, x)
    assert np.isnan(fitted).sum() == TRUE_FORM.lead_in
    np.testing.assert_allclose(fitted[:300], fit.fitted())
    for t in (300, 350, 399):
        assert fitted[t] == pytest.approx(fit.forecast(x[t : t + 1], y[:t], x[:t])[0])
    assert np.corrcoef((y - fitted)[300:], shocks[300:])[0, 1] > 0.97


def test_polynomials_stay_stable_and_invertible_when_the_data_are_not():
    shocks, none = np.random.default_rng(0).normal(size=200), np.empty((200, 0))
    explosive = fit_transfer(lfilter([1], [1, -1.03], shocks), none, Specification(0, 2, 0, True))
    overdifferenced = fit_transfer(multiply(shocks, [1.0, 0.0]), none, Specification(0, 0, 2))
    for fit, key in (explosive, "ar"), (overdifferenced, "ma"):
        assert 0.9 < np.abs(np.roots([1, *np.negative(fit.estimate.polynomials[key])])).max() < 1


def test_a_warm_start_and_a_change_of_units_leave_the_forecast_alone():
    y, x, _ = simulated_transfer(2)
    cold = fit_transfer(y, x, TRUE_FORM).forecast(x[-6:])
    warm = fit_transfer(y, x, TRUE_FORM, start=fit_transfer(y[:99], x[:99], Specification(1, 2, 1)))
    np.testing.assert_allclose(warm.forecast(x[-6:]), cold, atol=0.02)
    rescaled = fit_transfer(1e6 * y, 1e-6 * x, TRUE_FORM).forecast(1e-6 * x[-6:])
    np.testing.assert_allclose(rescaled / 1e6, cold)


def test_a_constant_driver_has_no_effect_and_no_standard_error():
    y = simulated_transfer(0)[0]
    fit = fit_transfer(y, np.ones((400, 1)), Specification(1, 1, 0, inputs=(Input(0),)))
    row = fit.coefficients(["flat"]).set_index("variable").loc["flat"]
    assert row["coefficient"] == 0
    assert np.isnan(row["se"])


@pytest.mark.parametrize(
    ("y", "x", "message"),
    [
        (np.ones(9), np.ones((9, 6)), "needs 14 months and has 9"),
        (np.full(30, np.nan), np.ones((30, 6)), "missing values"),
        (np.ones(30), np.ones((29, 6)), "one row of drivers"),
    ],
)
def test_bad_input_is_refused(y, x, message):
    with pytest.raises(SteelcastError, match=message):
        fit_transfer(y, x, TRUE_FORM)
