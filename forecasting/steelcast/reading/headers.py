"""Naming columns from the rows above the data, and finding the column that a user means."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from steelcast.reading import words
from steelcast.reading.numbers import is_missing, is_number
from steelcast.reading.sheet import Cell, Cells, text_of
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import fold, resolve
from steelcast_schemas.notices import Notice

_TALLEST_HEADER = 30
_UNIT = re.compile(
    r"[(\[].*[)\]]|%|\d{4} ?= ?100|(?:[$€£₺]|usd|eur|try|tl)(?: ?/ ?\w+)?"
    r"|units?|index|percent|tons?|tonnes?|k?g|t|m|mm",
    re.IGNORECASE,
)
_TRAILING_REMARK = re.compile(r"\s*(?:\([^()]*\)|\[[^\[\]]*\]|\*+)$")


@dataclass(frozen=True)
class Heading:
    name: str
    parts: tuple[str, ...] = ()
    """Every text above the column, from the top."""

    @property
    def aliases(self) -> set[str]:
        lines = {line for part in self.parts for line in (part, *part.splitlines())}
        return {fold(form) for line in lines for form in (line, _TRAILING_REMARK.sub("", line))}


def header_rows(above: Cells, value_columns: list[int]) -> list[int]:
    """The unbroken block of rows, nearest the data, that say something of the value columns."""
    rows: list[int] = []
    for row in range(len(above))[::-1][:_TALLEST_HEADER]:
        if not all(map(is_missing, above[row, value_columns])):
            rows.insert(0, row)
        elif not all(_is_units(above[found, value_columns]) for found in rows):
            break
    return rows


def naming_row(header: Cells, value_columns: list[int], date_columns: list[int]) -> int:
    """The row that names the columns, as opposed to grouping them or giving their units."""

    def merit(row: int) -> tuple[bool, bool, bool, int, int]:
        filled = [cell for cell in header[row, value_columns] if cell != ""]
        corner = [text_of(cell) for cell in header[row, date_columns or [0]]]
        # Numbers can be names beside `Month`, but not beside `Collection month`.
        names_dates = words.says_only if all(map(is_number, filled)) else words.mentions
        return (
            not _is_units(filled) and not corner[0].endswith(":"),
            2 * len(filled) >= len(value_columns),
            any(names_dates(cell, words.CALENDAR) for cell in corner),
            len({cell for cell in filled if isinstance(cell, str) and not is_number(cell)}),
            row,
        )

    return max(range(len(header)), key=merit)


def headings_of(header: Cells, naming: int) -> list[Heading]:
    """A distinct name for each column: its own if that is enough, else with its groups'."""
    own = [[text_of(cell) for cell in column] for column in header.T]
    names = [
        _one_line(texts[naming] or next(filter(None, reversed(texts)), "")) if texts else ""
        for texts in own
    ]
    uses = Counter(names)
    headings = []
    for position, (name, grouped) in enumerate(zip(names, _spread_right(own), strict=True)):
        if not name:
            headings.append(Heading(f"column {position + 1}"))
            continue
        parts = tuple(dict.fromkeys(filter(None, grouped if uses[name] > 1 else own[position])))
        headings.append(
            Heading(" / ".join(map(_one_line, parts)) if uses[name] > 1 else name, parts)
        )
    return numbered_apart(headings)


def given_headings(header: Cells) -> list[Heading]:
    """Names exactly as a table from Python has them: of several levels, one that is enough."""
    parts = [tuple(filter(None, column)) for column in header.T]
    levels = ([own[level] if own else "" for own in parts] for level in (0, -1))
    joined = [" / ".join(own) for own in parts]
    names = next((level for level in levels if len(set(level)) == len(level)), joined)
    return numbered_apart(
        [Heading(name or f"column {n + 1}", parts[n]) for n, name in enumerate(names)]
    )


def numbered_apart(headings: Sequence[Heading]) -> list[Heading]:
    """Add a number to each name that is used more than once."""
    uses, seen = Counter(heading.name for heading in headings), Counter[str]()
    distinct = []
    for heading in headings:
        seen[heading.name] += 1
        name = heading.name if uses[heading.name] == 1 else f"{heading.name} ({seen[heading.name]})"
        distinct.append(Heading(name, heading.parts))
    return distinct


def matches(wanted: str, headings: Sequence[Heading]) -> list[int]:
    """The columns that fit best: by name, by any line above them, by number, or by keywords."""
    folded, keywords = fold(wanted), set(words.words_of(wanted))

    def has_keywords(heading: Heading) -> bool:
        found = {word for part in heading.parts for word in words.words_of(part)}
        return len(heading.parts) > 1 and bool(keywords) and keywords <= found

    for fits in (
        lambda n: headings[n].name == wanted,
        lambda n: fold(headings[n].name) == folded,
        lambda n: " / ".join(headings[n].parts) == wanted,
        lambda n: folded in headings[n].aliases,
        lambda n: wanted == str(n + 1),
        lambda n: has_keywords(headings[n]),
    ):
        if found := list(filter(fits, range(len(headings)))):
            return found
    return []


def find_column(wanted: str, headings: Sequence[Heading]) -> int:
    found = matches(wanted, headings)
    if len(found) > 1:
        template = (
            "'{subject}' could be more than one column: {columns}. "
            "Give its whole name or its number."
        )
        raise SteelcastError(
            Notice("column_unclear", template, subject=wanted, columns=listed(found, headings))
        )
    names = [heading.name for heading in headings]
    return found[0] if found else names.index(resolve(wanted, names))


def listed(positions: Sequence[int], headings: Sequence[Heading], most: int = 12) -> str:
    shown = ", ".join(f"{n + 1} '{headings[n].name}'" for n in positions[:most])
    return shown + (f" and {len(positions) - most} more" if len(positions) > most else "")


def _is_units(cells: Sequence[Cell] | Cells) -> bool:
    return all(_UNIT.fullmatch(text_of(cell)) for cell in cells if cell != "")


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _spread_right(columns: list[list[str]]) -> list[list[str]]:
    """Give each column the groups that are written, or merged, only above their first column."""
    spread: list[list[str]] = []
    for texts in columns:
        first_own = int(np.argmax([*map(bool, texts), True]))
        inherited = spread[-1][:first_own] if spread else texts[:first_own]
        spread.append(inherited + texts[first_own:])
    return spread
