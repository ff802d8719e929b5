"""Refit the members at an origin, retuning on the calendar and remembering past forecasts."""

import hashlib
from collections.abc import MutableMapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.history import History
from steelcast.data.snapshot import Snapshot
from steelcast.models.member import Fitted, Member
from steelcast.sample import HORIZONS, Sample
from steelcast.version import code_version
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.notices import Notice, Quoted

Cache = MutableMapping[str, bytes]
FailureKind = Literal["too_short", "error", "bad_forecast", "blew_up"]
TOO_SHORT: FailureKind = "too_short"
"""The member merely needs more months. Every other kind is a real failure."""


class MemberFailure(Exception):
    """A member has no forecast at this origin."""

    def __init__(self, kind: FailureKind, template: str, **values: Any) -> None:
        self.reason = Notice(
            kind, template, "routine" if kind == TOO_SHORT else "notable", **values
        )
        super().__init__(self.reason)


class Known(NamedTuple):
    """One origin's knowledge, in price units and on the model's scale."""

    snapshot: Snapshot
    sample: Sample


class Refitter:
    """A member's forecast depends on the origin's snapshot and the one it was last tuned on."""

    def __init__(self, history: History, settings: ModelSettings, cache: Cache | None) -> None:
        self.history, self.settings, self._cache = history, settings, cache
        self._tunings: dict[int, tuple[int, Any]] = {}
        self._fits: dict[int, tuple[int, Fitted, Floats]] = {}
        # Origins come in order, and tuning looks back a year at most.
        self.known = lru_cache(maxsize=16)(self._known)

    def forecast(self, member: Member, origin: int) -> Floats:
        """The member's 24 changes from the origin's price."""
        # `code_version` vouches for our own classes. Another may depend on any code or file.
        if self._cache is None or not type(member).__module__.startswith("steelcast.models."):
            return self.fit(member, origin)[1]
        key = self._cache_key(member, origin)
        if (stored := self._cache.get(key)) is not None:
            return np.frombuffer(stored)
        changes = self.fit(member, origin)[1]
        self._cache[key] = changes.tobytes()
        return changes

    def fit(self, member: Member, origin: int) -> tuple[Fitted, Floats]:
        """Each member's latest fit is kept, so asking for it again costs nothing."""
        key = id(member)
        if key in self._fits and self._fits[key][0] == origin:
            return self._fits[key][1:]
        tuned_at, sample = self._tuning_origin(member, origin), self.known(origin).sample
        try:
            if self._tunings.get(key, (None,))[0] != tuned_at:
                tuning = member.tune(self.known(tuned_at).sample, self.settings.seed)
                self._tunings[key] = (tuned_at, tuning)
            fitted = member.fit(sample, self._tunings[key][1])
            answer = fitted.forecast(sample, sample.driver_paths)
        except Exception as error:  # One member's trouble must not cost the others' forecasts.
            cause, text = type(error).__name__, Quoted(str(error))
            raise MemberFailure("error", "{cause}: {text}", cause=cause, text=text) from error
        self._fits[key] = origin, fitted, _checked(answer, sample)
        return self._fits[key][1:]

    def _known(self, origin: int) -> Known:
        snapshot = self.history.snapshot(pd.Period(ordinal=origin, freq="M"))
        return Known(snapshot, Sample.of(snapshot, self.settings.transform))

    def _tuning_origin(self, member: Member, origin: int) -> int:
        """The first origin of this calendar period with enough months and today's drivers."""
        now = self.known(origin)
        if now.sample.observed.sum() < member.min_months:
            raise MemberFailure(
                TOO_SHORT, "it needs {months} months of history", months=member.min_months
            )
        every = member.tune_every if self.settings.retrain == "calendar" else 1
        for month in range(origin - origin % every, origin):
            if month in self.history.times:
                then = self.known(month)
                if (
                    then.sample.observed.sum() >= member.min_months
                    and then.snapshot.driver_names == now.snapshot.driver_names
                    and np.array_equal(then.sample.logged, now.sample.logged)
                ):
                    return month
        return origin

    def _cache_key(self, member: Member, origin: int) -> str:
        months = (self._tuning_origin(member, origin), origin)
        data = [self.known(month).snapshot.whole_fingerprint for month in months]
        parts = (
            code_version(),
            type(member).__name__,
            member.parameters,
            self.settings.transform,
            self.settings.seed,
            data,
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()


def _checked(answer: Any, sample: Sample) -> Floats:
    try:
        changes = np.array(answer, dtype=float)
    except (TypeError, ValueError):
        changes = np.empty(0)
    if changes.shape != HORIZONS.shape or not np.isfinite(changes).all():
        words = "its forecast is not an array of {count} finite numbers, one for each month ahead"
        raise MemberFailure("bad_forecast", words, count=len(HORIZONS))
    if np.abs(changes).max() > sample.largest_change:
        raise MemberFailure("blew_up", "its forecast blew up")
    return changes
