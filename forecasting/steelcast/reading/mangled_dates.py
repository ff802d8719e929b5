"""Columns of valid dates that bear the marks of a spreadsheet's wrong guess."""

import re
from datetime import date

import numpy as np

from steelcast.arrays import Mask
from steelcast.reading.dates import A_DAY, A_MONTH, A_YEAR, Dates
from steelcast.reading.sheet import Cells, text_of

_FEWEST = 6


def how_mangled(cells: Cells, dates: Dates) -> str | None:
    """What seems to have befallen the column, given its distinct cells in the file's order."""
    cells, dates = cells[dates.known], dates.take(dates.known)
    if _some_swapped(cells, dates):
        return "a spreadsheet had swapped day and month in some"
    if len(cells) < _FEWEST:
        return None
    if _swapped(cells, dates):
        return "a spreadsheet had swapped day and month"
    if _year_became_day(dates):
        return "a spreadsheet had taken the year of a month such as Jan-20 for a day"
    if _day_became_year(cells, dates):
        return "they were days with no year, such as 20-Jan"
    return None


def _swapped(cells: Cells, dates: Dates) -> bool:
    """Firsts of months became 1 to 12 January, or only days up to the 12th were converted."""
    real: Mask = np.array([isinstance(cell, date) for cell in cells])
    day, month = dates.day_numbers, dates.month_numbers
    text = ~real & (dates.spans == A_DAY)
    if real.sum() < _FEWEST or day[real].max() > 12 or len(set(day[real])) < 3:
        return False
    only_januaries = (month[real] == 1).all() and len(np.unique(dates.months[real])) > 1
    return bool(only_januaries or (text.sum() >= _FEWEST and day[text].min() > 12))


def _some_swapped(cells: Cells, dates: Dates) -> bool:
    """Only days up to the 12th became real dates, and swapped back they suit their neighbours."""
    real = np.array([isinstance(cell, date) for cell in cells], dtype=bool)
    day, month = dates.day_numbers, dates.month_numbers
    if real.all() or not real.any() or day[real].max() > 12 or day[~real].min() <= 12:
        return False
    back = (dates.months + (day - month)).astype("datetime64[D]") + (month - 1)
    as_given, mended = (
        np.abs(np.diff(days)).sum() for days in (dates.days, np.where(real, back, dates.days))
    )
    return bool(mended < as_given)


def _year_became_day(dates: Dates) -> bool:
    """Within one year, 20 December is followed by 21 January."""
    steps = np.diff(dates.day_numbers * A_YEAR + dates.month_numbers)
    one_year = len(np.unique(dates.days.astype("datetime64[Y]"))) == 1
    return one_year and len(set(dates.day_numbers)) > 1 and set(steps) in ({1}, {-1})


def _day_became_year(cells: Cells, dates: Dates) -> bool:
    """Months with two-digit years, where the year leaps from row to row and the month creeps."""
    if (dates.spans != A_MONTH).any() or any(re.search(r"\d{4}", text_of(c)) for c in cells):
        return False
    steps = np.abs(np.diff(dates.month_numbers))
    return bool(0.5 < np.mean(steps == 0) < 1 and set(steps) <= {0, 1, A_YEAR - 1})
