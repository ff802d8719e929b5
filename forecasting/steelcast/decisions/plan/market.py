"""All that a plan needs of one price or exchange rate: its past, and its published forecasts."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from steelcast.data.history import History
from steelcast.engine.combination import PUBLISHED
from steelcast.engine.currency import forecast_rate
from steelcast.fitted import EVIDENCE_MONTHS, FittedForecast
from steelcast_schemas.model import MAX_HORIZON, ModelSettings
from steelcast_schemas.notices import Notice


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
    rate: str = ""
    """For a price forecast as `dollars` times an exchange rate, that rate's name."""
    dollars: "Market | None" = None

    @classmethod
    def of(cls, forecast: FittedForecast) -> Self:
        table = forecast.backtest.table
        return cls(
            forecast.target,
            forecast.prices,
            table[table["model"] == PUBLISHED],
            forecast.settings,
            forecast.notices,
            forecast.evaluation.skill.sentence,
        )

    @classmethod
    def of_rate(cls, history: History, seed: int = 0) -> Self:
        """From a history whose target is an exchange rate."""
        origins = history.origins[-EVIDENCE_MONTHS - 1 :]
        snapshot = history.snapshot(origins[-1])
        rates = pd.Series(snapshot.target, index=snapshot.months)
        table = forecast_rate(history, MAX_HORIZON, origins)
        return cls(history.target, rates, table, ModelSettings(seed=seed), snapshot.notices)

    @property
    def origin(self) -> pd.Period:
        origin: pd.Period = self.prices.index[-1]
        return origin
