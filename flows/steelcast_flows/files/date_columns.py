"""Finding the columns that date a table's rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from steelcast_flows.files import words
from steelcast_flows.files.date_order import (
    is_monthly_or_quarterly,
    possible_dates,
    usual_day_share,
)
from steelcast_flows.files.dates import is_date, part_of_year, readings, year_of
from steelcast_flows.files.numbers import is_missing, is_number
from steelcast_flows.files.sheet import Cell, Cells, sample_of, text_of

_SAMPLE_ROWS = 150
_FIRST_COLUMNS, _LAST_COLUMNS = 60, 5


@dataclass(frozen=True)
class DateColumn:
    """One column of dates, or a column of months or quarters with its year and day beside it."""

    position: int
    year: int | None = None
    day: int | None = None
    numbered: str = "M"
    """What a bare number in the column counts: M for months, Q for quarters."""

    @property
    def positions(self) -> list[int]:
        return [place for place in (self.position, self.year, self.day) if place is not None]

    def cells_in(self, cells: Cells) -> Cells:
        """One cell for each row, holding its whole date."""
        if self.year is None:
            return cells[:, self.position]
        joined, year = [], None
        for row in cells[:, self.positions]:
            # A year is often written only beside its first month.
            if row[1] != "":
                year = year_of(row[1])
            part = _part(row[0], self.numbered)
            if not (year and part):
                joined.append(f"{text_of(row[1] or year or '')} {text_of(row[0])}".strip())
            elif self.day is None:
                joined.append(f"{year} {part}")
            else:
                joined.append(f"{year}-{part[1:]}-{text_of(row[2])}")
        return np.array(joined, dtype=object)


def find_date_columns(cells: Cells) -> list[DateColumn]:
    """The columns that could date the rows, those with most different dates first."""
    sample, width = sample_of(cells, _SAMPLE_ROWS), cells.shape[1]
    searched = [n for n in range(width) if n < _FIRST_COLUMNS or n >= width - _LAST_COLUMNS]
    found = [DateColumn(n) for n in searched if _holds_dates(sample[:, n])]
    found += _split_dates(sample[:_SAMPLE_ROWS], searched)
    # A column of years dates the rows only if nothing finer does.
    found = found or [DateColumn(n) for n in searched if _holds_yearly_dates(sample[:, n])]
    counts = {column: count_dates(column, cells) for column in found}
    varied = [column for column in found if counts[column] > 1]
    return sorted(varied or found, key=lambda column: -counts[column])


def count_dates(column: DateColumn, cells: Cells) -> int:
    """The number of different dates in a sample of the rows."""
    sample = column.cells_in(sample_of(cells, _SAMPLE_ROWS))
    return sum(any(readings(cell)) for cell in set(sample))


def _run(cells: Cells, hits: list[bool]) -> tuple[Cell, list[Cell]] | None:
    """The heading above the hits and the hits, if they fill most of their stretch of the column."""
    rows = np.flatnonzero(hits)
    if not len(rows):
        return None
    others = [
        cell
        for cell, hit in zip(cells[rows[0] : rows[-1]], hits[rows[0] : rows[-1]], strict=True)
        if not hit and not is_missing(cell)
    ]
    below = sum(map(is_number, cells[rows[-1] + 1 :]))
    if len(rows) <= len(others) / 2 + below:
        return None
    above = [cell for cell in cells[: rows[0]] if cell != ""][-2:]
    named = [cell for cell in above if words.mentions(cell, words.CALENDAR)]
    return (named or above or [""])[-1], list(cells[rows])


def _holds_dates(cells: Cells) -> bool:
    if any(hits := [is_date(cell) for cell in cells]) and _run(cells, hits):
        return True
    # Numbers such as 202001 or 43831 are dates only under such a heading, or a month apart.
    run = _run(cells, [any(readings(cell)) and not year_of(cell) for cell in cells])
    if run is None:
        return False
    heading, hits_in_order = run
    if len(hits_in_order) < 0.9 * sum(map(is_number, cells)):
        return False
    if words.says_only(heading, words.CALENDAR) or words.mentions(heading, words.DATE - {"data"}):
        return True
    first = np.array(hits_in_order[: _SAMPLE_ROWS // 2], dtype=object)
    return any(
        is_monthly_or_quarterly(dates.days) and usual_day_share(dates.days[dates.known]) > 0.9
        for dates in possible_dates(first).values()
    )


def _holds_yearly_dates(cells: Cells) -> bool:
    run = _run(cells, [bool(year_of(cell)) for cell in cells])
    return run is not None and words.says_only(run[0], words.CALENDAR)


def _split_dates(cells: Cells, searched: list[int]) -> Iterator[DateColumn]:
    for year in searched:
        if not (years := _run(cells[:, year], [bool(year_of(cell)) for cell in cells[:, year]])):
            continue
        numbers = [year_of(cell) or 0 for cell in years[1]]
        year_is_named = words.mentions(years[0], words.YEAR)
        if not year_is_named and any(abs(b - a) > 1 for a, b in pairwise(numbers)):
            continue
        for position in sorted(searched, key=lambda n: abs(n - year))[1:]:
            is_part = [bool(_part(cell, "M")) for cell in cells[:, position]]
            parts = _run(cells[:, position], is_part)
            if parts is None or not any(map(year_of, cells[is_part, year])):
                continue
            heading, hits = parts
            named = words.mentions(heading, words.MONTH | words.QUARTER | words.PERIOD)
            spelt = all(map(part_of_year, hits))
            counted = abs(position - year) == 1 and len({_part(hit, "M") for hit in hits}) == 12
            repeats_years = 2 * len(set(numbers)) <= len(hits)
            if (named and year_is_named) or ((named or spelt or counted) and repeats_years):
                numbered = "Q" if words.mentions(heading, words.QUARTER) else "M"
                yield DateColumn(position, year, _day_column(cells, searched), numbered)
                return


def _day_column(cells: Cells, searched: list[int]) -> int | None:
    for position in searched:
        days = [bool(re.fullmatch(r"[0-3]?\d", text_of(cell))) for cell in cells[:, position]]
        if (run := _run(cells[:, position], days)) and words.says_only(run[0], words.DAY):
            return position
    return None


def _part(cell: Cell, numbered: str) -> str | None:
    if match := re.fullmatch(r"0*([1-9]|1[0-2])(?:\.0)?", text_of(cell)):
        return numbered + match[1]
    return part_of_year(cell)
