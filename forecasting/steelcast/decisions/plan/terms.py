"""A plan's settings, checked against its markets and pinned so that they keep their meaning."""

import re
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from steelcast.decisions.periods import by_month, months_of
from steelcast.decisions.plan.contracts import covers
from steelcast.decisions.plan.market import Market
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import MAX_HORIZON
from steelcast_schemas.names import suggest
from steelcast_schemas.notices import Notice
from steelcast_schemas.plan import ByMonth, Contract, LineSettings, PlanSettings
from steelcast_schemas.units import currency_code, currency_sign, rate_is_inverted

# A rate of the user's own is taken as the manual says, unless it is this far from 1.
_FAR_FROM_PAR = 2.5


def parse_plan(given: PlanSettings | Mapping[str, Any]) -> PlanSettings:
    """Settings from Python, in which numbers by month may be a series indexed by date."""

    def plain(key: str, value: Any) -> Any:
        if isinstance(value, pd.Series):
            return {str(month): number for month, number in by_month(value, key).items()}
        if isinstance(value, Mapping):
            return {name: plain(name, one) for name, one in value.items()}
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else value

    return PlanSettings.parse(plain("plan", dict(given)))


def plan_months(plan: PlanSettings, origins: Mapping[str, pd.Period]) -> pd.PeriodIndex:
    """From the last known month of each series. A relative period follows the newest price."""
    for name, line in plan.lines.items():
        for series in series_of(line):
            if series not in origins:
                words = "The line '{subject}' needs a forecast of '{series}'. {hint}"
                _refuse("no_forecast", words, name, series=series, hint=suggest(series, origins))
    newest = max(origins[line.target] for line in plan.lines.values())
    months = months_of(plan.period, newest, plan.fiscal_start)
    oldest = min(
        (series for line in plan.lines.values() for series in series_of(line)),
        key=origins.__getitem__,
    )
    if months[-1] > (limit := origins[oldest] + MAX_HORIZON):
        words = (
            "The plan ends in {last}, more than {most} months after the last known value of "
            "'{subject}'. End it by {limit}, or bring that series up to date."
        )
        _refuse("too_far", words, oldest, last=months[-1], most=MAX_HORIZON, limit=limit)
    return months


def series_of(line: LineSettings) -> list[str]:
    """Its target, and its exchange rate if that is to be forecast."""
    return [name for name in (line.target, line.exchange_rate) if isinstance(name, str)]


def pinned(plan: PlanSettings, markets: Mapping[str, Market]) -> PlanSettings:
    """With the period's months, every currency, and whatever else was left to be worked out."""
    months = plan_months(plan, {name: market.origin for name, market in markets.items()})
    currency = _code(plan.currency)
    own = {
        name: _currency_of(name, line, markets[line.target], currency, months)
        for name, line in plan.lines.items()
    }
    if not currency:
        found = sorted({code for code in own.values() if code})
        if len(found) > 1 or any(line.exchange_rate for line in plan.lines.values()):
            words = "The plan uses more than one currency. Set its own with `currency`."
            _refuse("no_currency", words, "")
        currency = "".join(found)
    lines = {}
    for name, line in plan.lines.items():
        market = markets[line.target]
        each_month(line.tonnes, months, name, "tonnes")
        changes: dict[str, Any] = {
            "currency": own[name] or ("" if line.exchange_rate else currency)
        }
        if line.price is not None:
            changes["price_month"] = _price_month(name, line, market)
        line = line.model_copy(update=changes)
        _check_rate(name, line, currency, months)
        if line.exchange_rate is not None and line.divide_by_rate is None:
            divide = _quoted_inversely(line, currency, markets, months)
            line = line.model_copy(update={"divide_by_rate": divide})
        lines[name] = line
    period = f"{months[0]}:{months[-1]}"
    return plan.model_copy(update={"period": period, "currency": currency, "lines": lines})


def each_month(given: ByMonth, months: pd.PeriodIndex, line: str, key: str) -> pd.Series:
    """The numbers of a line's `key`, one for each month."""
    if isinstance(given, str):
        words = "The line '{subject}' has text for its `{key}`. Outside a workspace, give numbers."
        _refuse("not_numbers", words, line, key=key)
    if isinstance(given, dict):
        if missing := [month for month in months if str(month) not in given]:
            words = "The line '{subject}' has no `{key}` for {month}. Give every month of the plan."
            _refuse("month_missing", words, line, key=key, month=missing[0])
        return pd.Series([given[str(month)] for month in months], index=months, dtype=float)
    if isinstance(given, tuple) and len(given) != len(months):
        words = (
            "The line '{subject}' lists {count} numbers as `{key}`, but the plan has {months} "
            "months, {first} to {last}. Give one for each month, or a single number for all."
        )
        sizes = {"count": len(given), "months": len(months), "first": months[0], "last": months[-1]}
        _refuse("wrong_count", words, line, key=key, **sizes)
    return pd.Series(np.broadcast_to(given, len(months)), index=months, dtype=float)


def _code(text: str) -> str:
    return currency_code(text) or ("USD" if text.strip() == "$" else text.strip().upper())


def _currency_of(
    name: str, line: LineSettings, market: Market, usual: str, months: pd.PeriodIndex
) -> str:
    """Empty if nothing says."""
    quoted = "" if market.is_index else currency_code(market.unit)
    stated = _code(line.currency)
    if not quoted and not market.is_index and currency_sign(market.unit) == "$":
        quoted = next((code for code in (stated, usual) if code in ("CAD", "AUD")), "USD")
    if line.price is None and not _in_own_money(line, months):
        if market.is_index:
            words = (
                "The line '{subject}' follows '{target}', which is an index and not a price. "
                "Add what you pay per tonne, as `price`."
            )
            _refuse("index_without_price", words, name, target=line.target)
        if quoted and stated and quoted != stated:
            words = (
                "The line '{subject}' is in {stated}, but '{target}' is in {quoted}. Add your own "
                "`price` in {stated}, or leave out the line's `currency`."
            )
            _refuse("other_currency", words, name, stated=stated, quoted=quoted, target=line.target)
    return stated or quoted


def _in_own_money(line: LineSettings, months: pd.PeriodIndex) -> bool:
    """Whether contracts set every price, so that the target's own level is never paid."""

    def priced(contract: Contract) -> bool:
        return contract.fixed is not None or contract.factor is not None

    whole = line.contract.share == 1 and all(covers(line.contract, month) for month in months)
    return whole and all(map(priced, (line.contract, *line.alternatives.values())))


def _price_month(name: str, line: LineSettings, market: Market) -> str:
    month = pd.Period(line.price_month or market.origin, "M")
    if not market.prices.get(month, 0) > 0:
        words = (
            "The line '{subject}' gives its price for {month}, but '{target}' has no value above "
            "zero then. Set `price_month` to a month up to {origin}."
        )
        _refuse("price_month", words, name, month=month, target=line.target, origin=market.origin)
    return str(month)


def _check_rate(name: str, line: LineSettings, currency: str, months: pd.PeriodIndex) -> None:
    rate, pair = line.exchange_rate, {"own": line.currency, "currency": currency}
    if rate is None and line.currency != currency:
        words = (
            "The line '{subject}' is in {own} and the plan in {currency}. Give the line an "
            "`exchange_rate`: a series to forecast, or your own rate in {currency} per {own}."
        )
        if line.price:
            words += " If its `price` is in {currency}, say so with its `currency`."
        _refuse("no_rate", words, name, **pair)
    if rate is not None and line.currency == currency:
        words = (
            "The line '{subject}' is already in {currency}. Leave out its `exchange_rate`, or "
            "correct its `currency`."
        )
        _refuse("needless_rate", words, name, **pair)
    own_path = rate is not None and not isinstance(rate, str)
    if own_path and not each_month(rate or 0.0, months, name, "exchange_rate").all():
        _refuse("zero_rate", "The line '{subject}' has an exchange rate of 0. Correct it.", name)


def _quoted_inversely(
    line: LineSettings, currency: str, markets: Mapping[str, Market], months: pd.PeriodIndex
) -> bool:
    """Whether the rate is the line's currency for one unit of the plan's."""
    rate = line.exchange_rate
    if isinstance(rate, str):
        if rate == markets[line.target].rate_name and currency == "USD":
            return True
        # USD/TRY is said both ways round, but "per" is not.
        sides = [currency_code(side) for side in re.split(r"\bper\b", markets[rate].unit)]
        if sides in ([line.currency, currency], [currency, line.currency]):
            return sides[0] != currency
        level = float(markets[rate].prices.median())
    else:
        level = float(each_month(rate or 1.0, months, "", "").median())
        if 1 / _FAR_FROM_PAR <= level <= _FAR_FROM_PAR:
            return False
    return bool(line.currency and rate_is_inverted(level, line.currency, currency))


def _refuse(kind: str, words: str, subject: str, **values: object) -> NoReturn:
    raise SteelcastError(Notice(f"plan_{kind}", words, "serious", subject, **values))
