"""Scenarios and budgets on pandas tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from steelcast.api import history_of
from steelcast.decisions.averages import BudgetResult, assess_budget
from steelcast.decisions.money import UNCONVERTED, Money
from steelcast.decisions.periods import Tonnes, horizon_for
from steelcast.decisions.scenarios import ScenarioResult, Scenarios, run_scenarios
from steelcast.outlook import make_outlook
from steelcast_schemas.model import ModelSettings


def scenario(
    table: pd.DataFrame,
    target: str,
    drivers: Sequence[str] = (),
    *,
    scenarios: Scenarios,
    money: Money = UNCONVERTED,
    delays: Mapping[str, int] | None = None,
    **settings: Any,
) -> ScenarioResult:
    """Forecast under named scenarios, beside the baseline. The other arguments are `forecast`'s.

    A scenario maps drivers to a move from their last value, such as `"+20% over 6"`, or to a
    series of future values indexed by date.
    """
    history = history_of(table, target, drivers, delays)
    outlook = make_outlook(history, ModelSettings.parse(settings))
    return run_scenarios(outlook, scenarios, money=money)


def budget(
    table: pd.DataFrame,
    target: str,
    drivers: Sequence[str] = (),
    *,
    period: str | None = None,
    tonnes: Tonnes | None = None,
    budget: float | None = None,
    money: Money = UNCONVERTED,
    delays: Mapping[str, int] | None = None,
    **settings: Any,
) -> BudgetResult:
    """The range of a period's average price, and the chance that it exceeds `budget`.

    `period` is `2027`, `2027Q1`, `2027-04:2028-03`, `next-quarter` or, by default, `next-year`.
    `tonnes` is one amount for every month, an amount for each, or a series indexed by date, which
    then sets the default period. The other arguments are `forecast`'s.
    """
    history = history_of(table, target, drivers, delays)
    horizon = horizon_for(
        period, tonnes, history.origins[-1], ModelSettings.parse(settings).horizon
    )
    outlook = make_outlook(history, ModelSettings.parse(settings | {"horizon": horizon}))
    return assess_budget(outlook, period=period, tonnes=tonnes, budget=budget, money=money)
