"""Tables with years down and months across, unfolded to one row for each month."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from steelcast.reading import words
from steelcast.reading.date_columns import FISCAL, DateColumn
from steelcast.reading.dates import part_of_year, year_of
from steelcast.reading.headers import Heading, numbered_apart
from steelcast.reading.numbers import is_number
from steelcast.reading.sheet import Cells, Sheet, quoted, text_of
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Quoted

_HEADER_WITHIN, _WIDEST, _TALLEST_STACK = 60, 60, 1000


@dataclass
class _Block:
    """One series: statistical offices put several under each other, each with a title."""

    title: list[str]
    header: int
    parts: dict[int, str]
    """The month or quarter of each column."""
    years: dict[int, int] = field(default_factory=dict)
    """The year of each row."""


def unfold(sheet: Sheet) -> Table | None:
    """The sheet as a table with a column for each block, or None if it has another layout."""
    cells = sheet.cells[:, :_WIDEST]
    if not any(map(_parts_across, cells[:_HEADER_WITHIN])):
        return None
    cells = _with_year_column(cells)
    if not (blocks := _blocks(replace(sheet, cells=cells))):
        return None
    first = blocks[0]
    # Other columns on the left, such as a product, stay available to --where.
    rows = list(first.years)
    labels = [n for n in range(min(first.parts)) if not any(map(year_of, cells[rows, n]))]
    unfolded, lines = [], []
    for number, block in enumerate(blocks):
        label = cells[next(iter(block.years)), labels]
        for row, year in block.years.items():
            # A label is often written only beside its first year.
            label = np.where(cells[row, labels] != "", cells[row, labels], label)
            for position in block.parts:
                values = [cells[row, position] if n == number else "" for n in range(len(blocks))]
                unfolded.append([*values, *label, cells[block.header, position], str(year)])
                lines.append(sheet.lines[row])
    titles = [(block.title or ["value"])[-1] if len(blocks) > 1 else "value" for block in blocks]
    headings = [Heading(title, (*b.title, title)) for title, b in zip(titles, blocks, strict=True)]
    headings += [Heading(text_of(cells[first.header, n]) or "label") for n in labels]
    body = replace(
        sheet, cells=np.array(unfolded, dtype=object), lines=np.array(lines), widths=None
    )
    corner = " ".join(map(text_of, cells[first.header, : min(first.parts)]))
    year_name = "fiscal year" if words.mentions(corner, FISCAL) else "year"
    dates = DateColumn(len(headings), year=len(headings) + 1)
    return Table(
        body, numbered_apart([*headings, Heading("month"), Heading(year_name)]), [dates], 0
    )


def years_down(sheet: Sheet) -> Sheet:
    """A sheet with years across, turned. Grids under one another stay so, each with its title."""
    cells = sheet.cells
    tops = [n for n, row in enumerate(cells[:_TALLEST_STACK]) if _heads_years(row)]
    if len(tops) < 2:
        return sheet.transposed()
    grids = [cells[top:end] for top, end in pairwise([*tops, len(cells)])]
    height = cells.shape[1] + 1
    turned = np.full((height * len(grids), max(map(len, grids))), "", dtype=object)
    for number, (top, grid) in enumerate(zip(tops, grids, strict=True)):
        # A title stands in the grid's corner, or alone above it.
        above = [cell for cell in cells[top - 1] if cell != ""] if top else []
        corner = [cell for cell in grid[0] if cell != "" and not year_of(cell)]
        titles = above if len(above) == 1 else corner
        turned[number * height, 0] = titles[0] if titles else f"grid {number + 1}"
        turned[number * height + 1 : (number + 1) * height, : len(grid)] = grid.T
    lines = np.tile(np.arange(height), len(grids))
    return replace(sheet, cells=turned, lines=lines, widths=None, across=True)


def _heads_years(row: Cells) -> bool:
    years = [year_of(cell) or 0 for cell in row[:_WIDEST] if is_number(cell)]
    in_turn = all(years) and set(np.abs(np.diff(years))) == {1}
    return in_turn and not any(map(part_of_year, row[:_WIDEST]))


def _with_year_column(cells: Cells) -> Cells:
    """Where each year heads a block of products by months, write it beside their rows."""
    left = int((cells != "").any(axis=0).argmax())
    marked = np.hstack([np.full((len(cells), 1), "", dtype=object), cells])
    year = None
    for row, line in enumerate(cells):
        has_values = any(map(is_number, line[left + 1 :])) and not _parts_across(line)
        if year_of(line[left]):
            if has_values:
                return cells
            year, marked[row, left + 1] = line[left], ""
        elif year and has_values:
            marked[row, 0] = year
    return marked if any(marked[:, 0]) else cells


def _parts_across(row: Cells) -> dict[int, str]:
    """The columns that this row heads with months or quarters, if it is such a header."""
    texts = [text_of(cell).lstrip("0") for cell in row]
    for start in (n for n, text in enumerate(texts) if text == "1"):
        if texts[start : start + 12] == [str(month) for month in range(1, 13)]:
            return {start + month - 1: f"M{month}" for month in range(1, 13)}
    parts = {n: part for n, cell in enumerate(row) if (part := part_of_year(cell))}
    distinct = len(set(parts.values())) == len(parts) >= 3
    return parts if distinct and min(parts) > 0 else {}


def _blocks(sheet: Sheet) -> list[_Block]:
    blocks: list[_Block] = []
    title: list[str] = []
    for row, cells in enumerate(sheet.cells):
        block = blocks[-1] if blocks else None
        left = cells[: min(block.parts)] if block else cells[:0]
        year = next(filter(None, map(year_of, left)), None)
        if not year and (parts := _parts_across(cells)):
            # The header may come again: in a second language, or at a page break.
            if block is None or title or parts != block.parts:
                blocks.append(_Block(title, row, parts))
            title = []
        elif block and year:
            if title and year in block.years.values():
                blocks.append(block := _Block(title, block.header, block.parts))
            elif not block.years:
                block.title += title
            block.years[row] = year
            title = []
        elif block and any(map(is_number, cells[list(block.parts)])):
            if any(text_of(cell)[:1].isdecimal() for cell in left) and block.years:
                cell, place = Quoted(quoted(next(filter(None, left)))), sheet.place(row)
                template = "{cell} in {place} is not a year. Correct it."
                raise SteelcastError(Notice("not_a_year", template, cell=cell, place=place))
        else:
            title += [" ".join(text_of(cell).split()) for cell in cells if cell != ""]
    return [block for block in blocks if block.years]
