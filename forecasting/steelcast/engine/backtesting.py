"""The rolling-origin engine: members, then weights, then intervals, one origin after another."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from steelcast.arrays import Floats
from steelcast.data.history import History
from steelcast.data.snapshot import Snapshot
from steelcast.data.vintages import as_months
from steelcast.engine.combination import (
    COMBINATIONS,
    CONSTANT,
    PUBLISHED,
    WITH_CONSTANT,
    combine,
    rolling_weights,
)
from steelcast.engine.currency import Currency, in_dollars, in_local_currency
from steelcast.engine.error_scale import error_scale
from steelcast.engine.head_start import HeadStarts, Start, head_start_notices
from steelcast.engine.intervals import reaches
from steelcast.engine.refitting import Cache, MemberFailure, Refitter
from steelcast.engine.steps import Steps
from steelcast.engine.track_record import TrackRecord
from steelcast.models.member import Fitted, Member
from steelcast.models.naive import OF_THE_DAY, NoChange
from steelcast.models.registry import chosen_members, with_benchmarks
from steelcast.sample import HORIZONS, REFERENCE_MONTHS, Sample, moved, to_model_scale
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.notices import Notice

Progress = Callable[[int, int], None]

MIN_MONTHS = 24
# Without references, forecasts from here on are practice, whose errors teach the first real one.
MIN_MONTHS_WITH_REFERENCES = 12
# Every model is right about a price that has stood still this long, so it tells nothing of them.
_FROZEN_MONTHS = 13


@dataclass(frozen=True)
class Backtest:
    table: pd.DataFrame
    """The forecast table: a row for each model, origin and horizon."""
    weights: pd.DataFrame
    """`origin, model, horizon, member, weight`. The member `constant` is an intercept."""
    failures: pd.DataFrame
    """`origin, member, kind, reason` for each member that had no forecast. The kind is a
    `FailureKind`, and the reason a `Notice`."""
    notices: tuple[Notice, ...]
    fitted: Mapping[str, Fitted] = field(default_factory=dict)
    """The members' fits at the last origin, if they were asked for."""
    currency: Currency | None = None
    """For a price in a local currency, the two forecasts whose product `table` is."""
    start: Start | None = None
    """How the last origin's quotes and curve moved its forecasts."""
    beyond: pd.DataFrame | None = None
    """The published rows after the horizon, which spare a longer plan a second walk."""


def run_backtest(
    history: History,
    settings: ModelSettings,
    first_origin: pd.Period | None = None,
    last_origin: pd.Period | None = None,
    cache: Cache | None = None,
    progress: Progress | None = None,
    *,
    keep_fits: bool = False,
) -> Backtest:
    """Forecast from every origin in the range, each as it would have been made at the time.

    Intervals need a window of the combinations' errors, and each of those needs a window of the
    members', so the work starts two windows early. That is why the range changes no number.
    """
    wanted = _wanted_origins(history, first_origin, last_origin)
    start = wanted[0] - 2 * settings.window
    origins = [
        o for o in list(history.times)[MIN_MONTHS_WITH_REFERENCES - 1 :] if start <= o <= wanted[-1]
    ]
    walk = _Walk(replace(history, restated=in_dollars), settings, cache, start, wanted[-1])
    # The matrices are small: more threads would only spin, and could change the rounding.
    with threadpool_limits(1):
        for done, origin in enumerate(origins, start=1):
            walk.refit(origin)
            if origin >= wanted[0] - settings.window:
                walk.recombine(origin, publish=origin >= wanted[0])
            if progress:
                progress(done, len(origins))
        result = walk.result(walk.fits(wanted[-1]) if keep_fits else {})
    if history.exchange is None:
        return result
    table, currency = in_local_currency(result.table, history, history.exchange, settings)
    notices = (*result.notices, *currency.notices)
    return replace(result, table=table, notices=notices, currency=currency, beyond=None)


def check_history(history: History, settings: ModelSettings) -> None:
    """Raise what a forecast from the newest origin would raise about its input, fitting nothing."""
    _chosen(settings)
    _wanted_origins(history, None, None)
    Sample.of(history.snapshot(history.origins[-1]), settings.transform)


def left_out(member: str, reason: Notice, when: str = "") -> Notice:
    words = "{member} was left out{when}: {reason}."
    return Notice(
        "member_left_out", words, reason.severity, member=member, when=when, reason=reason
    )


def no_forecast(failures: pd.DataFrame) -> SteelcastError:
    """The error for an origin at which every chosen member is among the `failures`."""
    reasons = [*map(left_out, failures["member"], failures["reason"])]
    words = "No member could forecast. {reasons} Choose others."
    return SteelcastError(Notice("no_member", words, reasons=reasons))


def _chosen(settings: ModelSettings) -> dict[str, Member]:
    chosen = chosen_members(settings)
    if taken := chosen.keys() & {*COMBINATIONS, *OF_THE_DAY, CONSTANT}:
        raise SteelcastError(f"The name '{min(taken)}' is taken. Give the member another alias.")
    return chosen


def _has_references(snapshot: Snapshot) -> bool:
    return bool(Sample.of(snapshot, "none").references.any())


def _wanted_origins(history: History, first: pd.Period | None, last: pd.Period | None) -> list[int]:
    early = history.origins[MIN_MONTHS_WITH_REFERENCES - 1 : MIN_MONTHS - 1]
    waiting = takewhile(lambda month: not _has_references(history.snapshot(month)), early)
    possible = history.origins[MIN_MONTHS_WITH_REFERENCES - 1 + len(list(waiting)) :]
    if possible.empty:
        raise SteelcastError(
            Notice(
                "history_too_short",
                "The history of '{subject}' is too short: it has prices for "
                "{months} months and a forecast needs {needed}. Add earlier prices. {fewer} are "
                "enough beside a driver with {long} months of history, such as a steel index.",
                subject=history.target,
                months=len(history.times),
                needed=MIN_MONTHS,
                fewer=MIN_MONTHS_WITH_REFERENCES,
                long=REFERENCE_MONTHS,
            )
        )
    wanted = possible[(possible >= (first or possible[0])) & (possible <= (last or possible[-1]))]
    if wanted.empty:
        raise SteelcastError(
            f"There is no origin from {first or possible[0]} to {last or possible[-1]}. "
            f"Choose months from {possible[0]} to {possible[-1]}, the earlier one first."
        )
    return [origin.ordinal for origin in wanted]


class _Walk:
    """Arrays with a row for each calendar month from `start`, filled in order of time."""

    def __init__(
        self, history: History, settings: ModelSettings, cache: Cache | None, start: int, end: int
    ) -> None:
        self.history, self.settings, self.start = history, settings, start
        self.refitter = Refitter(history, settings, cache)
        self.chosen = _chosen(settings)
        self.members = with_benchmarks(self.chosen)
        self.models = [*self.members, *COMBINATIONS]
        self.changes = np.full((end - start + 1, len(HORIZONS), len(self.models)), np.nan)
        self.scales = np.full(self.changes.shape[:2], np.nan)
        self.frozen = np.zeros(len(self.changes), dtype=bool)
        self.failures: list[tuple[int, str, str, Notice]] = []
        self.published: dict[int, Floats] = {}
        self.weights: dict[int, Floats] = {}
        self.stage = None
        if history.quotes or history.curve:
            self.stage = HeadStarts(len(self.changes), [*self.members], len(COMBINATIONS))

    def refit(self, origin: int) -> None:
        row, (snapshot, sample) = origin - self.start, self.refitter.known(origin)
        self.steps = Steps.on_the_day(snapshot, sample)
        monthly = error_scale(sample, self.settings.transform)
        self.scales[row] = self.steps.scales(monthly)
        self.frozen[row] = not np.ptp(sample.y[-_FROZEN_MONTHS:])
        for column, (name, member) in enumerate(self.members.items()):
            try:
                changes = self.refitter.forecast(member, origin)
                self.changes[row, :, column] = self.steps.held(name, changes)
            except MemberFailure as failure:
                self.failures.append((origin, name, failure.reason.kind, failure.reason))
        if self.stage:
            start = Start.of(snapshot, self.steps, monthly[0], self.settings.transform)
            chosen = np.flatnonzero(np.isin([*self.members], [*self.chosen]))
            self.stage.note(row, start, self.changes[row][:, chosen], self.scales[row])

    def recombine(self, origin: int, *, publish: bool) -> None:
        row, count, transform = origin - self.start, len(self.members), self.settings.transform
        members = self.changes[row, :, :count]
        snapshot, sample = self.refitter.known(origin)
        standing = np.array(
            [member.prior_weight(sample) for member in self.members.values()], dtype=float
        )
        standing *= np.isin([*self.members], [*self.chosen]) & ~np.isnan(members[0])
        if not standing.any():
            return
        known = np.where(snapshot.observed, to_model_scale(snapshot.target, transform), np.nan)
        window = slice(row - self.settings.window, row)
        record = TrackRecord.of(self.changes[window], self.scales[window], known)
        record.outcomes[self.frozen[window, None] | np.isnan(record.scales)] = np.nan
        weights = rolling_weights(record, standing, self.settings.combination)
        # Free weights on nearly identical members can be enormous.
        limit = sample.largest_change
        self.changes[row, :, count:] = self.steps.flat(combine(members, weights)).clip(
            -limit, limit
        )
        staged = self.stage.advance(row, self.changes[row], record) if self.stage else record
        if publish:
            ends = self._ends(self.changes[row], record, self.scales[row])
            if self.stage:
                still = self.models.index(NoChange.name)
                monthly, ends = (
                    ends,
                    self._ends(self.stage.changes[row], staged, self.stage.scales[row]),
                )
                ends[..., still] = monthly[..., still]
            self.published[origin] = moved(snapshot.target[-1], ends, transform)
            self.weights[origin] = np.where(np.append(standing > 0, True), weights, np.nan)

    def _ends(self, centre: Floats, record: TrackRecord, scales: Floats) -> Floats:
        reach = self.steps.widths(reaches(record, scales, self.settings.transform))
        return centre + reach.swapaxes(0, 1)

    def fits(self, origin: int) -> dict[str, Fitted]:
        failed = {name for month, name, *_ in self.failures if month == origin}
        return {
            name: self.refitter.fit(member, origin)[0]
            for name, member in self.members.items()
            if name not in failed
        }

    def result(self, fitted: Mapping[str, Fitted]) -> Backtest:
        # As objects, or pandas would keep only the words of each reason.
        columns = ["origin", "member", "kind", "reason"]
        failures = pd.DataFrame(self.failures, columns=columns, dtype=object)
        if not self.published:
            raise no_forecast(failures[failures["origin"] == failures["origin"].max()])
        failures = failures[failures["origin"] >= min(self.published)].reset_index(drop=True)
        failures["origin"] = as_months(failures["origin"].to_numpy(np.int64))
        snapshot, sample = self.refitter.known(max(self.published))
        start = self.stage.starts[max(self.published) - self.start] if self.stage else None
        # As the user has them: the walk's own snapshots may be in dollars.
        known = replace(self.history, restated=None).snapshot(snapshot.origin).head_start
        notices = (
            *snapshot.notices,
            *Steps.on_the_day(snapshot, sample).notices,
            *head_start_notices(known, start),
        )
        table = self._forecast_table()
        wanted = table["horizon"] <= self.settings.horizon
        return Backtest(
            table[wanted].reset_index(drop=True),
            self._weight_table(),
            failures,
            (*map(Notice.of, (*self.history.notices, *notices)), *_failure_notices(failures)),
            fitted,
            start=start,
            beyond=table[~wanted & (table["model"] == PUBLISHED)],
        )

    @property
    def _all_members(self) -> list[str]:
        return [*self.members, *(OF_THE_DAY if self.stage else ())]

    def _forecast_table(self) -> pd.DataFrame:
        horizon, origins = len(HORIZONS), np.array(list(self.published))
        # (origin, end, horizon, model) to (end, origin, model, horizon)
        ends = np.array(list(self.published.values())).transpose(1, 0, 3, 2)
        actual = np.array([self.history.outcomes(month, horizon) for month in as_months(origins)])
        origin, model, step = np.nonzero(~np.isnan(ends[0]))
        names = ("forecast", "lo80", "hi80", "lo95", "hi95")
        return pd.DataFrame(
            {
                "target": self.history.target,
                "model": np.array([*self._all_members, *COMBINATIONS])[model],
                "origin": as_months(origins[origin]),
                "horizon": step + 1,
                "month": as_months(origins[origin] + step + 1),
                **dict(zip(names, ends[:, origin, model, step], strict=True)),
                "actual": actual[origin, step],
            }
        )

    def _weight_table(self) -> pd.DataFrame:
        pooled = np.array(list(self.weights.values()))[:, :, None, :]
        weights = pooled.repeat(len(HORIZONS), axis=2)
        if self.stage:
            starts = (self.stage.starts[origin - self.start] for origin in self.weights)
            pairs = zip(starts, weights, strict=True)
            weights = np.array([start.weights([*self.members], own) for start, own in pairs])
        weights = weights[:, :, : self.settings.horizon]
        weights[..., -1] *= HORIZONS[: self.settings.horizon]
        methods = [self.settings.combination if one == PUBLISHED else one for one in COMBINATIONS]
        weights[..., -1][:, np.array(methods) != WITH_CONSTANT] = np.nan
        origin, model, step, member = np.nonzero(~np.isnan(weights))
        return pd.DataFrame(
            {
                "origin": as_months(np.array(list(self.weights))[origin]),
                "model": pd.Index(COMBINATIONS)[model],
                "horizon": step + 1,
                "member": pd.Index([*self._all_members, CONSTANT])[member],
                "weight": weights[origin, model, step, member],
            }
        )


def _failure_notices(failures: pd.DataFrame) -> list[Notice]:
    notices = []
    for _, rows in failures.groupby(["member", "reason"], sort=False):
        first, last = rows["origin"].iloc[[0, -1]]
        when = first if len(rows) == 1 else f"{len(rows)} origins from {first} to {last}"
        notices.append(left_out(rows["member"].iloc[0], rows["reason"].iloc[0], f" at {when}"))
    return notices
