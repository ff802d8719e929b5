"""A file of prices, for any of the verbs."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Unpack

from steelcast.data.plausibility import find_slips
from steelcast.reading.curve import CurveFile
from steelcast.reading.monthly import MonthlyFile
from steelcast.request import ReadingKeywords, Request
from steelcast.subject import Subject
from steelcast_flows.files.reader import read_curve, read_others, read_table
from steelcast_schemas.knowledge import OtherForecast
from steelcast_schemas.model import MAX_HORIZON
from steelcast_schemas.names import fold
from steelcast_schemas.reading import ReadOptions

_AHEAD = range(-MAX_HORIZON, 0)


class PriceFile:
    """A CSV file or a workbook, with the options for reading it, such as `sheet="2024"`."""

    def __init__(self, path: str | PathLike[str], **reading: Unpack[ReadingKeywords]) -> None:
        self.path = Path(path)
        self.reading = ReadOptions.parse(reading)

    def subject(self, request: Request) -> Subject:
        given = request.reading.model_dump(exclude_unset=True)
        options = ReadOptions.parse(self.reading.model_dump(exclude_unset=True) | given)
        published_ahead = {fold(name) for name, delay in request.delays.items() if delay in _AHEAD}

        def read(columns: Sequence[str]) -> MonthlyFile:
            found = read_table(self.path, options, columns)
            if ahead := [name for name in found.table.columns if fold(name) in published_ahead]:
                found = self._with_running_month(found, options, ahead)
            slips = [s for name in found.table for s in find_slips(str(name), found.table[name])]
            return replace(found, notices=(*found.notices, *slips))

        return Subject.of_table(read, replace(request, reading=options), self.path.name)

    def read_curve(self, column: str | None = None) -> CurveFile:
        return read_curve(self.path, self.reading, column=column)

    def forecasts_of(self, names: Sequence[str], unit: str) -> tuple[OtherForecast, ...]:
        """The file as other people's forecasts of the price that has one of these names."""
        return read_others(self.path, self.reading, names, unit)

    def _with_running_month(
        self, found: MonthlyFile, options: ReadOptions, ahead: Sequence[str]
    ) -> MonthlyFile:
        """A survey that is published ahead has its value for this month before the month ends."""
        whole = options.model_copy(update={"last_month_complete": True})
        table = read_table(self.path, whole, list(found.table.columns)).table
        early = table[[name for name in ahead if name not in found.days]].dropna(how="all")
        merged = found.table.combine_first(early)[found.table.columns]
        # The month is still left out of the other columns, if they have it.
        all_used = merged.count().sum() >= table.count().sum()
        notices = [one for one in found.notices if not (all_used and one.kind == "unfinished")]
        return replace(found, table=merged, notices=tuple(notices))

    def __repr__(self) -> str:
        return f"PriceFile({str(self.path)!r})"
