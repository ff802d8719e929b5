"""Headings that are months with a common prefix or suffix: `INDX012024`, `2024-01_value`."""

import re
from dataclasses import replace

import numpy as np

from steelcast.reading.dates import A_YEAR, readings
from steelcast.reading.numbers import is_number
from steelcast.reading.sheet import Cell, Sheet, text_of

_HEADER_WITHIN, _FEWEST_MONTHS = 20, 3
_YEAR = r"(?:19|20)\d\d"
_PERIODS = [
    re.compile(rf"(?<!\d)(?:{pattern})(?!\d)")
    for pattern in (
        rf"{_YEAR}[-_./ ]?[MQmq]?\d\d?(?:[-_./]?\d\d)?",
        rf"\d\d?[-_./ ]?{_YEAR}",
        rf"(?:[A-Z][a-z]+|[A-Z]{{3,}}|[a-z]+|Q\d)[-_. ]?(?:{_YEAR}|\d\d)",
    )
]


def with_bare_months(sheet: Sheet) -> Sheet | None:
    """The sheet with a plain month above each column, and a row for each series and affix."""
    for row, cells in enumerate(sheet.cells[:_HEADER_WITHIN]):
        groups: dict[str, dict[str, int]] = {}
        for position, cell in enumerate(cells):
            affix, month = _split(cell)
            if affix and groups.setdefault(affix, {}).setdefault(month, position) != position:
                return None
        groups = {affix: at for affix, at in groups.items() if len(at) >= _FEWEST_MONTHS}
        taken = {position for at in groups.values() for position in at.values()}
        below = sheet.cells[row + 1 :]
        # Beside the values there may be flags.
        groups = {
            affix: at
            for affix, at in groups.items()
            if any(map(is_number, below[:, list(at.values())].ravel()))
        }
        if not groups:
            continue
        labels = [position for position in range(len(cells)) if position not in taken]
        months = list(dict.fromkeys(month for at in groups.values() for month in at))
        rows = [[*cells[labels], "measure", *months]]
        for affix, at in groups.items():
            for line in below:
                values = (line[at[month]] if month in at else "" for month in months)
                rows.append([*line[labels], affix, *values])
        lines = np.r_[sheet.lines[row], np.tile(sheet.lines[row + 1 :], len(groups))]
        return replace(sheet, cells=np.array(rows, dtype=object), lines=lines, widths=None)
    return None


def _split(cell: Cell) -> tuple[str, str]:
    """What a heading says besides its month, and that month; empty if it has none."""
    text = text_of(cell)
    for pattern in _PERIODS if isinstance(cell, str) and not is_number(cell) else ():
        for found in pattern.finditer(text):
            month = re.sub(rf"^(0\d|1[0-2])({_YEAR})$", r"\1-\2", found[0].replace("_", "-"))
            if (stamp := readings(month)[0]) and stamp.span < A_YEAR:
                return f"{text[: found.start()]}{text[found.end() :]}".strip(" _-.:()"), month
    return "", ""
