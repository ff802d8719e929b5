"""Numbers, months and model names as a manager reads them."""

import math
import re
from datetime import date

import pandas as pd

from steelcast_schemas.knowledge import ASSUMED, BLENDED, OTHER
from steelcast_schemas.notices import Notice

DASH = "–"

_MODELS = {
    "combined": "Published forecast",
    "arima_tf": "Transfer function ARIMA",
    "ann": "Neural network",
    "lightgbm": "Boosted trees",
    "random_walk_drift": "Average trend",
    "pass_through": "Cost pass-through",
    "equal": "Equal weights",
    ASSUMED: "With your assumptions",
    BLENDED: "Blended with others",
}


def model_name(model: object) -> str:
    if str(model).startswith(OTHER):
        return str(model).removeprefix(OTHER)
    words = re.sub("^(grg|wls)", lambda found: found[0].upper(), str(model)).replace("_", " ")
    return _MODELS.get(str(model), words[:1].upper() + words[1:])


def with_model_name(notice: Notice) -> Notice:
    """A notice about a member, with the name that the page's tables give it."""
    member = notice.values.get("member")
    return notice.but(member=model_name(member)) if isinstance(member, str) else notice


def day_name(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def month_name(month: pd.Period) -> str:
    return month.strftime("%b %Y")


def month_span(months: pd.Series) -> str:
    return " to ".join(dict.fromkeys(map(month_name, (months.min(), months.max()))))


def months_ahead(count: int) -> str:
    return f"{count} month{'' if count == 1 else 's'}"


def decimals_for(price: float) -> int:
    """Enough for three or four significant digits: a forecast is no more exact than that."""
    return max(0, 2 - math.floor(math.log10(abs(price) / 2))) if price else 2


def number(value: float, decimals: int, *, signed: bool = False) -> str:
    if not math.isfinite(value):
        return DASH
    sign = "+" if signed and round(value, decimals) else ""
    return f"{value:{sign}z,.{decimals}f}".replace("-", "−")


def priced(amount: str, unit: str) -> str:
    """The amount with its unit, unless that is the base of an index, such as 1982 = 100."""
    return f"{amount} {unit}" if unit and "=" not in unit else amount


def percent(value: float, decimals: int = 1, *, signed: bool = False) -> str:
    return number(value, decimals, signed=signed) + "%" * math.isfinite(value)


def chance(probability: float) -> str:
    """The paths have too little to say about the far tails to give them a figure."""
    if not 0.025 <= probability <= 0.975:
        return "under 2.5%" if probability < 0.5 else "over 97.5%"
    return f"{probability:.0%}"


def percent_change(new: float, old: float) -> float:
    """Undefined unless both are above zero."""
    return 100 * (new / old - 1) if new > 0 and old > 0 else math.nan
