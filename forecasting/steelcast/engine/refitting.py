"""Refit the members at an origin, retuning on the calendar and remembering past forecasts."""

import hashlib
from collections.abc import MutableMapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.history import History
from steelcast.data.snapshot import Snapshot
from steelcast.models.member import Fitted, Member
from steelcast.sample import Sample
from steelcast.version import code_version
from steelcast_schemas.model import ModelSettings

Cache = MutableMapping[str, bytes]


class MemberFailure(Exception):
    """A member has no forecast at this origin. The message says why."""


class Known(NamedTuple):
    """One origin's knowledge, in price units and on the model's scale."""

    snapshot: Snapshot
    sample: Sample


class Refitter:
    """A member's forecast depends on the origin's snapshot and the one it was last tuned on."""

    def __init__(self, history: History, settings: ModelSettings, cache: Cache | None) -> None:
        self._history, self._settings, self._cache = history, settings, cache
        self._tunings: dict[str, tuple[int, Any]] = {}
        # Origins come in order, and tuning looks back a year at most.
        self.known = lru_cache(maxsize=16)(self._known)

    def forecast(self, member: Member, origin: int) -> Floats:
        """The member's 24 changes from the origin's price."""
        if self._cache is None:
            return self.fit(member, origin)[1]
        key = self._cache_key(member, origin)
        if (stored := self._cache.get(key)) is not None:
            return np.frombuffer(stored)
        changes = self.fit(member, origin)[1]
        self._cache[key] = changes.tobytes()
        return changes

    def fit(self, member: Member, origin: int) -> tuple[Fitted, Floats]:
        tuned_at, sample = self._tuning_origin(member, origin), self.known(origin).sample
        try:
            if self._tunings.get(member.name, (None,))[0] != tuned_at:
                tuning = member.tune(self.known(tuned_at).sample, self._settings.seed)
                self._tunings[member.name] = (tuned_at, tuning)
            fitted = member.fit(sample, self._tunings[member.name][1])
            changes = fitted.forecast(sample, sample.driver_paths)
        except Exception as error:  # One member's trouble must not cost the others' forecasts.
            raise MemberFailure(f"{type(error).__name__}: {error}") from error
        if not np.abs(changes).max() <= sample.largest_change:
            raise MemberFailure("its forecast blew up")
        return fitted, changes

    def _known(self, origin: int) -> Known:
        snapshot = self._history.snapshot(pd.Period(ordinal=origin, freq="M"))
        return Known(snapshot, Sample.of(snapshot, self._settings.transform))

    def _tuning_origin(self, member: Member, origin: int) -> int:
        """The first origin of this calendar period with enough months and today's drivers."""
        now = self.known(origin)
        if now.sample.observed.sum() < member.min_months:
            raise MemberFailure(f"it needs {member.min_months} months of history")
        every = member.tune_every if self._settings.retrain == "calendar" else 1
        for month in range(origin - origin % every, origin):
            if month in self._history.times:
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
        data = [self.known(month).snapshot.fingerprint for month in months]
        parts = (code_version(), member.name, self._settings.transform, self._settings.seed, data)
        return hashlib.sha256(repr(parts).encode()).hexdigest()
