"""How large a file may be. Each limit is checked before the work that it guards."""

from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice

MEGABYTE = 1_000_000
MOST_BYTES = 200 * MEGABYTE
MOST_UNPACKED_BYTES = 500 * MEGABYTE
MOST_ROWS = 2_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 30_000_000


def check_limit(amount: int, most: int, unit: str) -> None:
    if amount > most:
        template = "It is over the limit of {most:,} {unit}. Save only the part that you need."
        raise SteelcastError(Notice("too_large", template, most=most, unit=unit))


def check_shape(rows: int, columns: int) -> None:
    check_limit(rows, MOST_ROWS, "rows")
    check_limit(columns, MOST_COLUMNS, "columns")
    check_limit(rows * columns, MOST_CELLS, "cells")
