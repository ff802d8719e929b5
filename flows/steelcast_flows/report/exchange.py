"""The exchange rate's part in a forecast. No price is in it, so an indexed report may show it."""

import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast.fitted import FittedForecast
from steelcast_flows.report.wording import month_name, number, percent

_RATE_DECIMALS = 2


def rate_figures(outlook: FittedForecast) -> pd.DataFrame | None:
    """By month, or None for a price without an exchange rate."""
    if (rate := outlook.rate_forecast) is None:
        return None
    dollars = outlook.in_dollars
    ahead = dollars.forecast[dollars.forecast["model"] == PUBLISHED].set_index("month")["forecast"]
    columns = {
        "Dollar price change, %": 100 * (ahead / dollars.prices.iloc[-1] - 1),
        "Exchange rate": rate["forecast"],
        "80% low": rate["lo80"],
        "80% high": rate["hi80"],
        "Share of the risk, %": 100 * rate["share"],
    }
    return pd.DataFrame(columns).rename_axis("Month")


def rate_table(outlook: FittedForecast) -> pd.DataFrame | None:
    """The same, ready to show."""
    if (figures := rate_figures(outlook)) is None:
        return None
    change, rate, low, high, share = (figures[column] for column in figures)
    decimals = _RATE_DECIMALS * int(rate.min() < 10) + _RATE_DECIMALS * int(rate.min() < 1000)
    columns = {
        "Dollar price": [percent(one, signed=True) for one in change],
        "Exchange rate": [number(one, decimals) for one in rate],
        "Likely (80%)": [
            f"{number(lower, decimals)} to {number(upper, decimals)}"
            for lower, upper in zip(low, high, strict=True)
        ],
        "Share of the risk": [percent(one, 0) for one in share],
    }
    return pd.DataFrame(columns, figures.index).rename(index=month_name)
