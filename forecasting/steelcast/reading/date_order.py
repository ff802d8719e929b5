"""A whole column of dates, read in the one order of day, month and year that fits it."""

import re
from collections.abc import Callable
from datetime import date

import numpy as np
import pandas as pd

from steelcast.arrays import Mask
from steelcast.reading.dates import A_DAY, A_MONTH, A_QUARTER, ORDERS, Dates, Days, readings
from steelcast.reading.mangled_dates import how_mangled
from steelcast.reading.sheet import Cells, quoted, text_of
from steelcast.reading.time_zones import evenings_before
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option, Quoted
from steelcast_schemas.reading import DateOrder

_IN_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_ORDER = Option("date_order")
# A regular calendar has this share of its dates: working days are 5 in 7, less holidays.
_FULL_ENOUGH = 0.6


def read_dates(cells: Cells, order: DateOrder | None, place: Callable[[int], str]) -> Dates:
    """Cells that are a date in no order get NaT. Raises if no order, or more than one, fits."""
    codes, distinct = pd.factorize(cells)
    by_order = possible_dates(distinct)
    dated = np.any([dates.known for dates in by_order.values()], axis=0)

    def refusal(kind: str, rest: str, among: Mask, **values: object) -> SteelcastError:
        row = int(np.argmax(among[codes]))
        values |= {"cell": Quoted(quoted(cells[row])), "place": place(row), "option": _ORDER}
        return SteelcastError(Notice(kind, "{cell} in {place} " + rest, "serious", "", **values))

    if order is None:
        order, *rivals = _likely_orders(by_order, dated)
        for rival in rivals:
            one, other = by_order[order].days, by_order[rival].days
            if (differ := dated & (one != other)).any():
                raise refusal(
                    "date_order_needed",
                    "could be {one} or {other}. Pass {option} {order} for {order_means}, "
                    "or {option} {rival} for {rival_means}.",
                    differ,
                    one=one[differ][0],
                    other=other[differ][0],
                    order=order,
                    order_means=_IN_WORDS[order],
                    rival=rival,
                    rival_means=_IN_WORDS[rival],
                )
        if cause := how_mangled(distinct, by_order[order]):
            real = dated & [isinstance(cell, date) for cell in distinct]
            raise refusal(
                "dates_mangled",
                "and the dates after it look as if {cause}. Write them in full, like 2024-01-31, "
                "or if they are right, pass {option} {order}.",
                real if real.any() else dated,
                cause=cause,
                order=order,
            )
    if (misfits := dated & ~by_order[order].known).any():
        raise refusal(
            "not_a_date",
            "is not a date when the column is read {order_means}. "
            "Correct it, or set the order with {option}.",
            misfits,
            order_means=_IN_WORDS[order],
        )
    dates = by_order[order]
    return Dates(dates.days + evenings_before(distinct, dates), dates.spans).take(codes)


def possible_dates(cells: Cells) -> dict[DateOrder, Dates]:
    """The cells' dates under each order."""
    codes, distinct = pd.factorize(
        np.fromiter(map(readings, _with_octobers(cells)), dtype=object, count=len(cells))
    )
    by_order = {}
    for position, order in enumerate(ORDERS):
        stamps = [options[position] for options in distinct]
        days = np.array([stamp and stamp.first_day for stamp in stamps], dtype="datetime64[D]")
        spans = np.array([stamp.span if stamp else A_DAY for stamp in stamps], dtype=np.int64)
        by_order[order] = Dates(days, spans).take(codes)
    return by_order


def is_monthly_or_quarterly(days: Days) -> bool:
    """Whether the distinct dates come one a month or one a quarter, with few left out."""
    steps = np.diff(np.unique(days[~np.isnat(days)]).astype("datetime64[M]")).astype(int)
    if len(steps) < 2 or steps.min() not in (A_MONTH, A_QUARTER):
        return False
    left_out = steps.sum() / steps.min() - len(steps)
    return bool(left_out <= (len(steps) - 1) / 3)


def usual_day_share(days: Days) -> float:
    """The share of the dates that fall on the commonest day of the month."""
    # Month ends, working or not, count as one day of the month.
    day_of_month = np.minimum((days - days.astype("datetime64[M]")).astype(int), 25)
    return float(np.bincount(day_of_month).max() / len(days))


def _is_regular(days: Days) -> bool:
    gaps = np.diff(np.unique(days)).astype(int)
    usual = np.median(gaps) if len(gaps) > 1 else 0
    return is_monthly_or_quarterly(days) or (usual in (1, 7) and usual / gaps.mean() > _FULL_ENOUGH)


def _starts_months(days: Days) -> bool:
    return len(np.unique(days)) > 1 and bool((days == days.astype("datetime64[M]")).all())


def _likely_orders(by_order: dict[DateOrder, Dates], dated: Mask) -> list[DateOrder]:
    days = {order: dates.days[dates.known] for order, dates in by_order.items()}
    most = max(map(len, days.values()))
    orders = [order for order in ORDERS if len(days[order]) == most]
    for test in (_starts_months, _is_regular):
        passed = [order for order in orders if test(days[order])]
        if len(passed) == 1:
            return passed
        orders = passed or orders
    # A two-digit year rarely comes first. When it does, any other reading scatters the years.
    years = {order: len(np.unique(days[order].astype("datetime64[Y]"))) for order in ORDERS}
    usual = max(ORDERS[:2], key=lambda order: len(days[order]))
    if "ymd" in orders and (2 * years["ymd"] < years[usual] or 2 * len(days[usual]) <= dated.sum()):
        return ["ymd"]
    return [order for order in orders if order != "ymd"] or [usual]


def _with_octobers(cells: Cells) -> Cells:
    """Restore the zero that the number 2020.10 loses, if 2020.09 shows that it had one."""
    if not any(re.fullmatch(r"\d{4}[.,]0\d", text_of(cell)) for cell in cells[:100]):
        return cells
    return np.array([re.sub(r"^\d{4}[.,]1$", r"\g<0>0", text_of(c)) for c in cells], dtype=object)
