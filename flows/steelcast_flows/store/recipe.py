"""The settings behind one target's forecast, as the ledger records them."""

from datetime import date
from typing import Self

import pandas as pd

from steelcast.data.derived import add_derived
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.section import Section
from steelcast_schemas.series import DerivedSeries, with_inputs
from steelcast_schemas.settings import Settings


class Recipe(Section):
    """With the archive and an as-of date, this determines the forecast."""

    target: str
    series: str
    drivers: tuple[str, ...]
    archived: tuple[str, ...]
    """The series to read from the archive."""
    derived: dict[str, DerivedSeries]
    max_age: dict[str, int]
    run_days: tuple[int, ...]
    model: ModelSettings

    @classmethod
    def of(cls, settings: Settings, target: str) -> Self:
        block = settings.targets[target]
        names = with_inputs([block.series, *block.drivers], settings.series)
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
            derived=derived,
            max_age={name: settings.series[name].max_age for name in block.drivers},
            run_days=tuple(sorted(set(settings.schedule.days))),
            model=settings.model,
        )

    def inputs(
        self, archived: pd.DataFrame, as_of: date, origin: pd.Period | None = None
    ) -> ArchiveInputs:
        """What a forecast on that date may use. With `origin`, later prices are withheld."""
        rows = add_derived(archived, self.derived)
        prices = rows[rows["series"] == self.series].assign(series=self.target)
        if origin is not None:
            prices = prices[prices["period"] <= origin]
        rows = pd.concat([prices, rows[rows["series"].isin(self.drivers)]], ignore_index=True)
        return ArchiveInputs(rows, self.target, self.drivers, as_of, self.run_days, self.max_age)
