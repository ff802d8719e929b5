import numpy as np
import pytest

from steelcast.decisions.contributions import by_member
from steelcast.fitted import FittedForecast
from steelcast_schemas.model import ModelSettings
from tests.support.markets import DRIVERS, history_of, market, priced


def fitted(table, drivers=(), **settings):
    history = history_of(table, "steel", drivers)
    return FittedForecast.of(history, ModelSettings.parse(settings), evidence_months=0)


def published(result):
    return result.forecast.query("model == 'combined'")


def test_slopes_are_published_with_their_constant():
    # No change has no slope to give, so all that was learnt of the steady rise is in the constant.
    rising = priced(100 + 2 * np.arange(60.0))
    result = fitted(rising, members="no_change", combination="wls_unconstrained", transform="none")
    rise = published(result)["forecast"].to_numpy() - 218
    assert rise == pytest.approx(2 * np.arange(1, 13) * (1 - 20 / 48))
    assert result.weights["constant"].to_numpy() == pytest.approx(rise)
    assert result.predict()["combined"].to_numpy() == pytest.approx(218 + rise)
    assert by_member(result).sum(axis="columns").to_numpy() == pytest.approx(rise)


def test_a_constant_price_starts_with_the_same_range_with_or_without_logs():
    flat = priced([720] * 30)
    logs, plain = (
        published(fitted(flat, members="no_change", transform=t)) for t in ("log", "none")
    )
    widths = [(rows["hi80"] - rows["lo80"]).to_numpy() for rows in (logs, plain)]
    # Only in logs do the ranges lean upwards after the first month.
    assert widths[1] == pytest.approx(widths[0][0] * np.arange(1, 13) ** 0.66, rel=0.01)
    assert widths[1].min() > 1


def test_the_transfer_function_says_when_it_drops_its_drivers():
    table = market(120)
    settings = {"members": ["arima_tf", "no_change"], "window": 12}
    assert fitted(table, DRIVERS, **settings).notices == ()
    table.iloc[-1, 1:] *= 1000
    (told,) = (n for n in fitted(table, DRIVERS, **settings).notices if n.kind == "drivers_dropped")
    assert told.values["member"] == "arima_tf"


def test_enormous_free_weights_are_capped_when_predicting_as_they_are_when_publishing():
    rising = priced(100 + 2 * np.arange(60.0))
    result = fitted(rising, members="no_change", combination="wls_unconstrained", transform="none")
    result.weights["constant"] *= 1e6
    assert result.predict()["combined"].to_numpy() == pytest.approx(218 + 4 * 118, abs=0.01)
