"""One origin after another: the members, then their weights, then the intervals."""

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.history import History
from steelcast.data.vintages import as_months
from steelcast.engine.combination import (
    COMBINATIONS,
    CONSTANT,
    PUBLISHED,
    WITH_CONSTANT,
    combine,
    rolling_weights,
)
from steelcast.engine.error_scale import error_scale
from steelcast.engine.failures import no_forecast
from steelcast.engine.head_start import HeadStarts, Start
from steelcast.engine.intervals import reaches
from steelcast.engine.refitting import Cache, MemberFailure, Refitter
from steelcast.engine.steps import Steps
from steelcast.engine.track_record import TrackRecord
from steelcast.models.member import Fitted, Member
from steelcast.models.naive import OF_THE_DAY, NoChange
from steelcast.models.registry import chosen_members, with_benchmarks
from steelcast.sample import HORIZONS, moved, to_model_scale
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.notices import Notice

# Every model is right about a price that has stood still this long, so it tells nothing of them.
_FROZEN_MONTHS = 13


def members_of(settings: ModelSettings) -> dict[str, Member]:
    chosen = chosen_members(settings)
    if taken := chosen.keys() & {*COMBINATIONS, *OF_THE_DAY, CONSTANT}:
        raise SteelcastError(f"The name '{min(taken)}' is taken. Give the member another alias.")
    return chosen


class Walk:
    """Arrays with a row for each calendar month from `start`, filled in order of time."""

    def __init__(
        self, history: History, settings: ModelSettings, cache: Cache | None, start: int, end: int
    ) -> None:
        self.history, self.settings, self.start = history, settings, start
        self.refitter = Refitter(history, settings, cache)
        self.chosen = members_of(settings)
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

    def failure_table(self) -> pd.DataFrame:
        """From the first origin that was published. It is an error if none was."""
        # As objects, or pandas would keep only the words of each reason.
        columns = ["origin", "member", "kind", "reason"]
        failures = pd.DataFrame(self.failures, columns=columns, dtype=object)
        if not self.published:
            raise no_forecast(failures[failures["origin"] == failures["origin"].max()])
        failures = failures[failures["origin"] >= min(self.published)].reset_index(drop=True)
        return failures.assign(origin=as_months(failures["origin"].to_numpy(np.int64)))

    @property
    def _all_members(self) -> list[str]:
        return [*self.members, *(OF_THE_DAY if self.stage else ())]

    def forecast_table(self) -> pd.DataFrame:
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

    def weight_table(self) -> pd.DataFrame:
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
