"""What one cell could mean as a date. The whole column decides between the readings."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from steelcast.arrays import Ints, Mask
from steelcast.reading.sheet import Cell, text_of
from steelcast.reading.words import QUARTER, WEEK, filler_words, month_numbers, words_of
from steelcast_schemas.reading import DateOrder

# The months that a date stands for.
A_DAY, A_MONTH, A_QUARTER, A_YEAR = 0, 1, 3, 12


Days = NDArray[np.datetime64]


@dataclass(frozen=True)
class Dates:
    days: Days
    """The first day of what each row stands for, or NaT if it has no date."""
    spans: Ints
    """The months that each row stands for; 0 for a day."""

    @property
    def known(self) -> Mask:
        return ~np.isnat(self.days)

    @property
    def months(self) -> Days:
        return self.days.astype("datetime64[M]")

    @property
    def day_numbers(self) -> Ints:
        return (self.days - self.months).astype(np.int64) + 1

    @property
    def month_numbers(self) -> Ints:
        return self.months.astype(np.int64) % A_YEAR + 1

    def take(self, rows: Ints | Mask) -> "Dates":
        return Dates(self.days[rows], self.spans[rows])


class Stamp(NamedTuple):
    first_day: date
    span: int


Readings = tuple[Stamp | None, Stamp | None, Stamp | None]
ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
NO_DATE: Readings = (None, None, None)

_YEARS = range(1800, 2200)
_CENTURY_PIVOT = 50
_EXCEL_EPOCH, _EXCEL_DAYS = date(1899, 12, 30), range(10_000, 80_000)
_UNIX_EPOCH = date(1970, 1, 1)
_LONGEST_DATE = 60
_TIME = re.compile(r"(?:T|,? +|(?<=\d{4}):)\d\d?:\d\d\b.*")
_RANGE = re.compile(r" (?:[-–]|to) ")
_FOOTNOTE = re.compile(r"\s*(?:\*+|\(\w{1,4}\.?\)|\[\w+\])$|^'|^=?\"|\"$")
# Could as well be a price, a code or a size.
_DOUBTFUL = re.compile(r"\d+(?:[.,]\d+)?|\d\d?[-/]\d\d")
_TWO_YEARS = re.compile(r"(?<!\d)(?:\d\d)?(\d\d)([-–/])(?:\d\d)?(\d\d)(?!\d)")
_QUARTER_MARKS = QUARTER | {"q", "c", "t"}
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4}


def readings(cell: Cell) -> Readings:
    """The cell's date if day, month or year comes first; None where that is impossible."""
    if isinstance(cell, date):
        return _certain(_stamp(cell.year, cell.month, cell.day))
    text = text_of(cell)
    if len(text) > _LONGEST_DATE:
        return NO_DATE
    return _text_readings(_TIME.sub("", text) if ":" in text else text)


def is_date(cell: Cell) -> bool:
    """Whether the cell is a date that could not be mistaken for a number."""
    if isinstance(cell, float) or (isinstance(cell, str) and _DOUBTFUL.fullmatch(cell)):
        return False
    return any(stamp and stamp.span != A_YEAR for stamp in readings(cell))


def year_of(cell: Cell) -> int | None:
    stamp = readings(cell)[0]
    return stamp.first_day.year if stamp and stamp.span == A_YEAR else None


def names_two_years(cell: Cell) -> bool:
    """As a fiscal year does: `2023/24`, `23-24` or `Apr 2023/2024`, but not `Apr-23-24`."""
    found = _TWO_YEARS.search(text := text_of(cell))
    return bool(found and int(found[3]) == int(found[1]) + 1 and text.count(found[2]) == 1)


def without_time(cell: Cell) -> Cell:
    if isinstance(cell, date):
        return date(cell.year, cell.month, cell.day)
    return _TIME.sub("", cell) if isinstance(cell, str) else cell


def without_footnote(cell: Cell) -> str:
    return _FOOTNOTE.sub("", text_of(cell))


@lru_cache(maxsize=4096)
def part_of_year(cell: Cell) -> str | None:
    """`M1` to `M13` or `Q1` to `Q4`, for a cell such as `Ocak`, `M01` or `2nd quarter`."""
    words = words_of(without_footnote(cell))
    if not 0 < len(words) <= 3:
        return None
    numbers = [int(word) for word in words if word.isdecimal()]
    names = [word for word in words if not word.isdecimal()]
    months = {month_numbers().get(name) for name in names}
    if len(months) == 1 and (month := months.pop()) and numbers in ([], [month]):
        return f"M{month}"
    if names in (["m"], ["ay"]) and len(numbers) == 1 and 1 <= numbers[0] <= 13:
        return f"M{numbers[0]}"
    numbers += [_ROMAN[name] for name in names if name in _ROMAN]
    marks = set(names) - set(_ROMAN) - {"st", "nd", "rd", "th"}
    if names and marks <= _QUARTER_MARKS and len(numbers) == 1 and 1 <= numbers[0] <= 4:
        return f"Q{numbers[0]}"
    return None


@lru_cache(maxsize=65536)
def _text_readings(text: str) -> Readings:
    text = _FOOTNOTE.sub("", unicodedata.normalize("NFKC", text))
    if re.fullmatch(r"\d+(?:[.,]\d+)?", text):
        return _certain(_from_number(text.replace(",", ".")))
    if not re.search(r"\d\d", text) or re.search(r"[^-–\w\s/.,:'’]|\d{5}", text):
        return NO_DATE
    if len(ends := _RANGE.split(text)) == 2 and any(last := _range_end(*ends)):
        return last
    words = words_of(text)
    numbers = [word for word in words if word.isdecimal()]
    names = [word for word in words if not word.isdecimal()]
    if not names or set(names) <= set("年月日"):
        return NO_DATE if re.search(r"^-|,", text) else _from_numerals(numbers)
    if stamp := _from_year_and_part(words) or _from_week(numbers, names):
        return _certain(stamp)
    months = [month_numbers()[name] for name in names if name in month_numbers()]
    if len(set(months)) != 1 or not set(names) - month_numbers().keys() <= filler_words():
        return NO_DATE
    if names_two_years(text):
        return NO_DATE
    if len(numbers) != 2:
        return _certain(_stamp(_year(numbers[0]), months[0]) if len(numbers) == 1 else None)
    year_last = _stamp(_year(numbers[1]), months[0], int(numbers[0]))
    year_first = _stamp(_year(numbers[0]), months[0], int(numbers[1]))
    if any(len(number) == 4 for number in numbers):
        return _certain(year_last or year_first)
    return year_last, year_last, year_first


def _from_number(text: str) -> Stamp | None:
    """2020, 202001, 20200131, 2020.01, 01.2020, an Excel day number or Unix time."""
    whole, _, fraction = text.partition(".")
    if len(whole) == 5:
        days = int(whole)
        return Stamp(_EXCEL_EPOCH + timedelta(days), A_DAY) if days in _EXCEL_DAYS else None
    if fraction.strip("0"):
        year, month = (whole, fraction) if len(whole) == 4 else (fraction, whole)
        return _stamp(int(year), int(month)) if len(year) == 4 and len(month) <= 2 else None
    match len(whole):
        case 4 if int(whole) in _YEARS:
            return Stamp(date(int(whole), 1, 1), A_YEAR)
        case 6:
            return _stamp(int(whole[:4]), int(whole[4:]))
        case 8:
            return _stamp(int(whole[:4]), int(whole[4:6]), int(whole[6:]))
        case 9 | 10 | 12 | 13:
            seconds = int(whole) // (1000 if len(whole) > 10 else 1)
            # East of Greenwich, a local midnight is a whole or half hour of the evening before.
            ahead = timedelta(hours=0 if seconds % 1800 else 9)
            return Stamp(_UNIX_EPOCH + (timedelta(seconds=seconds) + ahead), A_DAY)
    return None


def _from_numerals(numbers: list[str]) -> Readings:
    if len(numbers) not in (2, 3):
        return NO_DATE
    first, *rest = map(int, numbers)
    year_first = _stamp(_year(numbers[0]), *rest)
    if len(numbers[0]) == 4:
        return _certain(year_first)
    year = _year(numbers[-1])
    if len(numbers) == 2:
        year_last = _stamp(year, first)
        return year_last, year_last, year_last if len(numbers[-1]) == 4 else year_first
    return _stamp(year, rest[0], first), _stamp(year, first, rest[0]), year_first


def _from_year_and_part(words: list[str]) -> Stamp | None:
    """2020M01, Jan 2020, 2020-Q1, 1Q20, 2020 1. Çeyrek."""
    for year, rest in ((words[0], words[1:]), (words[-1], words[:-1])):
        short = len(year) == 2 and not _QUARTER_MARKS.isdisjoint(rest)
        if not year.isdecimal() or not (len(year) == 4 or short):
            continue
        # A month's name beside a number is a day: 1 Jan 2020.
        if len(rest) > 1 and not month_numbers().keys().isdisjoint(rest):
            continue
        if (part := part_of_year(" ".join(rest))) and _year(year) in _YEARS:
            number = int(part[1:])
            if part == "M13":  # The annual average, in files from the BLS.
                return Stamp(date(_year(year), 1, 1), A_YEAR)
            span = A_MONTH if part[0] == "M" else A_QUARTER
            return Stamp(date(_year(year), (number - 1) * span + 1, 1), span)
    return None


def _from_week(numbers: list[str], names: list[str]) -> Stamp | None:
    """2020-W05 or Week 5 2020, as its Thursday: the day that puts an ISO week in a month."""
    if len(numbers) != 2 or not set(names) <= WEEK | {"w"}:
        return None
    week, year = sorted(map(int, numbers))
    try:
        return Stamp(date.fromisocalendar(year, week, 4), A_DAY) if year in _YEARS else None
    except ValueError:
        return None


def _range_end(first: str, last: str) -> Readings:
    """The last day of a range of a month or less: 06.01.2020 - 10.01.2020."""
    dmy, mdy, ymd = (
        end
        if start and end and end.span == A_DAY and 0 <= (end.first_day - start.first_day).days <= 31
        else None
        for start, end in zip(_text_readings(first), _text_readings(last), strict=True)
    )
    return dmy, mdy, ymd


def _year(digits: str) -> int:
    year = int(digits)
    if len(digits) == 2:
        return year + (2000 if year < _CENTURY_PIVOT else 1900)
    return year


def _stamp(year: int, month: int, day: int | None = None) -> Stamp | None:
    try:
        first_day = date(year, month, 1 if day is None else day)
    except ValueError:
        return None
    return Stamp(first_day, A_MONTH if day is None else A_DAY) if year in _YEARS else None


def _certain(stamp: Stamp | None) -> Readings:
    return stamp, stamp, stamp
