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
from steelcast_flows.files.reader import read_curve, read_table
from steelcast_schemas.reading import ReadOptions


class PriceFile:
    """A CSV file or a workbook, with the options for reading it, such as `sheet="2024"`."""

    def __init__(self, path: str | PathLike[str], **reading: Unpack[ReadingKeywords]) -> None:
        self.path = Path(path)
        self.reading = ReadOptions.parse(reading)

    def subject(self, request: Request) -> Subject:
        given = request.reading.model_dump(exclude_unset=True)
        options = ReadOptions.parse(self.reading.model_dump(exclude_unset=True) | given)

        def read(columns: Sequence[str]) -> MonthlyFile:
            found = read_table(self.path, options, columns)
            slips = [s for name in found.table for s in find_slips(str(name), found.table[name])]
            return replace(found, notices=(*found.notices, *slips))

        return Subject.of_table(read, request, self.path.name)

    def read_curve(self, column: str | None = None) -> CurveFile:
        return read_curve(self.path, self.reading, column=column)

    def __repr__(self) -> str:
        return f"PriceFile({str(self.path)!r})"
