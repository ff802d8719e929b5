"""A price in a local currency: the dollar price's forecast times the exchange rate's.

In logs the two errors add. Both have the shape of a Student t, so half-widths a and b with
correlation r give the product the half-width sqrt(a^2 + b^2 + 2 r a b).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.exchange import ExchangeRate
from steelcast.data.history import History
from steelcast.data.snapshot import Snapshot
from steelcast.engine.combination import PUBLISHED
from steelcast.engine.dollars import (
    SIDES,
    in_dollars,
    local_steps,
    multiplier,
    own_path,
    rate_ahead,
    rate_ends,
)
from steelcast.engine.error_scale import error_scale
from steelcast.engine.head_start import Start
from steelcast.engine.steps import Steps
from steelcast.estimators.exchange import RateForecasts
from steelcast.models.naive import LATEST_QUOTE, NAIVE, NoChange, RandomWalkDrift
from steelcast.sample import HORIZONS, Sample, moved, to_model_scale
from steelcast_schemas.model import ModelSettings, Transform
from steelcast_schemas.notices import Notice

_ENDS = ["forecast", "lo80", "hi80", "lo95", "hi95"]
_LOCAL_NAIVE = (*NAIVE, LATEST_QUOTE)
# The ends of a month that has begun lie within this many of a random walk's errors.
_BEGUN_REACH = np.array([0, 1.5, 1.5, 2.8, 2.8])
# A correlation of h-month errors is half believed after this many times h months.
_HALF_BELIEVED = 4
# A currency seldom doubles against the dollar, least of all while prices in it rise in step.
_UPSIDE_DOWN = -0.5
# A price is set in its own currency if its half-yearly changes vary this much less than in dollars.
_STEADIER, _HALF_A_YEAR, _FEWEST_TO_TELL = 0.5, 6, 24


@dataclass(frozen=True, eq=False)
class Currency:
    """The two factors of a forecast in a local currency."""

    name: str
    dollars: pd.DataFrame
    """The forecast table of the price in dollars."""
    rate: pd.DataFrame
    """The rate's, with the `correlation` of the two errors and the rate's `share` of the risk."""
    notices: tuple[Notice, ...]
    """About the last origin."""


class _Factor(NamedTuple):
    """What turns one origin's dollar prices into local ones. Each has a row for each horizon."""

    ends: Floats
    correlation: Floats
    naive: Floats
    widest: Floats
    """The local price's greatest reach to each of its ends, on the model's scale."""


def forecast_rate(history: History, horizon: int, origins: pd.PeriodIndex) -> pd.DataFrame:
    """The forecast table of a history whose target is an exchange rate, from each of `origins`."""
    ends, actual = [], []
    for origin in origins:
        rates = history.snapshot(origin).target
        ends.append(rate_ends(rates[-1], RateForecasts.of(rates))[:horizon])
        actual.append(history.outcomes(origin, horizon))
    steps = np.tile(HORIZONS[:horizon], len(origins))
    rows = {"origin": origins.repeat(horizon), "horizon": steps}
    rows["month"] = origins.repeat(horizon) + steps
    rows |= dict(zip(_ENDS, np.concatenate(ends).T, strict=True))
    named = {"target": history.target, "model": PUBLISHED}
    return pd.DataFrame({**named, **rows, "actual": np.concatenate(actual)})


def in_local_currency(
    dollars: pd.DataFrame, history: History, exchange: ExchangeRate, settings: ModelSettings
) -> tuple[pd.DataFrame, Currency]:
    """From the forecast table of `history` in dollars, its own and the two factors."""
    index, origins = pd.factorize(dollars["origin"])
    snapshots = [history.snapshot(origin) for origin in origins]
    factors = [_factor(snapshot, settings) for snapshot in snapshots]
    last = snapshots[-1]
    own = own_path(exchange, last) if last.origin == history.origins[-1] else None
    if own is not None:
        ends = factors[-1].ends
        factors[-1] = factors[-1]._replace(ends=ends * own[:, None] / ends[:, :1])
    step = dollars["horizon"].to_numpy() - 1
    parts = (np.array(part)[index, step] for part in zip(*factors, strict=True))
    rate, correlation, naive, widest = parts

    felt = np.array([*map(multiplier, snapshots, (one.ends for one in factors))])[index, step]
    local, share = multiply(dollars[_ENDS].to_numpy(), felt, correlation, settings.transform)
    narrowed = (dollars["model"] != NoChange.name).to_numpy() & np.isfinite(widest[:, -1])
    local[narrowed] = _within(local[narrowed], widest[narrowed], settings.transform)
    # Skill is judged against what a buyer would do without a model, in their own currency.
    for column, name in enumerate(_LOCAL_NAIVE):
        rows = (dollars["model"] == name).to_numpy()
        local[rows] = _centred(local[rows], naive[rows, column], settings.transform)

    actual = history.last_known(exchange.name).reindex(dollars["month"]).to_numpy()
    # At an origin without a usable rate, the members saw the local price.
    actual = np.where(np.array([one.rate is None for one in snapshots])[index], 1.0, actual)
    rates = _with_ends(dollars, rate).assign(
        target=exchange.name, actual=actual, correlation=correlation, share=share
    )
    rates = rates[rates["model"] == PUBLISHED].reset_index(drop=True)
    notices = tuple(_notices(exchange, last, rates.iloc[-1], assumed=own is not None))
    scored = dollars.assign(actual=dollars["actual"] / actual)
    return _with_ends(dollars, local), Currency(exchange.name, scored, rates, notices)


def multiply(
    dollars: Floats, rate: Floats, correlation: Floats, transform: Transform
) -> tuple[Floats, Floats]:
    """The product's ends (rows, 5) from its factors', and the rate's share of their variances."""
    centre = dollars[:, :1] * rate[:, :1]
    scaled = to_model_scale(dollars * rate[:, :1], transform)
    own = np.abs(scaled - scaled[:, :1])
    added = np.abs(np.log(rate / rate[:, :1])) * (1 if transform == "log" else np.abs(centre))
    reach = np.sqrt(own**2 + added**2 + 2 * correlation[:, None] * own * added)
    reach[:, 3:] = np.maximum(reach[:, 3:], reach[:, 1:3])
    of_price, of_rate = ((part[:, 1:3] ** 2).sum(axis=1) for part in (own, added))
    share = np.divide(of_rate, of_price + of_rate, out=0 * of_rate, where=of_rate > 0)
    return moved(centre, SIDES * reach, transform), share


def naive_prices(snapshot: Snapshot, transform: Transform) -> dict[str, Floats]:
    """The naive forecasts of the local price itself, for 24 months."""
    sample, latest = Sample.of(snapshot, transform), snapshot.target[-1]
    steps = Steps.on_the_day(snapshot, sample)
    changes = {
        one.name: steps.held(one.name, one.fit(sample, None).changes)
        for one in (NoChange(), RandomWalkDrift())
    }
    if snapshot.head_start:
        start, _ = _local_start(snapshot, transform)
        changes = {name: start.member(name, one) for name, one in changes.items()}
        changes[LATEST_QUOTE] = start.quote
    still = changes[NoChange.name]
    return {name: moved(latest, changes.get(name, still), transform) for name in _LOCAL_NAIVE}


def _factor(snapshot: Snapshot, settings: ModelSettings) -> _Factor:
    naive = np.column_stack([*naive_prices(snapshot, settings.transform).values()])
    widest = _widest(snapshot, settings.transform)
    if snapshot.rate is None:
        return _Factor(np.ones(widest.shape), np.zeros(len(HORIZONS)), naive, widest)
    expected = RateForecasts.of(snapshot.rate)
    months = min(len(snapshot.target), settings.window)
    dollars = to_model_scale(in_dollars(snapshot).target, settings.transform)
    price_errors = _changes(np.where(snapshot.observed, dollars, np.nan)[-months:])
    rate_errors = _changes(np.log(snapshot.rate[-months:])) - expected.changes[-months:]
    correlation = local_steps(snapshot).flat(_correlation(price_errors, rate_errors))
    return _Factor(rate_ahead(snapshot, expected), correlation, naive, widest)


def _widest(snapshot: Snapshot, transform: Transform) -> Floats:
    """Shape (24, 5). The prices of a month that has begun already hold the rate's move in it.

    Both factors count that move as an error, though it cancels in their product. So such a month
    is no less certain than the local price's own changes make it.
    """
    widest = np.full((len(HORIZONS), len(_ENDS)), np.inf)
    if snapshot.rate is None or snapshot.head_start is None:
        return widest
    start, scales = _local_start(snapshot, transform)
    begun = start.unsettled < 1
    widest[begun] = np.outer(scales * start.narrowing, _BEGUN_REACH)[begun]
    return widest


def _local_start(snapshot: Snapshot, transform: Transform) -> tuple[Start, Floats]:
    """The head start of the local price itself, and the size of its error at each horizon."""
    sample = Sample.of(snapshot, transform)
    scales = error_scale(sample, transform)
    return Start.of(snapshot, Steps.on_the_day(snapshot, sample), scales[0], transform), scales


def _within(ends: Floats, widest: Floats, transform: Transform) -> Floats:
    scaled = to_model_scale(ends, transform)
    return moved(ends[:, :1], (scaled - scaled[:, :1]).clip(-widest, widest), transform)


def _changes(values: Floats) -> Floats:
    """Shape (n, 24): from each month to each of the next ones, NaN beyond the end."""
    padded = np.append(values, np.full(len(HORIZONS), np.nan))
    return padded[np.arange(len(values))[:, None] + HORIZONS] - values[:, None]


def _correlation(one: Floats, other: Floats) -> Floats:
    """By horizon. Few months hold few independent errors, so Fisher's z is shrunk towards 0."""
    both = ~np.isnan(one + other)
    one, other, months = np.where(both, one, 0), np.where(both, other, 0), both.sum(axis=0)
    size = np.linalg.norm(one, axis=0) * np.linalg.norm(other, axis=0)
    plain = np.divide((one * other).sum(axis=0), size, out=0 * size, where=size > 1e-12)
    trust = months / (months + _HALF_BELIEVED * HORIZONS)
    return np.asarray(np.tanh(trust * np.arctanh(plain.clip(-0.99, 0.99))))


def _centred(ends: Floats, centre: Floats, transform: Transform) -> Floats:
    """The ranges around another forecast, widened by how far that is from the expected price."""
    scaled = to_model_scale(ends, transform)
    miss = scaled[:, :1] - to_model_scale(centre[:, None], transform)
    return moved(centre[:, None], SIDES * np.hypot(scaled - scaled[:, :1], miss), transform)


def _with_ends(table: pd.DataFrame, ends: Floats) -> pd.DataFrame:
    return table.assign(**dict(zip(_ENDS, ends.T, strict=True)))


def _notices(
    exchange: ExchangeRate, snapshot: Snapshot, last: pd.Series, *, assumed: bool
) -> Iterator[Notice]:
    name, end = exchange.name, max(exchange.path, default=snapshot.origin)
    if exchange.path and not assumed and (end <= snapshot.origin or snapshot.rate is None):
        words = "Your path for {subject}, which ends in {end}, is not used from {origin}."
        yield Notice("rate_path_unused", words, "serious", name, end=end, origin=snapshot.origin)
    if snapshot.rate is None:
        return
    figures = {"move": last["forecast"] / snapshot.rate[-1] - 1, "month": last["month"]}
    words = (
        "Your assumption: {subject} follows your own path, and moves by {move:+.1%} up to {month}. "
        "The ranges allow for it being wrong: the exchange rate is {share:.0%} of the risk then."
        if assumed
        else "The price is forecast in dollars and multiplied by {subject}, which is expected to "
        "move by {move:+.1%} up to {month}. The exchange rate is {share:.0%} of the risk then."
    )
    kind = "assumed_rate" if assumed else "exchange_risk"
    yield Notice(kind, words, subject=name, share=last["share"], **figures)
    if assumed and end < last["month"]:
        words = "Your path for {subject} ends in {end}, and the rate is held still after that."
        yield Notice("rate_path_ends", words, subject=name, end=end)
    if _falls_as_the_rate_rises(snapshot.target, snapshot.rate):
        words = (
            "The price falls when {subject} rises, so that may be dollars for one unit of your "
            "currency. The exchange rate must be your currency for one dollar."
        )
        yield Notice("rate_upside_down", words, "serious", name)
    elif _is_steadier_than_in_dollars(snapshot):
        words = (
            "The price has been much steadier in your currency than in dollars, so it may follow "
            "{subject} only slowly. Backtest it without the exchange rate too, and keep the better."
        )
        yield Notice("rate_hardly_followed", words, subject=name)


def _is_steadier_than_in_dollars(snapshot: Snapshot) -> bool:
    both = np.column_stack([snapshot.target, in_dollars(snapshot).target])
    if len(both) < _FEWEST_TO_TELL or (both <= 0).any():
        return False
    local, dollars = np.log(both[_HALF_A_YEAR:] / both[:-_HALF_A_YEAR]).var(axis=0)
    return bool(local < _STEADIER * dollars)


def _falls_as_the_rate_rises(prices: Floats, rates: Floats) -> bool:
    if (prices <= 0).any() or rates[-1] > rates[-len(prices)] / 2:
        return False
    of_price, of_rate = (_changes(np.log(one[-len(prices) :])) for one in (prices, rates))
    return bool(_correlation(of_price, of_rate).min() < _UPSIDE_DOWN)
