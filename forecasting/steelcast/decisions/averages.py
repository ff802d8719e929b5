"""Average prices over several months, and the chance that one exceeds a budget."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.decisions.money import FORECAST_COLUMNS, UNCONVERTED, Money
from steelcast.decisions.paths import QUANTILES
from steelcast.decisions.periods import Tonnes, purchase_plan
from steelcast.decisions.plan.contracts import FLOATING
from steelcast.decisions.plan.lines import Line
from steelcast.decisions.plan.market import Market
from steelcast.decisions.plan.result import probability_above
from steelcast.decisions.plan.tracks import track_of
from steelcast.engine.combination import PUBLISHED
from steelcast.fitted import FittedForecast
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.notices import Notice
from steelcast_schemas.plan import Contract, LineSettings


@dataclass(frozen=True, eq=False)
class BudgetResult:
    summary: pd.DataFrame
    """One row: `target, origin, first_month, last_month`, the average price's `forecast, lo80,
    hi80, lo95, hi95`, then `tonnes, cost, cost_lo80, cost_hi80` if tonnes were given and
    `budget, probability` (of exceeding it, 0 to 1) if a budget was."""
    months: pd.DataFrame
    """`month, tonnes, known, forecast, lo80, hi80, lo95, hi95`. A known month has no range.
    Under a contract these are the prices paid, and a month that it has settled is known."""
    averages: Floats
    """Equally likely values of the average price."""
    notices: tuple[Notice, ...]

    def probability_above(self, budget: float) -> float:
        return probability_above(self.averages, budget)


def average_prices(
    table: pd.DataFrame, prices: pd.Series, plan: pd.Series, settings: ModelSettings
) -> Floats:
    """`sum(tonnes * price) / sum(tonnes)` on each joint path from the last month of `prices`.

    `table` is a backtest that includes that origin. Known months count at their price.
    """
    line = _only_line(Market(str(prices.name), prices, table, settings), plan, FLOATING)
    return line.total / float(plan.sum())


def _only_line(market: Market, plan: pd.Series, contract: Contract, factor: float = 1.0) -> Line:
    """A plan of one line, at the market's price times `factor`."""
    months = pd.PeriodIndex(plan.index)
    terms = LineSettings(target=market.name, tonnes=tuple(plan), contract=contract)
    track = track_of(market, months[-1])
    return Line(market.name, terms, market, months, {market.name: lambda at: factor * track(at)})


def ranges(averages: Floats) -> dict[str, float]:
    """The median, as `forecast`, and the ends of the 80% and 95% ranges."""
    levels = [QUANTILES[end] for end in FORECAST_COLUMNS]
    return dict(zip(FORECAST_COLUMNS, np.quantile(averages, levels), strict=True))


def calendar_averages(outlook: FittedForecast) -> pd.DataFrame:
    """`period, months_known` and the `ranges` of each quarter and year that ends in the horizon."""
    months = pd.period_range(outlook.origin + 1, periods=outlook.settings.horizon)
    rows = []
    for period in (*months.asfreq("Q").unique(), *months.asfreq("Y").unique()):
        within = pd.period_range(period.asfreq("M", "start"), period.asfreq("M", "end"))
        if within[-1] <= months[-1]:
            plan = pd.Series(1.0, index=within)
            averages = average_prices(
                outlook.backtest.table, outlook.prices, plan, outlook.settings
            )
            known = int((within <= outlook.origin).sum())
            rows.append((str(period), known, *ranges(averages).values()))
    return pd.DataFrame(rows, columns=["period", "months_known", *FORECAST_COLUMNS])


def assess_budget(
    outlook: FittedForecast,
    *,
    period: str | None = None,
    tonnes: Tonnes | None = None,
    budget: float | None = None,
    money: Money = UNCONVERTED,
    contract: Contract = FLOATING,
) -> BudgetResult:
    """Cost a `purchase_plan` that ends within the horizon. Prices given are in `money`."""
    plan = purchase_plan(period, tonnes, outlook.origin)
    first, last, prices = plan.index[0], plan.index[-1], outlook.prices
    if budget is not None and not math.isfinite(budget):
        raise SteelcastError(f"The budget is {budget}. Give a price per tonne.")
    if first < prices.index[0]:
        raise SteelcastError(
            f"There are no prices before {prices.index[0]}. Start the period later."
        )
    if last > outlook.origin + outlook.settings.horizon:
        raise SteelcastError(f"The forecast ends before {last}. Make it with a longer horizon.")

    factor = money.factor(prices.iloc[-1])
    market = Market(outlook.target, prices, outlook.backtest.table, outlook.settings)
    line = _only_line(market, plan, contract, factor)
    averages = line.total / float(plan.sum())
    ends = ranges(averages)
    summary = {"target": outlook.target, "origin": outlook.origin}
    summary |= {"first_month": first, "last_month": last, **ends}
    if tonnes is not None:
        total = float(plan.sum())
        summary |= {"tonnes": total, "cost": total * ends["forecast"]}
        summary |= {f"cost_{end}": total * ends[end] for end in ("lo80", "hi80")}
    if budget is not None:
        summary |= {"budget": budget, "probability": probability_above(averages, budget)}

    published = outlook.forecast[outlook.forecast["model"] == PUBLISHED]
    months = factor * published.set_index("month")[list(ends)].reindex(plan.index)
    months["forecast"] = months["forecast"].fillna(factor * prices)
    paid = [*map(line.price, line.months)]
    if contract != FLOATING:
        months = pd.DataFrame(map(ranges, paid), index=plan.index)
    months.insert(0, "known", [len(price) == 1 for price in paid])
    if tonnes is not None:
        months.insert(0, "tonnes", plan)
    notices = (*_notices(outlook, plan, budget, averages, money), *money.assumptions())
    notices += tuple(line.doubts(factor * prices.iloc[-1]))
    return BudgetResult(
        pd.DataFrame([summary]), months.rename_axis("month").reset_index(), averages, notices
    )


def _notices(
    outlook: FittedForecast, plan: pd.Series, budget: float | None, averages: Floats, money: Money
) -> list[Notice]:
    notices, average = list(outlook.notices), np.median(averages)
    if known := int((plan.index <= outlook.origin).sum()):
        words = (
            "Months already known count at the series' value, restated: {known} of {months}."
            if money.converts
            else "Months already known count at their actual price: {known} of {months}."
        )
        notices.append(Notice("months_known", words, known=known, months=len(plan)))
    if budget is not None and average > 0 and not average / 3 < budget < 3 * average:
        words = (
            "The budget is far from the price. It is read as a price per tonne, in the unit of "
            "the results, and not as a total."
        )
        notices.append(Notice("budget_far_from_price", words, "serious"))
    return [*notices, Notice("skill", "{sentence}", sentence=outlook.evaluation.skill.sentence)]
