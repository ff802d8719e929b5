"""A rectangle of cells that remembers where in the file each row came from."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import numpy as np
from numpy.typing import NDArray

from steelcast.arrays import Ints, Mask
from steelcast.reading.formulas import unescape
from steelcast_schemas.notices import Notice

# Text is stripped, and a blank cell is "". Only workbooks have numbers and dates.
Cell = str | float | date
Cells = NDArray[np.object_]

_LONGEST_QUOTE = 60


@dataclass(frozen=True)
class Frame:
    """What a table from Python says of itself, and a file leaves to be found."""

    header_rows: int
    labels: tuple[Hashable, ...]
    """Each column's name as given, which need not be text."""
    may_hold_dates: tuple[int, ...]


@dataclass(frozen=True)
class Sheet:
    cells: Cells
    lines: Ints
    name: str | None = None
    """The sheet's name in its workbook."""
    delimiter: str | None = None
    widths: Ints | None = None
    """The number of fields that each line of a text file had."""
    across: bool = False
    """Whether the rows were the file's columns."""
    notices: tuple[Notice, ...] = ()
    frame: Frame | None = None
    from_sheets: Cells | None = None
    """Each row's sheet, if several were joined."""

    def place(self, row: int) -> str:
        """Where the user finds this row."""
        number = int(self.lines[row])
        if self.from_sheets is not None:
            return f"{'column' if self.across else 'row'} {number} of '{self.from_sheets[row]}'"
        if self.across:
            return f"column {number}"
        return f"line {number}" if self.name is None and not self.frame else f"row {number}"

    def take(self, rows: Ints | Mask | slice) -> Self:
        widths = None if self.widths is None else self.widths[rows]
        sheets = None if self.from_sheets is None else self.from_sheets[rows]
        cells, lines = self.cells[rows], self.lines[rows]
        return replace(self, cells=cells, lines=lines, widths=widths, from_sheets=sheets)

    def transposed(self) -> Self:
        lines = np.arange(1, self.cells.shape[1] + 1)
        return replace(self, cells=self.cells.T, lines=lines, widths=None, across=True)


def text_of(cell: Cell) -> str:
    """The cell as its author would type it."""
    if isinstance(cell, str):
        return unescape(cell)
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def quoted(cell: Cell) -> str:
    """The cell for a one-line message."""
    text = " ".join(text_of(cell).split())
    return f"'{text[:_LONGEST_QUOTE]}{'...' if len(text) > _LONGEST_QUOTE else ''}'"


def sample_of(cells: Cells, size: int) -> Cells:
    """The first `size` rows and as many again, spread over the rest."""
    return np.concatenate([cells[:size], cells[size :: max(1, len(cells) // size)]])
