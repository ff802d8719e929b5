"""The settings behind one target's forecast, as the ledger records them."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any, Self

import pandas as pd
from pydantic import Field

from steelcast.data.derived import add_derived
from steelcast.data.exchange import ExchangeRate
from steelcast.data.vintages import assumed_observations, day_number, standing
from steelcast_flows.store.days import (
    NO_DAYS,
    DayRows,
    Days,
    as_quotes,
    assumed_days,
    standing_days,
)
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.knowledge import Knowledge, parse_assumptions
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.section import Section
from steelcast_schemas.series import DerivedSeries, FileSeries, with_inputs
from steelcast_schemas.settings import Settings, curve_name


class Recipe(Section):
    """With the archive and an as-of date, this determines the forecast."""

    target: str
    series: str
    drivers: tuple[str, ...]
    archived: tuple[str, ...]
    """The series to read from the archive."""
    own: dict[str, int] | None = None
    """Those of them that are the user's own files, each with its delay in days.

    A change in such a file corrects the past, while a publisher's revision is news of its day.
    None reads every series as it was recorded, as the first release did.
    """
    derived: dict[str, DerivedSeries]
    max_age: dict[str, int]
    run_days: tuple[int, ...]
    model: ModelSettings
    knowledge: Knowledge = Knowledge()
    """The ledger's copy also has other people's forecasts, as they stood at the time."""
    exchange_rate: str = Field("", exclude_if=lambda given: not given)
    rate_path: dict[str, float] = Field({}, exclude_if=lambda given: not given)
    curve: str = Field("", exclude_if=lambda given: not given)
    """The name under which the target's curve is archived."""

    @classmethod
    def of(cls, settings: Settings, target: str) -> Self:
        block = settings.targets[target]
        beside = [*block.drivers, *filter(None, [block.exchange_rate])]
        names = with_inputs([block.series, *beside], settings.series)
        derived = {
            name: series.model_copy(update={"title": "", "unit": ""})
            for name in names
            if isinstance(series := settings.series[name], DerivedSeries)
        }
        return cls(
            target=target,
            series=block.series,
            drivers=block.drivers,
            archived=tuple(sorted(set(names) - derived.keys())),
            own={
                name: series.delay_days
                for name in sorted(names)
                if isinstance(series := settings.series[name], FileSeries)
            },
            derived=derived,
            max_age={name: settings.series[name].max_age for name in beside},
            run_days=tuple(sorted(set(settings.schedule.days))),
            model=settings.model,
            knowledge=Knowledge(assume=parse_assumptions(block.assume), blend=block.blend),
            exchange_rate=block.exchange_rate,
            rate_path=block.rate_path,
            curve=curve_name(target) if block.curve else "",
        )

    @property
    def by_day(self) -> tuple[str, ...]:
        """The series whose prices by day are used, if the archive has any."""
        return (self.series, *filter(None, [self.curve, self.exchange_rate]))

    def matches(self, recorded: Mapping[str, Any]) -> bool:
        """Whether a recipe in the ledger means the same, whatever keys have been added since."""
        try:
            other = self.parse(recorded)
        except SteelcastError:
            return False
        stored = other.knowledge.model_copy(update={"others": ()})
        other = other.model_copy(update={"knowledge": stored})
        return other == (self.as_recorded() if other.own is None else self)

    def as_recorded(self) -> Self:
        """The recipe whose inputs show what was really known when, mistakes included."""
        return self.model_copy(update={"own": None})

    def inputs(
        self,
        archived: pd.DataFrame,
        as_of: date,
        origin: pd.Period | None = None,
        days: Days | None = None,
    ) -> ArchiveInputs:
        """What a forecast on that date may use. With `origin`, later prices are withheld."""
        rows = add_derived(self._corrected(archived, as_of), self.derived)
        prices = rows[rows["series"] == self.series].assign(series=self.target)
        until = as_of
        if origin is not None:
            if (standing(prices, as_of).index > origin).any():
                until = min(as_of, origin.end_time.date() + timedelta(as_of.day))
            prices = prices[prices["period"] <= origin]
        path = {pd.Period(month, "M"): rate for month, rate in self.rate_path.items()}
        beside = (*self.drivers, *filter(None, [self.exchange_rate]))
        rows = pd.concat([prices, rows[rows["series"].isin(beside)]], ignore_index=True)
        quotes, curve, rates = (
            self._days(days or {}, name, as_of, until)
            for name in (self.series, self.curve, self.exchange_rate)
        )
        exchange = None
        if self.exchange_rate:
            exchange = ExchangeRate(self.exchange_rate, path, as_quotes(rates))
        return ArchiveInputs(
            rows,
            self.target,
            beside,
            as_of,
            self.run_days,
            self.max_age,
            exchange,
            knowledge=self.knowledge,
            quotes=quotes,
            curve=curve,
        )

    def _days(self, days: Days, name: str, as_of: date, until: date) -> DayRows:
        """Those known on `as_of` and dated by `until`. The user's own are taken in afresh."""
        rows = days.get(name, NO_DAYS)
        rows = rows[(rows["known"] <= day_number(as_of)) & (rows["day"] <= day_number(until))]
        delay = None if self.own is None else {self.curve: 0, **self.own}.get(name)
        return rows if delay is None else assumed_days(standing_days(rows), delay, as_of)

    def _corrected(self, archived: pd.DataFrame, as_of: date) -> pd.DataFrame:
        """With the user's own series as a new workspace would take them in on that date."""
        if not self.own:
            return archived
        replaced = archived["series"].isin(list(self.own))
        replaced &= archived["known_at"] <= pd.Timestamp(as_of)
        afresh = [
            assumed_observations(
                name, standing(archived[archived["series"] == name], as_of), delay, as_of
            )
            for name, delay in self.own.items()
        ]
        return pd.concat([*afresh, archived[~replaced]], ignore_index=True)
