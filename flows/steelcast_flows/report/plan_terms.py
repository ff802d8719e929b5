"""A plan's lines and contracts in words, so that a reader can check every assumption."""

import pandas as pd

from steelcast.decisions.plan.result import WHOLE, PlanResult
from steelcast.decisions.plan.terms import each_month
from steelcast_flows.report.wording import DASH, month_name
from steelcast_schemas.plan import Contract
from steelcast_schemas.units import per_tonne

_HIDDEN = "…"
_RESETS = {
    "month": "Set each month.",
    "quarter": "Set each quarter.",
    "half": "Set each half year.",
    "year": "Set each year.",
}
_PRICED_TERMS = {
    "fixed": "Fixed at {value}.",
    "factor": "Times {value}.",
    "adder": "Plus {value}.",
    "floor": "At least {value}.",
    "cap": "At most {value}.",
    "carry": "Bought ahead, at {value} for each month held.",
}


def contract_in_words(contract: Contract, *, hidden: bool = False) -> str:
    said = []
    if contract.reset or contract.average or contract.lag is not None:
        said += [_RESETS[contract.reset or "month"], _basis(contract)]
    elif contract.fixed is None:
        said.append(
            "The month's own price." if contract.carry is None else "The first month's price."
        )
    for key, words in _PRICED_TERMS.items():
        if (value := getattr(contract, key)) is not None:
            said.append(words.format(value=_HIDDEN if hidden else f"{value:,.10g}"))
    if contract.share < 1:
        said.append(f"Covers {contract.share:.0%} of the tonnes.")
    if contract.first:
        said.append(f"From {_month(contract.first)}.")
    if contract.until:
        said.append(f"Until {_month(contract.until)}.")
    return " ".join(said)


def _basis(contract: Contract) -> str:
    nearest, count = (contract.lag or 0) + 1, contract.average or 1
    if count > 1:
        words = "The mean of the prices {nearest} to {farthest} months before."
    else:
        words = "The price {nearest} months before." if nearest > 1 else "The month before's price."
    return words.format(nearest=nearest, farthest=nearest + count - 1)


def line_in_words(result: PlanResult, name: str, *, hidden: bool) -> dict[str, str]:
    line = result.settings.lines[name]
    market = result.markets[line.target]
    price = f"{line.target} ({market.unit})" if market.unit else line.target
    if line.price is not None:
        level = _HIDDEN if hidden else f"{line.price:,.10g}"
        words = "{level} {currency} per tonne in {month}, moving in proportion to {target}"
        month = _month(line.price_month or "")
        price = words.format(level=level, currency=line.currency, month=month, target=line.target)
    elif (units := per_tonne(market.unit)) != 1:
        price = f"{price}, at {units:,.6g} to the tonne"
    rows = result.table[(result.table["line"] == name) & (result.table["period"] != WHOLE)]
    return {
        "Tonnes a month": _HIDDEN if hidden else _span(rows["tonnes"], "{:,.0f}"),
        "Price": price,
        "Contract": contract_in_words(line.contract, hidden=hidden),
        "Exchange rate": _rate(result, name, rows["rate"]),
    }


def _rate(result: PlanResult, name: str, rates: pd.Series) -> str:
    line = result.settings.lines[name]
    if line.exchange_rate is None:
        return DASH
    if isinstance(line.exchange_rate, str):
        words = "{name}, forecast: {span} {one} per {other}"
        quoted = 1 / rates if line.divide_by_rate else rates
    else:
        words = "Your own: {span} {one} per {other}"
        quoted = each_month(line.exchange_rate, result.months, name, "exchange_rate")
    pair = [result.currency, line.currency or "unit"]
    one, other = reversed(pair) if line.divide_by_rate else pair
    return words.format(
        name=line.exchange_rate, span=_span(quoted, "{:,.4g}"), one=one, other=other
    )


def _span(values: pd.Series, style: str) -> str:
    return " to ".join(dict.fromkeys(map(style.format, (values.min(), values.max()))))


def _month(text: str) -> str:
    return month_name(pd.Period(text, "M"))
