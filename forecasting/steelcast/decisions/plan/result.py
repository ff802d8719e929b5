"""A costed plan. Every figure is a summary of the same equally likely costs."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.decisions.plan.market import Market
from steelcast_schemas.notices import Notice
from steelcast_schemas.plan import PlanSettings

WHOLE = "all"
"""The period of the rows that cover the whole plan."""
COSTS = {"cost": 0.5, "lo80": 0.1, "hi80": 0.9, "lo95": 0.025, "hi95": 0.975}


def summary(costs: Floats) -> dict[str, float]:
    """The median, as `cost`, and the ends of the 80% and 95% ranges."""
    return dict(zip(COSTS, np.quantile(np.sort(costs), [*COSTS.values()]).tolist(), strict=True))


def probability_above(values: Floats, budget: float) -> float:
    # A value that equals the budget but for rounding does not exceed it.
    return float(np.mean(values > budget + 1e-12 * abs(budget)))


@dataclass(frozen=True, eq=False, repr=False)
class PlanResult:
    settings: PlanSettings
    """Pinned: these mean the same in a later month."""
    months: pd.PeriodIndex
    origin: pd.Period
    """The last month for which any line's price is known."""
    table: pd.DataFrame
    """`line, period, tonnes, cost, lo80, hi80, lo95, hi95` for each line and month, for the period
    `all`, and for the line `total`. `cost` is the median. A line's months also have the median
    `price` per tonne and exchange `rate`, and each row a `status`: actual, settled or forecast."""
    costs: Floats
    """The total cost: a row for each equally likely path, and a column for each month."""
    risks: pd.DataFrame
    """`source, kind, share`: each line's and rate's part in the variance of the total."""
    choices: pd.DataFrame
    """For each `line` and `alternative`: the mean `saving`, the chance of `regret`, the saving's
    `bad_case` and `good_case` (1 in 10 each), the fixed price at which the months it covers
    `break_even`, the budget then `enough` for the whole plan, and a `verdict`: cheaper, dearer or
    unclear, which means within the forecast's error."""
    break_even: Mapping[str, float]
    """For each line, the fixed price that costs as much on average in the months still open."""
    markets: Mapping[str, Market]
    notices: tuple[Notice, ...]

    @property
    def currency(self) -> str:
        return self.settings.currency

    @property
    def label(self) -> str:
        """The banner for every output, such as "Simulated data"."""
        return ". ".join(filter(None, dict.fromkeys(one.label for one in self.markets.values())))

    @property
    def hide_prices(self) -> bool:
        """If one of its targets does, the whole plan must: a sum would give the price away."""
        return any(market.hide_prices for market in self.markets.values())

    @property
    def total(self) -> dict[str, float]:
        """`cost, lo80, hi80, lo95, hi95` of the whole plan."""
        return summary(self.costs.sum(axis=1))

    @property
    def certain(self) -> bool:
        return len(self.costs) == 1

    @property
    def enough(self) -> float:
        """The budget that is enough nine times in ten."""
        return self.total["hi80"]

    @property
    def probability(self) -> float | None:
        """The chance of exceeding the plan's budget, if it has one."""
        budget = self.settings.budget
        return None if budget is None else self.probability_above(budget)

    def probability_above(self, budget: float) -> float:
        return probability_above(self.costs.sum(axis=1), budget)

    @property
    def cumulative(self) -> pd.DataFrame:
        """`month`, and the cost up to its end with the ranges."""
        rows = pd.DataFrame(map(summary, self.costs.cumsum(axis=1).T))
        return rows.set_axis(self.months.rename("month")).reset_index()

    def labelled(self, table: pd.DataFrame, label: str) -> pd.DataFrame:
        """One of its tables, with the currency and the banner that a file must keep."""
        said = {"currency": self.currency, "label": label}
        return table.assign(**{name: text for name, text in said.items() if text})

    def __repr__(self) -> str:
        rows = self.table.loc[self.table["period"] == WHOLE, ["line", "tonnes", *COSTS]]
        heading = f"Purchasing plan, {self.months[0]} to {self.months[-1]} {self.currency}"
        heading = ". ".join(filter(None, (heading.strip(), self.label)))
        lines = [heading, rows.to_string(index=False, float_format="{:,.0f}".format)]
        if self.probability is not None:
            lines.append(f"Chance of exceeding the budget: {self.probability:.0%}")
        return "\n".join(lines)
