"""Years that may not begin in January, which only the user can put on the calendar."""

import re
from dataclasses import replace

import numpy as np

from steelcast.reading import words
from steelcast.reading.date_columns import FISCAL, DateColumn, FiscalYear
from steelcast.reading.date_order import possible_dates
from steelcast.reading.dates import A_DAY, A_YEAR, Dates, names_two_years, part_of_year
from steelcast.reading.sheet import Cells, quoted, sample_of, text_of
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option, Quoted
from steelcast_schemas.reading import ReadOptions

_START, _BY_END = Option("fiscal_start"), Option("fiscal_named_by_end")
_MOST = 0.8
_FY = re.compile(r"\bFY ?'?\d\d", re.IGNORECASE)


def refuse_named_years(cells: Cells) -> None:
    """Raise if years bear names such as 2023/24 or FY24, which leave their months open."""
    named = [cell for cell in cells if names_two_years(cell) or _FY.search(text_of(cell))]
    if len(set(named)) > 1:
        template = (
            "{cell} names a fiscal year. Write the dates as calendar months, such as 2024-01, or "
            "give each year as one number beside its months and pass {start}."
        )
        cell = Quoted(quoted(named[0]))
        raise SteelcastError(Notice("fiscal_names", template, cell=cell, start=_START))


def may_be_fiscal(table: Table, column: DateColumn) -> bool:
    """Whether the headings say so, periods are only numbered, or a year runs on past December."""
    names = [table.name(position) for position in column.positions]
    says_so = any(words.mentions(name, FISCAL) for name in names)
    dates = _periods(table, column)
    if column.year is None and (not says_so or _names_months(table, column)):
        return _runs_past_december(dates)
    if not len(dates.days):
        return False
    bare = column.numbered == "M" and not any(
        map(part_of_year, set(table.body.cells[:, column.position]))
    )
    periods = words.mentions(names[0], words.PERIOD) and not words.mentions(names[0], words.MONTH)
    return says_so or (bare and periods) or _runs_past_december(dates)


def on_the_calendar(
    table: Table, column: DateColumn, options: ReadOptions, notices: list[Notice]
) -> DateColumn:
    """The column with its fiscal year, if it has one. Raises if the user has yet to say."""
    name = table.name(column.position)
    cells = table.body.cells[:, column.position]
    # 2010/11 is a month too, but a column of nothing else is one of years.
    some = set(sample_of(cells, 50)) - {""}
    if sum(map(names_two_years, some)) > _MOST * len(some):
        refuse_named_years(cells)
    if options.fiscal_start is None:
        if not may_be_fiscal(table, column):
            return column
        template = (
            "The periods in '{subject}' may be those of a fiscal year. Give the calendar month in "
            "which that year begins, as in {start} 4 for April, or {start} 1 for January. "
            "Add {by_end} if a year bears the number of the calendar year in which it ends."
        )
        raise SteelcastError(Notice("fiscal", template, subject=name, start=_START, by_end=_BY_END))
    dates, named = _periods(table, column), _names_months(table, column)
    on_it_already = named and column.year is None and not _runs_past_december(dates)
    if options.fiscal_start == 1 or not len(dates.days) or on_it_already:
        return column
    counted = not (named or _runs_past_december(dates))
    fiscal = FiscalYear(options.fiscal_start, options.fiscal_named_by_end, counted)
    year = int(str(dates.days.max())[:4])
    first = fiscal.first_month(year)
    template = "The fiscal year {year} was taken to run from {first} to {last} (see {by_end})."
    notices.append(
        Notice("fiscal", template, year=year, first=first, last=first + A_YEAR - 1, by_end=_BY_END)
    )
    return replace(column, fiscal=fiscal)


def _periods(table: Table, column: DateColumn) -> Dates:
    """The months or quarters as written, each once, in the file's order."""
    distinct = dict.fromkeys(column.cells_in(table.body.cells))
    dates = possible_dates(np.fromiter(distinct, dtype=object))["ymd"]
    parts = dates.known & (dates.spans > A_DAY) & (dates.spans < A_YEAR)
    return dates.take(parts & (dates.spans == dates.spans[parts].min(initial=A_YEAR)))


def _names_months(table: Table, column: DateColumn) -> bool:
    cells = set(map(text_of, table.body.cells[:, column.position]))
    return any(word in words.month_numbers() for cell in cells for word in words.words_of(cell))


def _runs_past_december(dates: Dates) -> bool:
    """Whether the months follow one another, but December leads to January of the same year."""
    steps = np.diff(dates.months).astype(int)
    return any(
        (steps == -way * (A_YEAR - 1)).any() and np.mean(steps % A_YEAR == way % A_YEAR) > _MOST
        for way in (1, -1)
    )
