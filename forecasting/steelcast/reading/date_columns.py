"""Finding the columns that date a table's rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from steelcast.reading import words
from steelcast.reading.date_order import (
    is_monthly_or_quarterly,
    possible_dates,
    usual_day_share,
)
from steelcast.reading.dates import (
    A_DAY,
    A_YEAR,
    is_date,
    part_of_year,
    readings,
    without_footnote,
    without_time,
    year_of,
)
from steelcast.reading.numbers import is_missing, is_number
from steelcast.reading.sheet import Cell, Cells, sample_of, text_of

_SAMPLE_ROWS = 150
_FIRST_COLUMNS, _LAST_COLUMNS = 60, 5
FISCAL = frozenset({"fisc", "geschaftsjahr", "gjahr", "gj", "fiscal", "financial", "fy", "mali"})
_YEAR_AND_NUMBER = re.compile(r"^((?:19|20)\d\d)(?:[-/ ]|(?=\d\d))([0-5]?\d)$")
_MOST_IN_A_YEAR = {"M": 12, "Q": 4, "W": 53}
_WEEKS_IN_A_MONTH = 5


@dataclass(frozen=True)
class FiscalYear:
    start: int
    named_by_end: bool
    counted: bool
    """Whether the table counts periods from the year's start, or gives calendar months."""

    def first_month(self, year: int) -> np.datetime64:
        return np.datetime64(f"{year - self.named_by_end}-{self.start:02}")

    def on_the_calendar(self, cell: Cell) -> Cell:
        """A period's month, or the last month of a longer one."""
        stamp = readings(cell)[2]
        if not stamp or stamp.span in (A_DAY, A_YEAR):
            return cell
        gone = (stamp.first_day.month - (1 if self.counted else self.start)) % A_YEAR
        last = self.first_month(stamp.first_day.year) + gone + stamp.span - 1
        return str(last)


@dataclass(frozen=True)
class DateColumn:
    """One column of dates, or a column of months, quarters or weeks with their year."""

    position: int
    year: int | None = None
    """The column of years: `position` itself if they head its months, as in a pivot table."""
    day: int | None = None
    numbered: str = "M"
    """What a bare number in the column counts: M for months, Q for quarters, W for weeks."""
    fiscal: FiscalYear | None = None
    closing_times: bool = False
    """Whether a time of day is that of a close, and so never the next day's midnight."""

    @property
    def positions(self) -> list[int]:
        return [place for place in (self.position, self.year, self.day) if place is not None]

    def cells_in(self, cells: Cells) -> Cells:
        """One cell for each row, holding its whole date."""
        written = self._written(cells)
        if self.closing_times:
            written = np.fromiter(map(without_time, written), dtype=object)
        if self.fiscal is None:
            return written
        return np.fromiter(map(self.fiscal.on_the_calendar, written), dtype=object)

    def _written(self, cells: Cells) -> Cells:
        own = cells[:, self.position]
        if self.year == self.position:
            return np.fromiter(_with_years_from_above(own), dtype=object)
        if self.year is not None:
            return self._joined(cells)
        if self.numbered == "M":
            return own
        marked = (_YEAR_AND_NUMBER.sub(rf"\1 {self.numbered}\2", text_of(cell)) for cell in own)
        return np.fromiter(marked, dtype=object)

    def _joined(self, cells: Cells) -> Cells:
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


def _with_years_from_above(cells: Cells) -> Iterator[Cell]:
    """`2020 Jan`, `Feb`, `Mar`: a month with no year takes that of the last date."""
    year = None
    for cell in cells:
        if year and (part := part_of_year(cell)):
            yield f"{year} {part}"
            continue
        if stamp := readings(cell)[0]:
            year = stamp.first_day.year
        yield cell


def find_date_columns(cells: Cells, among: Sequence[int] | None = None) -> list[DateColumn]:
    """The columns that could date the rows, those with most different dates first."""
    sample, width = sample_of(cells, _SAMPLE_ROWS), cells.shape[1]
    searched = [n for n in range(width) if n < _FIRST_COLUMNS or n >= width - _LAST_COLUMNS]
    searched = searched if among is None else list(among)
    by_position = {n: column for n in searched if (column := _whole_dates(sample[:, n], n))}
    if split := _split_dates(sample[:_SAMPLE_ROWS], searched):
        by_position[split.position] = split
    counts = {column: count_dates(column, cells) for column in by_position.values()}
    varied = sorted((c for c in counts if counts[c] > 1), key=lambda column: -counts[column])
    # A column of years dates the rows only if nothing finer does.
    return varied or [DateColumn(n) for n in searched if _holds_years(sample[:, n])] or list(counts)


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


def _whole_dates(cells: Cells, position: int) -> DateColumn | None:
    """The column, if it needs no other to date its rows."""
    found = [_YEAR_AND_NUMBER.match(text_of(cell)) for cell in cells]
    if run := _run(cells, list(map(bool, found))):
        years, numbers = zip(*(map(int, match.groups()) for match in found if match), strict=True)
        if (numbered := _what_is_counted(run[0], years, numbers)) != "M":
            return DateColumn(position, numbered=numbered)
    named = [bool(part_of_year(cell)) and not is_date(cell) for cell in cells]
    if _run(cells, named) and any(readings(cells[max(named.index(True) - 1, 0)])):
        return DateColumn(position, year=position)
    return DateColumn(position) if _holds_dates(cells) else None


def _what_is_counted(heading: Cell, years: Sequence[int], numbers: Sequence[int]) -> str:
    """Whether the numbers beside the years count months, quarters or weeks."""
    if words.mentions(heading, words.WEEK):
        return "W"
    only_fours = set(numbers) == {1, 2, 3, 4} and len(set(years)) > 1
    says_quarter = words.mentions(heading, words.QUARTER) and max(numbers, default=0) <= 4
    return "Q" if says_quarter or (only_fours and not words.mentions(heading, words.MONTH)) else "M"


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
    if words.says_only(heading, words.CALENDAR | FISCAL) or words.mentions(
        heading, words.DATE - {"data"}
    ):
        return True
    # Eight digits are seldom a date by chance, and running numbers reach a 32nd day.
    written = [text_of(cell) for cell in hits_in_order]
    all_days = set(map(len, written)) == {8} and len(written) == sum(map(is_number, cells))
    if all_days and all(map(str.isdecimal, written)) and len({day[:6] for day in written}) > 1:
        return True
    first = np.array(hits_in_order[: _SAMPLE_ROWS // 2], dtype=object)
    return any(
        is_monthly_or_quarterly(dates.days) and usual_day_share(dates.days[dates.known]) > 0.9
        for dates in possible_dates(first).values()
    )


def _holds_years(cells: Cells) -> bool:
    run = _run(cells, [bool(year_of(cell)) for cell in cells])
    return run is not None and words.says_only(run[0], words.CALENDAR)


def _split_dates(cells: Cells, searched: list[int]) -> DateColumn | None:
    """The first column of years that has months beside it, or failing them weeks or quarters."""
    for year in searched:
        if found := list(_parts_beside(cells, year, searched)):
            return min(found, key=lambda column: "MWQ".index(column.numbered))
    return None


def _parts_beside(cells: Cells, year: int, searched: list[int]) -> Iterator[DateColumn]:
    """If `year` is a column of years, the columns that divide them, nearest first."""
    run = _run(cells[:, year], [bool(year_of(cell)) for cell in cells[:, year]])
    if run is None:
        return
    years = [year_of(cell) or 0 for cell in run[1]]
    year_is_named = words.mentions(run[0], words.YEAR | FISCAL)
    if not year_is_named and any(abs(b - a) > 1 for a, b in pairwise(years)):
        return
    for position in sorted(searched, key=lambda n: abs(n - year))[1:]:
        is_part = [bool(_part(cell, "W")) for cell in cells[:, position]]
        parts = _run(cells[:, position], is_part)
        if parts is None or not (year_is_named or any(map(year_of, cells[is_part, year]))):
            continue
        heading, hits = parts
        numbers = [number for hit in hits if (number := _bare_number(hit))]
        spelt = None if numbers else part_of_year(hits[0])
        numbered = spelt[0] if spelt else _what_is_counted(heading, years, numbers)
        if numbered == "W" and max(numbers, default=0) <= _WEEKS_IN_A_MONTH:
            continue
        named = words.mentions(heading, words.MONTH | words.QUARTER | words.WEEK | words.PERIOD)
        counted = abs(position - year) == 1 and set(numbers) == set(range(1, 13))
        repeats_years = 2 * len(set(years)) <= len(hits) and len(set(hits)) > 1
        if (named and year_is_named) or ((named or spelt or counted) and repeats_years):
            yield DateColumn(position, year, _day_column(cells, searched), numbered)


def _day_column(cells: Cells, searched: list[int]) -> int | None:
    for position in searched:
        days = [bool(re.fullmatch(r"[0-3]?\d", text_of(cell))) for cell in cells[:, position]]
        if (run := _run(cells[:, position], days)) and words.says_only(run[0], words.DAY):
            return position
    return None


def _part(cell: Cell, numbered: str) -> str | None:
    number = _bare_number(cell)
    return f"{numbered}{number}" if 0 < number <= _MOST_IN_A_YEAR[numbered] else part_of_year(cell)


def _bare_number(cell: Cell) -> int:
    match = re.fullmatch(r"0*(\d\d?)(?:\.0)?", without_footnote(cell))
    return int(match[1]) if match else 0
