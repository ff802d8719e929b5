"""Budget against actual: why the months that have passed cost more or less than was approved.

With t tonnes, p the price and r the exchange rate, 0 as approved and 1 as it turned out:

    volume = (t1 - t0) p0 r0,    price = t1 (p1 - p0) r0,    exchange rate = t1 p1 (r1 - r0)

These add up to t1 p1 r1 - t0 p0 r0. A variance above zero means that more was spent.
"""

import numpy as np
import pandas as pd

from steelcast.decisions.plan.result import WHOLE, PlanResult
from steelcast_schemas.plan import TOTAL

PARTS = ["price", "volume", "exchange_rate"]


def monthly_costs(result: PlanResult) -> pd.DataFrame:
    """`line, period, tonnes, cost, rate, status, per_dollar` for each line and month.

    `per_dollar` is the rate within a local price that follows a dollar price, and otherwise NaN.
    """
    table = result.table
    rows = table[(table["line"] != TOTAL) & (table["period"] != WHOLE)]
    rows = rows[["line", "period", "tonnes", "cost", "rate", "status"]].reset_index(drop=True)
    rows["per_dollar"] = np.nan
    for name, line in result.settings.lines.items():
        rate = result.markets[line.target].rate
        if rate is not None and line.contract.fixed is None:
            ahead = rate.table[rate.table["origin"] == rate.origin].set_index("month")["forecast"]
            per_dollar = rate.prices.combine_first(ahead).reindex(result.months, method="nearest")
            rows.loc[rows["line"] == name, "per_dollar"] = per_dollar.to_numpy()
    return rows


def variances(approved: pd.DataFrame, now: pd.DataFrame, last: pd.Period) -> pd.DataFrame:
    """By line, up to the month `last`: tonnes and cost as planned and as spent, and the `PARTS`.

    Both tables are `monthly_costs`. A line that only one of them has is all volume.
    """
    keys = ["line", "period"]
    both = approved.merge(now, "outer", keys, suffixes=("_planned", ""), sort=False)
    both = both[(both["period"] <= str(last)) & (both["status"] != "forecast")]
    t0, c0, t1, c1 = (
        both[name].fillna(0) for name in ("tonnes_planned", "cost_planned", "tonnes", "cost")
    )
    planned = t0 > 0
    at_approved_prices = (t1 * c0 / t0).where(planned, c1)
    # A price that was fixed since, or no longer is, follows the dollar in only one of the tables.
    moves = [both[f"{name}_planned"].astype(float) / both[name] for name in ("rate", "per_dollar")]
    at_approved_rate = (c1 * moves[0].fillna(1) * moves[1].fillna(1)).where(planned, c1)
    parts = pd.DataFrame(
        {
            "planned_tonnes": t0,
            "tonnes": t1,
            "planned": c0,
            "spent": c1,
            "variance": c1 - c0,
            "price": at_approved_rate - at_approved_prices,
            "volume": at_approved_prices - c0,
            "exchange_rate": c1 - at_approved_rate,
        }
    )
    order = dict.fromkeys([*approved["line"], *now["line"]])
    by_line = parts.groupby(both["line"]).sum().reindex(list(order), fill_value=0.0)
    by_line.loc[TOTAL] = np.asarray(by_line.sum())
    return by_line.rename_axis("line")
