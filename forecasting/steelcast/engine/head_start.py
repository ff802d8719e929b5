"""The stage that starts each forecast from what its day knows, and not from last month's mean.

    forecast = Q + w (C - Q) + s D

Q is the month's prices so far and then the latest quote, C the curve, and D what a model expects
beyond the news that the quote has already brought. All are changes from the origin's price on the
model's scale. The curve's weight w and the models' share s move from priors towards their record.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from steelcast.arrays import Floats
from steelcast.data.head_start import HeadStart, Latest
from steelcast.data.snapshot import Snapshot
from steelcast.engine.curve import CurvePath, curve_path
from steelcast.engine.steps import Steps
from steelcast.engine.track_record import TrackRecord
from steelcast.models.naive import CURVE, LATEST_QUOTE, NAIVE, OF_THE_DAY, NoChange
from steelcast.sample import HORIZONS, moved, to_model_scale
from steelcast_schemas.model import Transform
from steelcast_schemas.notices import Notice

# A market's quote already holds most of what a monthly model could say.
_USUAL_SHARE, _SHARE_DOUBT, _SHARES = 0.2, 0.2, (0.05, 0.8)
# The usual weight of the price's own curve and of a related one, each with its doubt.
_OWN_CURVE, _RELATED_CURVE, _CURVE_WEIGHTS = (0.95, 0.2), (0.6, 0.35), (0.0, 0.98)
_POOLED_HORIZONS = 12
# About this many errors of neighbouring origins and horizons tell as much as an independent one.
_OVERLAP = 60
_LARGEST_ERROR = 3.0
_RISK_POWER = 0.56
_LEAST_RISK = 1e-5
# Below the intervals' typical figure, since they pool the first month with calmer later ones.
_USUAL_SURPRISE, _CALMEST, _HALF_BELIEVED = 1.03, 0.1, 3
# However well invoices agree, each may be a special deal: this many count for the old price.
_SPECIAL_DEALS = 0.3
_FEWEST_TO_OUTVOTE = 3


@dataclass(frozen=True, eq=False)
class Start:
    """One origin's head start. Arrays have a place for each of the 24 months ahead."""

    steps: Steps
    quote: Floats
    """Q."""
    unsettled: Floats
    """The share of each month's mean that is still to come."""
    narrowing: Floats
    """The size of error to expect, over that of a forecast from the origin's last day."""
    lead: int = 0
    heard: float = 0.0
    """How much of the news up to the month at `lead` the latest prices have brought."""
    market: bool = False
    """Whether they are a market's quotes."""
    curve: CurvePath | None = None
    curve_weight: float = 0.0
    share: float = 1.0

    @classmethod
    def of(cls, snapshot: Snapshot, steps: Steps, usual: float, transform: Transform) -> Self:
        """`usual` is the size of a month's change."""
        ones, known = np.ones(len(HORIZONS)), snapshot.head_start
        start, level = cls(steps, 0 * ones, ones, ones), 0.0
        if known and (latest := known.quotes) and (transform != "log" or latest.prices.min() > 0):
            price = float(snapshot.target[-1])
            level, heard = _level(latest, price, usual, transform)
            unsettled = 1 - latest.filled
            means = latest.filled * latest.so_far + unsettled * moved(
                price, level * ones, transform
            )
            quote = to_model_scale(means, transform) - steps.sample.y[-1]
            market = latest.scatter is None
            # Scatter does not wander: it only averages out.
            left = latest.risk if market else unsettled * (HORIZONS - 1 / 3 - heard / 3)
            narrowing = (np.maximum(left, _LEAST_RISK) / (HORIZONS - 1 / 3)) ** _RISK_POWER
            start = cls(steps, steps.flat(quote), unsettled, narrowing, latest.lead, heard, market)
        if not (known and known.strip):
            return start
        curve = curve_path(known.strip, snapshot, steps.sample, level, start.heard, transform)
        changes = curve.changes if curve.own else start.quote + start.onward(curve.changes)
        if curve.own and not start.heard:
            # It knows the running month, so the later ones are that much nearer.
            nearer = ((HORIZONS[1:] - 1) / (HORIZONS[1:] - 1 / 3)) ** _RISK_POWER
            start = replace(start, narrowing=np.append(1.0, nearer))
        return replace(start, curve=replace(curve, changes=steps.flat(changes)))

    def onward(self, changes: Floats) -> Floats:
        """D, from a model's `changes` (24,)."""
        return self.steps.flat(self.unsettled * (changes - self.heard * changes[self.lead]))

    def member(self, name: str, changes: Floats) -> Floats:
        """A member as if the latest prices were its own. `no_change` stays the origin's price."""
        if name == NoChange.name:
            return changes
        return self.quote + self._carried(name) * self.gap + self.onward(changes)

    def combination(self, changes: Floats) -> Floats:
        return self.quote + self._curve_weights * self.gap + self.shares * self.onward(changes)

    @property
    def rivals(self) -> dict[str, Floats]:
        curve = {CURVE: self.curve.changes} if self.curve else {}
        return ({LATEST_QUOTE: self.quote} if self.heard else {}) | curve

    @property
    def gap(self) -> Floats:
        """C - Q."""
        return self.curve.changes - self.quote if self.curve else 0 * self.quote

    def weights(self, members: Sequence[str], monthly: Floats) -> Floats:
        """Shape (combinations, 24, members + 3) from (combinations, 24, members + constant).

        The latest quote and the curve follow the members. The first stands in for `no_change`.
        """
        own = monthly[..., :-1] * self.shares[:, None]
        still = members.index(NoChange.name)
        own[..., still] = np.nan if self.heard else own[..., still]
        carried = np.column_stack([self._carried(name) for name in members])
        curve = self._curve_weights - np.nansum(own * carried, axis=-1)
        quote = 1 - np.nansum(own, axis=-1) - curve
        if not self.heard:
            quote = quote * np.nan
        ahead = HORIZONS.astype(np.float64)
        constant = monthly[..., -1] * self.shares * self.onward(ahead) / ahead
        return np.dstack([own, quote, curve if self.curve else curve * np.nan, constant])

    def weighed(self, past: "_Past") -> Self:
        """With the curve's weight and the models' share that the `past` warrants."""
        prior, doubt = _RELATED_CURVE if self.curve and not self.curve.own else _OWN_CURVE
        if self.market:
            priors, doubts = [prior, _USUAL_SHARE], [doubt, _SHARE_DOUBT]
            weight, share = _shrunk([past.gaps, past.onward], past.surprises, priors, doubts)
        else:
            rival = past.made * (past.gaps - past.onward)
            (weight,) = _shrunk([rival], past.surprises - past.onward, [prior], [doubt])
            share = 1.0
        weight = float(np.clip(weight, *_CURVE_WEIGHTS)) if self.curve else 0.0
        share = float(np.clip(share, *_SHARES)) if self.market else 1 - weight
        return replace(self, curve_weight=weight, share=share)

    @property
    def notices(self) -> tuple[Notice, ...]:
        return (self.curve.notice,) if self.curve else ()

    @property
    def _curve_weights(self) -> Floats:
        """A month that has prices of its own needs a curve only for the rest, and quotes none."""
        rest = (self.unsettled == 1) if self.market else self.unsettled
        return self.steps.flat(self.curve_weight * rest)

    @property
    def shares(self) -> Floats:
        """s."""
        return np.full(len(HORIZONS), self.share) if self.market else 1 - self._curve_weights

    def _carried(self, member: str) -> Floats:
        """Beside a market's quotes the members build on the curve. Elsewhere they compete."""
        return self._curve_weights * (self.market and member not in NAIVE)


@dataclass(frozen=True)
class _Past:
    """Earlier origins' terms and what came, in units of the error that was to be expected."""

    surprises: Floats
    """The outcome less Q."""
    gaps: Floats
    made: Floats
    """1 where there was a curve."""
    onward: Floats


class HeadStarts:
    """The stage's own arrays beside the walk's, with a row for each calendar month."""

    def __init__(self, rows: int, members: Sequence[str], combinations: int) -> None:
        self.members = members
        self.starts: dict[int, Start] = {}
        self.changes = np.full((rows, len(HORIZONS), len(members) + 2 + combinations), np.nan)
        self.scales = np.full(self.changes.shape[:2], np.nan)
        self._terms = np.full((5, *self.scales.shape), np.nan)

    def note(self, row: int, start: Start, members: Floats, scales: Floats) -> None:
        """`members` (24, k) are those chosen. Their mean needs no earlier window of weights."""
        self.starts[row], unit = start, scales * start.narrowing
        made = members[:, ~np.isnan(members[0])]
        onward = start.onward(made.sum(axis=1) / max(made.shape[1], 1))
        has_curve = (start.unsettled == 1) * bool(start.curve)
        self._terms[:, row] = start.quote, has_curve * start.gap, has_curve, onward, unit

    def advance(self, row: int, monthly: Floats, record: TrackRecord) -> TrackRecord:
        """Fill the row from the `monthly` changes (24, models), and give the stage's record."""
        window = slice(row - len(record.outcomes), row)
        quote, gaps, made, onward, unit = self._terms[:, window]
        surprises = (record.outcomes - quote) / unit
        scored = ~np.isnan(surprises) & (HORIZONS <= _POOLED_HORIZONS)
        past = _Past(*(term[scored] for term in (surprises, gaps / unit, made, onward / unit)))
        start = self.starts[row] = self.starts[row].weighed(past)
        self.scales[row] = self._terms[-1, row]
        if start.heard or start.curve:
            missed = surprises - (start.curve_weight * gaps + start.share * onward) / unit
            self.scales[row, 0] *= _first_month_factor(missed[scored[:, 0], 0])
        self.changes[row] = np.column_stack(
            [
                *map(start.member, self.members, monthly.T),
                *(start.rivals.get(name, np.nan * start.quote) for name in OF_THE_DAY),
                *map(start.combination, monthly.T[len(self.members) :]),
            ]
        )
        return replace(record, forecasts=self.changes[window], scales=self.scales[window])


def head_start_notices(known: HeadStart | None, start: Start | None) -> tuple[Notice, ...]:
    if known is None or start is None:
        return ()
    told: tuple[Notice, ...] = ()
    if known.quotes and start.heard:
        words = (
            "The forecast starts from the quote of {day}, {price:,.5g}."
            if start.market
            else "The forecast takes in the purchases up to {day}, lately at about {price:,.5g}."
        )
        told = (Notice("head_start", words, day=known.latest_day, price=known.latest),)
    return (*told, *known.notices, *start.notices)


def _level(latest: Latest, price: float, usual: float, transform: Transform) -> tuple[float, float]:
    """Today's level as a change from the origin's `price`, and how far it is believed."""
    changes = to_model_scale(latest.prices, transform) - to_model_scale(np.array(price), transform)
    if latest.scatter is None:
        return float(changes[-1]), 1.0
    # One or two invoices may be odd, so a usual month's change stands in for those that lack.
    lacking = max(_FEWEST_TO_OUTVOTE - len(changes), 0)
    votes = np.append(changes, np.full(lacking, np.clip(np.median(changes), -usual, usual)))
    noise = latest.scatter / (price if transform == "log" else 1) / usual
    # A move of many usual months shows that this month is not a usual one.
    middle = float(np.median(votes))
    doubt = (noise**2 + _SPECIAL_DEALS) / max(1.0, abs(middle) / usual)
    heard = len(changes) / (len(changes) + doubt)
    return heard * middle, heard


def _first_month_factor(surprises: Floats) -> float:
    """How the rest of a month has compared with a random walk's. A contract on the month's mean
    hardly moves any more, and the intervals' own learning would blur that with later months."""
    if not len(surprises):
        return 1.0
    ratio = max(np.quantile(np.abs(surprises), 0.8) / _USUAL_SURPRISE, _CALMEST)
    return float(ratio ** (len(surprises) / (len(surprises) + _HALF_BELIEVED)))


def _shrunk(
    terms: Sequence[Floats], outcomes: Floats, priors: Sequence[float], doubts: Sequence[float]
) -> Floats:
    """Least squares under independent normal priors, with no single error counting too much."""
    columns = np.array(terms)
    errors = (outcomes - np.array(priors) @ columns).clip(-_LARGEST_ERROR, _LARGEST_ERROR)
    precision = columns @ columns.T / _OVERLAP + np.diag(np.array(doubts) ** -2)
    return np.asarray(priors + np.linalg.solve(precision, columns @ errors / _OVERLAP))
