"""Futures and forward prices, as people save them.

A column for each month ahead or for each delivery month, a row for each date and delivery month,
or one day's strip, with or without its date.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from steelcast.arrays import Floats, Ints
from steelcast.reading import words
from steelcast.reading.averaging import dated_within_months
from steelcast.reading.date_order import read_dates
from steelcast.reading.dates import A_DAY, A_YEAR, Dates, Days, is_date, part_of_year
from steelcast.reading.headers import find_column, listed
from steelcast.reading.headers import given_headings as headings_from
from steelcast.reading.numbers import holds_numbers, is_number
from steelcast.reading.rows import rows_where
from steelcast.reading.series import Series, values_of
from steelcast.reading.sheet import Cell, Cells, Sheet, text_of
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import ReadOptions

_TENOR = re.compile(r"(?:.*[ _.-])?(?:m|month|ay)[ _]?(\+?)(\d\d?)|(\d\d?) ?(m)", re.IGNORECASE)
_CONTRACT = re.compile(r"[A-Z]{0,4} ?([FGHJKMNQUVXZ])(\d\d|20\d\d)")
_MONTH_AND_YEAR = re.compile(r"([^\W\d]+)\.?[-/ ']*(\d\d)")
_DELIVERY = frozenset(
    {"delivery", "contract", "expiry", "maturity", "prompt", "month", "vade", "teslim"}
)
# In order of preference.
_PRICE_NAMES = (
    frozenset({"settle", "settlement", "uzlasma"}),
    frozenset({"close", "kapanis"}),
    words.PRICES,
    frozenset({"last"}),
)
_NO_PRICES = frozenset(
    {"prior", "previous", "prev", "change", "volume", "interest", "open", "high", "low"}
)
_TITLE_ROWS = 20
_COLUMN = Option("curve_column")

_NO_CURVE = Notice(
    "no_curve",
    "It is no curve. Give it a column of dates and the columns M01, M02 and so on, or a column of "
    "delivery months such as 2026-03 and one of prices.",
)


@dataclass(frozen=True, eq=False)
class CurveFile:
    """One price a row."""

    days: Days | None
    """When each was quoted. None for a strip without a date."""
    months: Ints
    """The ordinal of its month of delivery."""
    prices: Floats
    notices: tuple[Notice, ...] = ()


def read_curve(
    sheets: Sequence[Sheet],
    options: ReadOptions | None = None,
    today: date | None = None,
    column: str | None = None,
) -> CurveFile:
    """`column` holds the prices, if a row has several numbers. Rows after `today` are left out."""
    options, found, errors = options or ReadOptions(), {}, []
    for sheet in sheets:
        try:
            found[sheet.name] = _curve(sheet, options, column)
        except SteelcastError as error:
            errors.append(error)
    if len(found) > 1:
        template = "The sheets {names} each hold a curve. Choose one with {option}."
        raise SteelcastError(
            Notice("several_curves", template, names=list(found), option=Option("curve_sheet"))
        )
    if not found:
        told = (error for error in errors if error.notice.kind != _NO_CURVE.kind)
        raise next(told, SteelcastError(_NO_CURVE))
    (curve,) = found.values()
    return _checked(curve, today or date.today())


def _curve(sheet: Sheet, options: ReadOptions, column: str | None) -> CurveFile:
    table, notices = _table(sheet, options), list[Notice]()
    table = table.take(rows_where(table, options.where, notices))
    cells, positions = table.body.cells, range(len(table.headings))
    dated = {n: dates for n in positions if (dates := _dates(table, n, options))}
    numbers = [n for n in positions if n not in dated and holds_numbers(cells[:, n])]

    def values(wanted: Sequence[int]) -> Floats:
        return values_of(table, [Series(table.name(n), n) for n in wanted], options, notices)

    names = np.array([table.name(n) for n in numbers], dtype=object)
    tenors, deliveries = _months_ahead(names), _months(names, options)
    if len(numbers) > 1 and (across := ~np.isnan(tenors) | deliveries.known).sum() > 1:
        days = _quote_days(table, dated, options)
        prices = values(np.array(numbers)[across].tolist())
        delivery = deliveries.take(across).take(np.tile(np.arange(across.sum()), len(cells)))
        ahead, days = np.tile(tenors[across], len(cells)), days and days.take(_rows_of(prices))
    else:
        delivery, ahead = _deliveries(table, dated, options)
        days = _quote_days(table, dated, options)
        prices = values([_price_column(table, numbers, column)])
    return _listed(days, delivery, ahead, prices.ravel(), notices)


def _table(sheet: Sheet, options: ReadOptions) -> Table:
    """The header is the first of the fullest rows at the top, unless that row holds a price."""
    if options.header_row and not sheet.frame:
        sheet = sheet.take(sheet.lines >= options.header_row)
    if not sheet.cells.size:
        raise SteelcastError(_NO_CURVE)
    filled = (sheet.cells[:_TITLE_ROWS] != "").sum(axis=1)
    # The corner above the dates may be blank.
    top = 0 if sheet.frame else int(np.argmax(filled >= max(filled.max() - 1, 2)))
    height = sheet.frame.header_rows if sheet.frame else 1
    header = sheet.cells[top : top + height]
    if not sheet.frame and any(map(is_number, header[0])):
        header, height = np.full_like(header, ""), 0
    return Table(sheet.take(slice(top + height, None)), headings_from(header), [])


def _dates(table: Table, position: int, options: ReadOptions) -> Dates | None:
    """The column as dates, if most of it is."""
    cells, name = table.body.cells[:, position], table.name(position)
    first = cells[cells != ""][:50]
    named = words.mentions(name, words.CALENDAR | _DELIVERY) and all(
        re.fullmatch(r"20\d{4}(\d\d)?", text_of(cell)) for cell in first
    )
    if not len(first) or not (named or 2 * sum(is_date(_plain(c)) for c in first) >= len(first)):
        return None
    plain = np.array([_plain(cell) for cell in cells], dtype=object)
    return read_dates(plain, options.date_order, table.body.place)


def _plain(cell: Cell) -> Cell:
    """`Mar-26` and the exchanges' `HRCH26` as `2026-03`."""
    if not isinstance(cell, str) or _TENOR.fullmatch(cell):
        return cell
    if code := _CONTRACT.fullmatch(cell):
        return f"20{code[2][-2:]}-{'FGHJKMNQUVXZ'.index(code[1]) + 1:02}"
    if (named := _MONTH_AND_YEAR.fullmatch(cell)) and (part := part_of_year(named[1])):
        return f"20{named[2]}-{int(part[1:]):02}"
    return cell


def _months(names: Cells, options: ReadOptions) -> Dates:
    plain = np.array([_plain(name) if is_date(_plain(name)) else "" for name in names], object)
    if not (plain != "").any():
        return Dates(np.full(len(names), "NaT", "datetime64[D]"), np.zeros(len(names), np.int64))
    return read_dates(plain, options.date_order, lambda _: "the header")


def _months_ahead(names: Cells) -> Floats:
    """0 for the running month, or NaN. That is M01, unless there is an M0; M+1 and 1M follow it."""
    found = [_TENOR.fullmatch("M+0" if name == "M" else text_of(name)) for name in names]
    numbers = np.array([float(one[2] or one[3]) if one else np.nan for one in found])
    counts_from_one = [bool(one and not one[1] and not one[4]) for one in found]
    return np.asarray(numbers - np.array(counts_from_one) * (0 not in numbers))


def _rows_of(prices: Floats) -> Ints:
    return np.repeat(np.arange(len(prices)), prices.shape[1])


def _deliveries(
    table: Table, dated: dict[int, Dates], options: ReadOptions
) -> tuple[Dates, Floats]:
    """Each row's delivery as a date, whose column leaves `dated`, or as months ahead."""
    cells = table.body.cells
    for position in range(cells.shape[1]):
        if position not in dated and any(_TENOR.fullmatch(text_of(c)) for c in cells[:5, position]):
            return _months(np.full(len(cells), ""), options), _months_ahead(cells[:, position])
    if not dated:
        raise SteelcastError(_NO_CURVE)
    # Deliveries lie after the day of their quote, and a contract's own name is the surest.
    latest = {n: dates.days[dates.known].astype(np.int64).mean() for n, dates in dated.items()}
    monthly = [n for n, dates in dated.items() if (dates.spans[dates.known] != A_DAY).all()]
    position = max(monthly or dated, key=latest.__getitem__)
    delivery = dated.pop(position)
    if not dated and dated_within_months(delivery.take(delivery.known)):
        raise SteelcastError(_NO_CURVE)
    for other in [n for n in dated if words.mentions(table.name(n), _DELIVERY - {"month"})]:
        del dated[other]
    return delivery, np.full(len(cells), np.nan)


def _quote_days(table: Table, dated: dict[int, Dates], options: ReadOptions) -> Dates | None:
    if options.date_column:
        return dated.get(find_column(options.date_column, table.headings))
    if len({dates.days.tobytes() for dates in dated.values()}) > 1:
        template = "The columns {columns} could each be the day of the quote. Keep only that one."
        columns = listed(list(dated), table.headings)
        raise SteelcastError(Notice("curve_dates", template, columns=columns))
    return next(iter(dated.values()), None)


def _price_column(table: Table, numbers: list[int], column: str | None) -> int:
    if column:
        return find_column(column, table.headings)
    likely = [n for n in numbers if not words.mentions(table.name(n), _NO_PRICES)]
    for names in _PRICE_NAMES:
        if named := [n for n in likely if words.mentions(table.name(n), names)]:
            likely = named
            break
    if len(likely) == 1:
        return likely[0]
    if not numbers:
        raise SteelcastError(_NO_CURVE)
    template = "The columns {columns} could each hold the curve's prices. Choose one with {option}."
    columns = listed(likely or numbers, table.headings)
    raise SteelcastError(Notice("curve_column", template, columns=columns, option=_COLUMN))


def _listed(
    quoted: Dates | None, delivery: Dates, ahead: Floats, prices: Floats, notices: list[Notice]
) -> CurveFile:
    """The rows with a price. One for a quarter stands for those of its months that have none."""
    kept = (prices > 0) & (delivery.known | ~np.isnan(ahead))
    months = np.where(delivery.known, delivery.months.astype(np.int64), 0)
    days = None
    if quoted:
        kept &= quoted.known
        # A row for a whole month is known only when that is over.
        ends = (quoted.months + quoted.spans).astype("datetime64[D]") - 1
        days = np.where(quoted.spans == A_DAY, quoted.days, ends)
        running = days.astype("datetime64[M]").astype(np.int64)
        months = np.where(delivery.known, months, running + np.nan_to_num(ahead).astype(np.int64))
    elif not delivery.known.any():
        template = "Its months ahead count from a day that it does not give. Add a column of dates."
        raise SteelcastError(Notice("curve_undated", template))
    spans = np.where(delivery.known, delivery.spans, 0).clip(1, A_YEAR)
    rows = np.repeat(np.flatnonzero(kept), spans[kept])
    months = months[rows] + np.arange(len(rows)) - np.searchsorted(rows, rows)
    numbers = np.zeros(len(rows), np.int64) if days is None else days[rows].astype(np.int64)
    order = np.lexsort((spans[rows], months, numbers))
    rows, months, numbers = rows[order], months[order], numbers[order]
    again = np.append(False, (np.diff(months) == 0) & (np.diff(numbers) == 0))[: len(rows)]
    clash = again[1:] & (np.diff(spans[rows]) == 0) & (np.diff(prices[rows]) != 0)
    if clash.any():
        template = (
            "It has several prices for delivery in {month} on one day. Give one product's curve, "
            "with one price for each date and delivery month."
        )
        month = np.datetime64(int(months[clash.argmax()]), "M")
        raise SteelcastError(Notice("curve_repeats", template, month=month))
    if not len(rows):
        raise SteelcastError(_NO_CURVE)
    rows, told = rows[~again], tuple(notices)
    return CurveFile(None if days is None else days[rows], months[~again], prices[rows], told)


def _checked(curve: CurveFile, today: date) -> CurveFile:
    if curve.days is None or not (future := curve.days > np.datetime64(today)).any():
        return curve
    template = "Left out {count} of the curve's prices, which are dated after {today}."
    notices = (*curve.notices, Notice("future_curve", template, count=future.sum(), today=today))
    kept = {name: getattr(curve, name)[~future] for name in ("days", "months", "prices")}
    return replace(curve, **kept, notices=notices)
