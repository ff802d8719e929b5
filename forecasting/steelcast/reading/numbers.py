"""Numbers as people and their spreadsheets write them, decided a column at a time."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Ints
from steelcast.reading.sheet import Cell, Cells, quoted, sample_of, text_of
from steelcast.reading.words import words_of
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option, Quoted
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.units import CURRENCY, WEIGHT, currency_sign, usual_spelling

_MISSING = re.compile(
    r"[-–—−.…:*?_ ]*|: [a-z]{1,3}|-\(\w\)|[$€£₺] *-|- *[$€£₺]|#n/a n/a"
    r"|[(#<]?(?:n[./]? ?[ad]\.?|nan|null|none|nil|missing|not available|no data|(?:veri )?yok|nv)"
    r"[)>]?",
    re.IGNORECASE,
)
_WRITTEN = re.compile(
    rf"""'?(?P<lead>[-+(%\s]*) (?P<before>{CURRENCY})? (?P<inner>[-+(\s]*)
    (?P<digits>[.,]?\d+(?:[.,]\d+|['\ ]\d{{3}})*) (?:[.,]-|\.)? (?P<exponent>e[-+]?\d+)?
    (?P<scale>(?-i:[KMB])\b)? (?P<trail>[-)%\s]*) (?P<after>{CURRENCY})?
    \s*(?:/|per\ )?\s* (?P<unit>{WEIGHT})? (?P<close>[-)]?)
    # Publishers' flags: provisional, estimated, revised, a break, a footnote.
    (?:\s*(?:\*+|\([a-z0-9]\)|\[[a-z0-9]\])|\s+(?-i:[bdeprsu]{{1,3}}|[EPR]))?""",
    re.IGNORECASE | re.VERBOSE,
)
_DIGITS = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?"),
}
_SCALES = {None: 1.0, "K": 1e3, "M": 1e6, "B": 1e9}
_PLAIN_SIGNS = str.maketrans("−–’", "--'", "\u200b\u200e\u200f\ufeff")
_LONGEST_NUMBER = 60
_VOTES = 7
_SAMPLE = 50


class _Written(NamedTuple):
    values: dict[str, float]
    """The number under each decimal mark that can read it."""
    currency: str
    unit: str


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and _MISSING.fullmatch(cell) is not None


def is_number(cell: Cell) -> bool:
    if isinstance(cell, str):
        return cell.replace(".", "", 1).isdecimal() or _written(cell) is not None
    return isinstance(cell, float)


def written_measures(cell: Cell) -> tuple[str, str]:
    """The currency and the unit that stand beside a number, or else empty texts."""
    written = _written(cell) if isinstance(cell, str) else None
    return (written.currency, written.unit) if written else ("", "")


def holds_numbers(cells: Cells) -> bool:
    """Whether at least half of what a column holds is numbers."""
    filled = cells[cells != ""]
    numbers = [is_number(cell) for cell in sample_of(filled, 5)]
    if all(numbers):
        return bool(numbers)
    numbers = [is_number(cell) for cell in sample_of(filled, 1000) if not is_missing(cell)]
    return any(numbers) and 2 * sum(numbers) >= len(numbers)


@dataclass
class NumberReader:
    """Reads the columns of one table, which lend each other evidence of the decimal mark."""

    cells: Cells
    """Every column that is not a date."""
    delimiter: str | None
    options: ReadOptions
    guesses: list[Notice] = field(default_factory=list)
    """A notice for each column whose decimal mark was taken on trust."""

    def read(self, cells: Cells, name: str, place: Callable[[int], str]) -> Floats:
        """The column's values, with NaN where one is missing."""
        # A log repeats its prices, so each different cell is read once.
        codes, distinct = pd.factorize(cells)
        kept = distinct != ""
        if self.options.missing:
            kept &= [text_of(cell) not in self.options.missing for cell in distinct]
        rows = np.flatnonzero(kept)
        values = np.full(len(distinct), np.nan)
        filled = distinct[rows]

        def locate(position: int) -> Notice:
            row = int(np.argmax(codes == rows[position]))
            cell = Quoted(quoted(filled[position]))
            template = "{cell} in column '{subject}', {place},"
            return Notice("cell", template, subject=name, cell=cell, place=place(row))

        mark = self.options.decimal or _voted_mark(filled) or self._inferred_mark(filled, locate)
        values[rows] = [_bare_value(cell, mark) for cell in filled]
        marked: dict[str, dict[int, str]] = {"currency": {}, "unit": {}}
        for position in np.flatnonzero(~np.isfinite(values[rows])).tolist():
            if is_missing(filled[position]):
                continue
            written = _written(str(filled[position]))
            if written is None:
                raise _refusal(
                    "not_a_number",
                    "{at} is not a number. Correct it, or if it means no value, pass {option} "
                    "{cell}.",
                    locate(position),
                    "missing",
                )
            if mark not in written.values:
                raise _refusal(
                    "other_decimal_mark",
                    "{at} does not use the column's decimal mark, '{mark}'. Correct it, or set "
                    "the mark with {option}.",
                    locate(position),
                    "decimal",
                    mark=mark,
                )
            values[rows[position]] = written.values[mark]
            for kind, label in (("currency", written.currency), ("unit", written.unit)):
                if label:
                    marked[kind][position] = label
        counts = np.bincount(codes[codes >= 0])[rows] * np.isfinite(values[rows])
        converted = {"currency": self.options.in_currency, "unit": self.options.per_tonne}
        for kind, labels in marked.items():
            if not converted[kind] and (pair := _unlike(labels, counts, name)):
                raise _refusal(
                    "mixed_measures",
                    "{at} "
                    + ("is not" if pair[0] in labels else "may not be")
                    + " in the {measure} of {first}. Convert the column to one {measure}, or pick "
                    "rows, as in {option} {measure}={label}.",
                    locate(pair[1]),
                    "where",
                    measure=kind,
                    first=Quoted(quoted(filled[pair[0]])),
                    label=labels.get(pair[0], "''"),
                )
        return values[codes]

    def _inferred_mark(self, cells: Cells, locate: Callable[[int], Notice]) -> str:
        """The mark of a column in which every separator could be either, as in 1.234."""
        doubtful = next((n for n, cell in enumerate(cells) if _in_doubt(cell)), None)
        if doubtful is None:
            return "."
        text = cells[doubtful]
        if mark := _mark_by_size(sample_of(cells, 1000)) or self._mark_of_table:
            return mark
        at, (point, comma) = locate(doubtful), (_readings(text)[mark] for mark in ".,")
        # Dollars or pounds as their users write them.
        if self.delimiter != ";" and re.fullmatch(r"-?[$£] ?[\d,]+", text):
            return "."
        # Those who write a decimal comma do not put commas between fields.
        if self.delimiter == "," and re.fullmatch(r"-?[\d.]+%?", text):
            # Prices in thousands are round; measurements to three decimals are not.
            if all(cell.endswith("0") for cell in cells if _in_doubt(cell)):
                template = "{at} was read as {point:g}, not {comma:g} (see {option})."
                values = {"at": at, "point": point, "comma": comma, "option": Option("decimal")}
                self.guesses.append(
                    Notice("decimal_mark", template, "serious", at.subject, **values)
                )
            return "."
        raise _refusal(
            "decimal_mark",
            "{at} could be {point:g} or {comma:g}. Pass {option} . for {point:g}, or {option} , "
            "for {comma:g}.",
            at,
            "decimal",
            point=point,
            comma=comma,
        )

    @cached_property
    def _mark_of_table(self) -> str | None:
        columns = sample_of(self.cells, _SAMPLE).T[:_SAMPLE]
        marks = {_voted_mark(column) for column in columns if holds_numbers(column)} - {None}
        return marks.pop() if len(marks) == 1 else None


def _unlike(labels: dict[int, str], counts: Ints, heading: str) -> tuple[int, int] | None:
    """Two of a column's different cells that are not in one currency or unit: a usual, an odd.

    Those who mark only a few cells mark the exceptions, unless the heading says the same.
    """
    if not labels:
        return None
    first, label = next(iter(labels.items()))
    if others := [position for position in labels if labels[position] != label]:
        return first, others[0]
    named = {usual_spelling(word) for word in (currency_sign(heading), *words_of(heading))}
    # Accountants put a dollar sign on a column's first figure alone.
    agreed = label.lower() in named or (label == "USD" and not counts[:first].any())
    if agreed or 2 * counts[list(labels)].sum() >= counts.sum():
        return None
    return next(n for n in np.flatnonzero(counts).tolist() if n not in labels), first


def _refusal(kind: str, template: str, at: Notice, key: str, **values: object) -> SteelcastError:
    """An error about the cell that `at` locates, with the option that settles it."""
    values |= {"at": at, "cell": at.values["cell"], "option": Option(key)}
    return SteelcastError(Notice(kind, template, "serious", at.subject, **values))


def _bare_value(cell: Cell, mark: str) -> float:
    """The quick way for a cell that is only a number. Anything else gives NaN."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, float) else math.nan
    try:
        return float(cell if mark == "." else cell.replace(".", "x").replace(",", "."))
    except ValueError:
        return math.nan


@lru_cache(maxsize=4096)
def _written(text: str) -> _Written | None:
    if len(text) > _LONGEST_NUMBER:
        return None
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS)
    if not (match := _WRITTEN.fullmatch(re.sub(r'^="(.*)"$', r"\1", text))):
        return None
    signs = re.sub(r"[\s%+]", "", "".join(match.group("lead", "inner", "trail", "close")))
    if signs not in ("", "-", "()"):
        return None
    factor = (-1 if signs else 1) * _SCALES[match["scale"]]
    values = {}
    for mark, pattern in _DIGITS.items():
        if pattern.fullmatch(match["digits"]):
            digits = re.sub(rf"[^\d{mark}]", "", match["digits"]).replace(",", ".")
            values[mark] = factor * float(digits + (match["exponent"] or ""))
    if not values or not all(map(math.isfinite, values.values())):
        return None
    currency = usual_spelling(match["before"] or match["after"] or "")
    return _Written(values, currency.upper(), usual_spelling(match["unit"] or ""))


def _readings(cell: Cell) -> dict[str, float]:
    if isinstance(cell, str):
        return written.values if (written := _written(cell)) else {}
    return dict.fromkeys(".,", cell) if isinstance(cell, float) else {}


def _has_separator(cell: Cell) -> bool:
    return isinstance(cell, str) and ("." in cell or "," in cell)


def _in_doubt(cell: Cell) -> bool:
    return _has_separator(cell) and len(set(_readings(cell).values())) == 2


def _voted_mark(cells: Iterable[Cell]) -> str | None:
    """The mark of most of the first few cells that can be read only one way."""

    def votes() -> Iterator[str]:
        for cell in filter(_has_separator, cells):
            if len(readings := _readings(cell)) == 1:
                yield from readings

    count = Counter(islice(votes(), _VOTES))
    return max(count, key=count.__getitem__, default=None)


def _mark_by_size(cells: Cells) -> str | None:
    """The mark that keeps 1.020 in line with plain neighbours such as 980."""
    plain = [abs(value) for c in cells if not _in_doubt(c) and (value := _readings(c).get("."))]
    doubtful = [_readings(cell) for cell in cells if _in_doubt(cell)]
    for mark in ".," if plain and doubtful else "":
        ratio = np.median([abs(readings[mark]) for readings in doubtful]) / np.median(plain)
        if 1 / 20 < ratio < 20:
            return mark
    return None
