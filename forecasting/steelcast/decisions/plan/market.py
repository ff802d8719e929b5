"""All that a plan needs of one price or exchange rate: its past, and its published forecasts."""

import hashlib
import json
import pickle
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from steelcast.data.history import History
from steelcast.data.vintages import as_months, ordinals
from steelcast.engine.combination import PUBLISHED
from steelcast.engine.currency import forecast_rate
from steelcast.engine.dollars import multiplier
from steelcast.engine.refitting import Cache
from steelcast.fitted import EVIDENCE_MONTHS, FittedForecast
from steelcast.sample import HORIZONS
from steelcast.version import code_version
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import MAX_HORIZON, ModelSettings
from steelcast_schemas.notices import Notice

_PRICES = ["forecast", "lo80", "hi80", "lo95", "hi95", "actual"]


@dataclass(frozen=True, eq=False)
class Market:
    name: str
    prices: pd.Series
    """By month, up to the origin."""
    table: pd.DataFrame
    """The published rows of a backtest that includes the origin."""
    settings: ModelSettings
    notices: tuple[Notice, ...] = ()
    skill: str = ""
    """What the backtest says of the forecast, in a sentence."""
    unit: str = ""
    is_index: bool = False
    label: str = ""
    hide_prices: bool = False
    rate: "Market | None" = None
    """For a price that was forecast in dollars, the exchange rate that it was multiplied by."""
    dollars: "Market | None" = None
    """The other factor, if each month's price is simply the product of the two."""

    @classmethod
    def of(cls, forecast: FittedForecast) -> Self:
        snapshot, currency = forecast.snapshot, forecast.backtest.currency
        rate = dollars = None
        if currency and snapshot.rate is not None:
            months = pd.period_range(end=forecast.origin, periods=len(snapshot.rate))
            settings = ModelSettings(seed=forecast.settings.seed)
            rate = cls(currency.name, pd.Series(snapshot.rate, months), currency.rate, settings)
            if np.array_equal(multiplier(snapshot, HORIZONS.astype(float)), HORIZONS):
                table, prices = _published(currency.dollars), forecast.in_dollars.prices
                dollars = cls(forecast.target, prices, table, forecast.settings)
        return cls(
            forecast.target,
            forecast.prices,
            pd.concat([_published(forecast.backtest.table), forecast.backtest.beyond]),
            forecast.settings,
            forecast.notices,
            forecast.evaluation.skill.sentence,
            rate=rate,
            dollars=dollars,
        )

    @classmethod
    def of_rate(cls, history: History, seed: int = 0) -> Self:
        """From a history whose target is an exchange rate."""
        origins = history.origins[-EVIDENCE_MONTHS - 1 :]
        snapshot = history.snapshot(origins[-1])
        rates = pd.Series(snapshot.target, index=snapshot.months)
        if (rates <= 0).any():
            words = "The exchange rate '{subject}' is not always above zero. Correct it."
            raise SteelcastError(Notice("plan_bad_rate", words, subject=history.target))
        table = forecast_rate(history, MAX_HORIZON, origins)
        return cls(history.target, rates, table, ModelSettings(seed=seed), snapshot.notices)

    @property
    def origin(self) -> pd.Period:
        origin: pd.Period = self.prices.index[-1]
        return origin

    @property
    def rate_name(self) -> str:
        return self.rate.name if self.rate else ""


def remember(market: Market, history: History, cache: Cache) -> None:
    """So that a plan of many targets need not walk through each one's backtest again."""
    cache[_key(history, market.settings)] = json.dumps(_record(market)).encode()


def recall(history: History, settings: ModelSettings, cache: Cache) -> Market | None:
    """The market that was remembered, unless the data, the settings or the code have changed."""
    stored = cache.get(_key(history, settings))
    return _restored(json.loads(stored)) if stored else None


def _published(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["model"] == PUBLISHED]


def _key(history: History, settings: ModelSettings) -> str:
    snapshot = history.snapshot(history.origins[-1])
    data = snapshot.whole_fingerprint, pickle.dumps(snapshot.head_start)
    parts = "market", code_version(), settings.model_dump_json(), data, history.exchange
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _record(market: Market) -> dict[str, Any]:
    rows = market.table
    return {
        "name": market.name,
        "prices": [ordinals(market.prices.index).tolist(), market.prices.tolist()],
        "origins": ordinals(pd.Index(rows["origin"])).tolist(),
        "table": rows[["horizon", *_PRICES]].to_dict("list"),
        "settings": market.settings.model_dump(mode="json"),
        "notices": [notice.record() for notice in market.notices],
        "skill": str(market.skill),
        "factors": [factor and _record(factor) for factor in (market.rate, market.dollars)],
    }


def _restored(record: dict[str, Any]) -> Market:
    table, origins = pd.DataFrame(record["table"]), np.array(record["origins"])
    months = as_months(origins + table["horizon"].to_numpy())
    rate, dollars = (factor and _restored(factor) for factor in record["factors"])
    return Market(
        record["name"],
        pd.Series(record["prices"][1], index=as_months(np.array(record["prices"][0]))),
        table.assign(model=PUBLISHED, origin=as_months(origins), month=months),
        ModelSettings.parse(record["settings"]),
        tuple(map(Notice.of, record["notices"])),
        record["skill"],
        rate=rate,
        dollars=dollars,
    )
