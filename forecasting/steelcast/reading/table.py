"""A table found in a sheet: its rows, the names of its columns, and what is known about them."""

from dataclasses import dataclass, replace
from typing import Self

from steelcast.arrays import Ints, Mask
from steelcast.reading.date_columns import DateColumn
from steelcast.reading.headers import Heading
from steelcast.reading.sheet import Cells, Sheet


@dataclass(frozen=True)
class Table:
    body: Sheet
    """Everything below the header but blank rows; it may still hold totals and notes."""
    headings: list[Heading]
    date_columns: list[DateColumn]
    main_column: int | None = None
    """The column to read when none is named, if the layout singles one out."""
    above: Cells | None = None
    """The sheet's rows above the body: titles, the header and any heading below it."""

    @property
    def other_columns(self) -> list[int]:
        """The columns that are no part of a date."""
        dates = {position for column in self.date_columns for position in column.positions}
        return [position for position in range(len(self.headings)) if position not in dates]

    def name(self, position: int) -> str:
        return self.headings[position].name

    def take(self, rows: Ints | Mask) -> Self:
        return replace(self, body=self.body.take(rows))
