"""Costing a whole plan on one set of joint paths."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.decisions.periods import months_of
from steelcast.decisions.plan.choices import break_even, compare
from steelcast.decisions.plan.lines import Line, added
from steelcast.decisions.plan.market import Market
from steelcast.decisions.plan.result import WHOLE, PlanResult, summary
from steelcast.decisions.plan.terms import pinned, series_of
from steelcast.decisions.plan.tracks import Track, joint_tracks
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import suggest
from steelcast_schemas.notices import Notice, by_severity
from steelcast_schemas.plan import TOTAL, PlanSettings
from steelcast_schemas.units import currency_code

Actuals = Mapping[str, pd.DataFrame]
"""By line, the `tonnes`, the `price` per tonne and perhaps the `rate` of months that have passed.

The index is of months, and the rate is the plan's currency for one unit of the line's."""


def cost_plan(
    plan: PlanSettings, markets: Mapping[str, Market], actuals: Actuals | None = None
) -> PlanResult:
    """`markets` has each line's target and rate, forecast up to the plan's last month."""
    undated = [name for name, one in plan.lines.items() if one.price and not one.price_month]
    plan, actuals = pinned(plan, markets), actuals or {}
    used = sorted({name for line in plan.lines.values() for name in series_of(line)})
    markets = {name: markets[name] for name in used}
    origin = max(markets[line.target].origin for line in plan.lines.values())
    months = months_of(plan.period, origin)
    for name in actuals.keys() - plan.lines.keys():
        raise SteelcastError(f"The plan has no line '{name}'. {suggest(name, plan.lines)}")

    drawn = joint_tracks([_drawn(market, markets) for market in markets.values()], months[-1])
    parts = dict(zip(markets, drawn, strict=True))
    tracks = _assembled(parts, markets)
    lines = [
        Line(name, line, markets[line.target], months, tracks, _actual(name, actuals, months))
        for name, line in plan.lines.items()
    ]
    by_month = [added([line.costs[at] for line in lines]) for at in range(len(months))]
    costs = np.column_stack(np.broadcast_arrays(*by_month))
    total = costs.sum(axis=1)
    notices = list(_notices(plan, lines, markets, origin, total))
    if undated:
        words = (
            "The `price` is taken as the latest month's, so keep it current or date it with "
            "`price_month`: {lines}."
        )
        notices.append(Notice("plan_price_undated", words, lines=undated))
    return PlanResult(
        plan,
        months,
        origin,
        _table(lines, by_month, total),
        costs,
        _risks(lines, plan.rates, parts, markets, total),
        compare(lines, origin, total),
        {line.name: break_even(line, origin) for line in lines},
        markets,
        tuple(by_severity(notices)),
    )


def _drawn(market: Market, markets: Mapping[str, Market]) -> Market:
    """A price made from a rate that the plan also uses is drawn in dollars, to share that rate."""
    return market.dollars if market.dollars and market.rate_name in markets else market


def _assembled(parts: Mapping[str, Track], markets: Mapping[str, Market]) -> dict[str, Track]:
    def local(name: str, market: Market) -> Track:
        return lambda month: (
            np.array([market.prices.get(month)])
            if month in market.prices.index
            else parts[name](month) * parts[market.rate_name](month)
        )

    return {
        name: parts[name] if _drawn(market, markets) is market else local(name, market)
        for name, market in markets.items()
    }


def _actual(line: str, actuals: Actuals, months: pd.PeriodIndex) -> pd.DataFrame:
    given = actuals.get(line, pd.DataFrame())
    rows = given.reindex(columns=["tonnes", "price", "rate"]).astype(float)
    rows = rows.set_axis(pd.PeriodIndex([*rows.index], freq="M"))
    rows = rows[rows.index.isin(months)]
    rows["price"] = rows["price"].where(rows["tonnes"] != 0, 0.0)
    if rows.index.has_duplicates or not np.isfinite(rows[["tonnes", "price"]].to_numpy()).all():
        raise SteelcastError(
            f"The purchases of '{line}' are incomplete. Give one row a month, with `tonnes` and "
            "`price`."
        )
    return rows


def _table(lines: Sequence[Line], by_month: list[Floats], total: Floats) -> pd.DataFrame:
    def row(line: str, period: str, tonnes: float, cost: Floats, actual: bool) -> dict[str, object]:
        status = "forecast" if len(cost) > 1 else "actual" if actual else "settled"
        head = {"line": line, "period": period, "tonnes": tonnes}
        return {**head, **summary(cost), "price": np.nan, "rate": np.nan, "status": status}

    rows, months = [], lines[0].months
    passed = np.array([months.isin(line.actual.index) for line in lines])
    for line, done in zip(lines, passed, strict=True):
        for month, tonnes, cost, actual in zip(months, line.tonnes, line.costs, done, strict=True):
            price, rate = line.units * np.median(line.price(month)), np.median(line.rate(month))
            rows.append(row(line.name, str(month), tonnes, cost, actual))
            rows[-1] |= {"price": price, "rate": rate}
        rows.append(row(line.name, WHOLE, line.tonnes.sum(), line.total, done.all()))
    bought = np.sum([line.tonnes for line in lines], axis=0)
    for at, month in enumerate(months):
        rows.append(row(TOTAL, str(month), bought[at], by_month[at], all(passed[:, at])))
    return pd.DataFrame([*rows, row(TOTAL, WHOLE, bought.sum(), total, all(passed.flat))])


def _risks(
    lines: Sequence[Line],
    rates: Sequence[str],
    parts: Mapping[str, Track],
    markets: Mapping[str, Market],
    total: Floats,
) -> pd.DataFrame:
    """Covariances with the total, which add up to its variance.

    A rate's part is what changes when it alone, after those before it, is held at its median.
    """
    moves = total - total.mean()
    pieces: list[tuple[str, str, Floats]] = []
    for rate in rates:
        parts = {**parts, rate: _at_median(parts[rate])}
        tracks = _assembled(parts, markets)
        held = [
            replace(line, tracks=tracks)
            if rate in (line.terms.exchange_rate, line.market.rate_name)
            else line
            for line in lines
        ]
        pieces.append(
            (rate, "rate", added([a.total - b.total for a, b in zip(lines, held, strict=True)]))
        )
        lines = held
    pieces += [(line.name, "line", line.total) for line in lines]
    variance = float(np.mean(moves**2)) if np.ptp(total) else np.inf
    rows = [
        (name, kind, np.mean((cost - cost.mean()) * moves) / variance)
        for name, kind, cost in pieces
    ]
    risks = pd.DataFrame(rows, columns=["source", "kind", "share"])
    return risks.sort_values("share", ascending=False, kind="stable", ignore_index=True)


def _at_median(track: Track) -> Track:
    return cache(lambda month: np.median(track(month), keepdims=True))


def _notices(
    plan: PlanSettings,
    lines: Sequence[Line],
    markets: Mapping[str, Market],
    origin: pd.Period,
    total: Floats,
) -> Iterator[Notice]:
    for name, market in markets.items():
        for notice in market.notices:
            yield Notice(notice.kind, "{subject}: {notice}", notice.severity, name, notice=notice)
        if market.origin < origin:
            words = "'{subject}' is known only to {month}, so the months after that are forecast."
            yield Notice("plan_older_origin", words, subject=name, month=market.origin)
    for line in lines:
        market = line.market
        comparable = not market.is_index and currency_code(market.unit) in ("", line.terms.currency)
        yield from line.doubts(line.terms.price or comparable * market.prices.iloc[-1])
    if own := [one.name for one in lines if not isinstance(one.terms.exchange_rate, str | None)]:
        words = "Your own exchange rate counts as certain, so its risk is left out: {lines}."
        yield Notice("plan_own_rate", words, lines=own)
    passed = lines[0].months[lines[0].months <= origin]
    if unlogged := [one.name for one in lines if not passed.isin(one.actual.index).all()]:
        words = "Months that have passed count at their planned tonnes: {lines}."
        yield Notice("plan_passed", words, lines=unlogged)
    if plan.budget is not None and not plan.budget / 3 < np.median(total) < 3 * plan.budget:
        words = (
            "The budget is far from the plan's cost. It is read as the total for all lines and "
            "months, in the plan's currency."
        )
        yield Notice("budget_far_from_cost", words, "serious")
