"""What a table says of its rows besides dates and prices: grades, suppliers, currencies."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from steelcast.arrays import Ints, Mask
from steelcast.reading import words
from steelcast.reading.headers import Heading, matches
from steelcast.reading.numbers import holds_numbers, is_missing, is_number, written_measures
from steelcast.reading.sheet import Cell, Cells, sample_of, text_of
from steelcast.reading.table import Table
from steelcast_schemas.names import fold
from steelcast_schemas.units import measure_of

Role = Literal["measure", "goods", "heading", "paperwork", "other"]

HEADING = "heading"
"""The name under which the headings between a table's rows can be chosen."""
IN_CELLS = ("currency", "unit")
"""The same for what is written beside the numbers, as in `950 EUR/t`."""

_CODE = re.compile("[A-Z]{3}")
_FEW_KINDS = 12
_MOST_WORDS_IN_A_TYPE = 4


def label_columns(table: Table) -> list[int]:
    """The columns of text, such as a country, and those of grades or sizes in figures."""
    cells = table.body.cells
    return [
        position
        for position in table.other_columns[:100]
        if not all(map(is_missing, cells[:, position]))
        and (_labels_in_figures(table, position) or not holds_numbers(cells[:, position]))
    ]


def figures_as_labels(table: Table, months: Ints) -> list[int]:
    """A log's columns that take turns among a few figures, as the grades 304 and 316 do."""
    found = []
    for position in table.other_columns[:100]:
        if words.mentions(table.name(position), words.QUANTITIES | words.PRICES | words.TOTALS):
            continue
        codes, distinct = pd.factorize(table.body.cells[:, position])
        few = len(distinct) <= min(_FEW_KINDS, len(codes) / 3)
        if few and pd.Series(codes).groupby(months).nunique().median() > 1:
            found.append(position)
    return found


def marked_as_credits(table: Table, columns: list[int]) -> Mask:
    """The rows that a type of document calls a return, as some systems write no minus."""
    marked = np.zeros(len(table.body.cells), dtype=bool)
    for position in columns:
        codes, distinct = pd.factorize(table.body.cells[:, position])
        if 1 < len(distinct) <= _FEW_KINDS:
            marked |= np.array(list(map(_names_a_credit, distinct)))[codes]
    return marked


def role_of(table: Table, position: int) -> Role:
    """What a column of labels tells apart, by its name or else by what it holds."""
    name, cells = table.name(position), table.body.cells[:, position]
    shown = {text_of(cell) for cell in sample_of(cells, 200) if not is_missing(cell)}
    if name == HEADING:
        return "measure" if all(map(measure_of, shown)) else "heading"
    if words.says_only(name, words.MEASURES | words.CODES) and words.mentions(name, words.MEASURES):
        return "measure"
    if any(map(measure_of, shown)) and all(measure_of(t) or _CODE.fullmatch(t) for t in shown):
        return "measure"
    if words.mentions(name, words.PAPERWORK):
        return "paperwork"
    return "goods" if words.mentions(name, words.GOODS) else "other"


def label_key(cell: Cell) -> str | float:
    """Equal for two spellings of one label."""
    # Folding drops points, which would make a thickness of 1.5 equal to one of 15.
    text = re.sub(r"(?<=\d)[.,](?=\d)", "·", text_of(cell).strip())
    if re.fullmatch(r"\d{1,12}(·\d+)?", text):
        return float(text.replace("·", "."))
    return measure_of(text) or fold(text)


def rows_labelled(cells: Cells, label: str) -> Mask:
    codes, distinct = pd.factorize(cells)
    wanted = label_key(label)
    return np.array([label_key(cell) == wanted for cell in distinct], dtype=bool)[codes]


def with_headings(table: Table, dated: Mask, wanted: list[int]) -> Table:
    """With a column that gives each row the heading above it, if headings divide the rows."""
    cells, inside = table.body.cells, np.flatnonzero(dated)
    between = [row for row in np.flatnonzero(~dated).tolist() if inside[0] < row < inside[-1]]
    found = {row: text for row in between if (text := _heading_in(cells[row], table, wanted))}
    if not found or matches(HEADING, table.headings):
        return table
    before = [*(() if table.above is None else table.above), *cells[: inside[0]]]
    first = next(filter(None, (_heading_in(row, table, wanted) for row in before[::-1])), "")
    texts = np.array([first, *found.values()], dtype=object)
    return _with_column(table, HEADING, texts[np.searchsorted(list(found), np.arange(len(cells)))])


def with_written_measures(table: Table, columns: list[int], asked: Iterable[str]) -> Table:
    """With the currency or unit in some columns' cells as a column of its own, if that is asked."""
    for name in map(fold, asked):
        if name in IN_CELLS and not matches(name, table.headings):
            part, cells = IN_CELLS.index(name), table.body.cells[:, columns].T
            each = [[written_measures(cell)[part] for cell in column] for column in cells]
            labels = max(each, key=lambda found: len(set(found) - {""}))
            table = _with_column(table, name, np.array(labels, dtype=object))
    return table


def _labels_in_figures(table: Table, position: int) -> bool:
    name = table.name(position)
    if name == "unique_id":
        return True
    if words.says_only(name, words.GOODS | words.CODES):
        return words.mentions(name, words.GOODS)
    # SAP gives each price for 1, 100 or 1,000 of the unit.
    cells = sample_of(table.body.cells[:, position], 200)
    return words.says_only(name, words.MEASURES) and all(
        re.fullmatch(r"(1[0.,]*)?", text_of(cell)) for cell in cells
    )


def _names_a_credit(cell: Cell) -> bool:
    found = words.words_of(cell)
    return len(found) <= _MOST_WORDS_IN_A_TYPE and not words.CREDITS.isdisjoint(
        [*found, fold(cell)]
    )


def _heading_in(row: Cells, table: Table, wanted: list[int]) -> str:
    if any(is_number(row[n]) for n in wanted if n < len(row)):
        return ""
    filled = [(text_of(cell), head) for cell, head in zip(row, table.headings, strict=False)]
    texts = [text for text, head in filled if not is_missing(text) and text not in head.parts[:1]]
    text = " ".join(" ".join(texts).split())
    is_ruled_line = not words.words_of(text)
    return "" if len(texts) > 3 or is_ruled_line or words.mentions(text, words.SUMMARY) else text


def _with_column(table: Table, name: str, labels: Cells) -> Table:
    body = replace(table.body, cells=np.column_stack([table.body.cells, labels]))
    return replace(table, body=body, headings=[*table.headings, Heading(name, (name,))])
