"""Several prices in a month: daily and weekly series, and purchase logs.

Only like is averaged with like, and a month's price lies among the prices paid in it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Ints
from steelcast.reading import mixing, words
from steelcast.reading.date_order import usual_day_share
from steelcast.reading.dates import A_DAY, Dates, Days
from steelcast.reading.headers import matches
from steelcast.reading.labels import figures_as_labels, label_columns, marked_as_credits
from steelcast.reading.numbers import holds_numbers
from steelcast.reading.purchases import DailyPrices, Purchases, bought, per_unit, quoted_prices
from steelcast.reading.series import Series, named_series, require_values, values_of
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import ReadOptions

_WEEKEND = 2
_WEEKS_IN_A_MONTH = 4
# How far from its neighbours a row is taken for a slip. Spot quotes do spike for a day.
_SLIP_IN_A_LOG, _SLIP_IN_QUOTES = 1.8, 5.0
_NEIGHBOURS = 7


def dated_within_months(dates: Dates) -> bool:
    """Whether the dates are those of daily or weekly prices or a log, not one a month."""
    days = np.unique(dates.days)
    _, per_month = np.unique(days.astype("datetime64[M]"), return_counts=True)
    often = np.mean(per_month > 1) > 0.1 and usual_day_share(days) < 0.75
    return bool(often or per_month.max() >= _WEEKS_IN_A_MONTH)


def monthly_means(
    table: Table,
    chosen: Sequence[Series],
    dates: Dates,
    values: Floats,
    daily: bool,
    options: ReadOptions,
    notices: list[Notice],
) -> tuple[pd.DataFrame, dict[str, DailyPrices], dict[str, pd.DataFrame]]:
    """Each series' price by month ordinal, its price by day if `daily`, and a log's sums."""
    names, months = [series.name for series in chosen], dates.months.astype(np.int64)
    declared = bool(options.weight or options.average or options.mix)
    averaged = declared or daily
    if averaged:
        _refuse_hidden_rows(table, options)
    if not declared:
        mixing.refuse_repeats(table, dates.days if daily else dates.months, values, names, daily)
    quantity = options.weight or (_quantity_column(table, names) if averaged else None)
    columns = label_columns(table)
    credits = marked_as_credits(table, columns)
    if declared or quantity:
        columns += figures_as_labels(table, months)
    numbers = {series.position for series in chosen}
    numbers.update(matches(quantity, table.headings) if quantity else ())
    labels = mixing.Labels.of(table, [n for n in columns if n not in numbers], options)
    if not (averaged or labels.varying):
        return pd.DataFrame(values, columns=names).groupby(months).first(), {}, {}

    quantities = _quantities(table, quantity, options, notices)
    quantities = np.where(credits, -np.abs(quantities), quantities)
    if averaged:
        how = "weighted by '{weight}'" if options.weight else "each counting the same"
        template = f"Averaged {{count:,}} rows to months, {how}."
        notices.append(
            Notice("averaged", template, "routine", count=len(values), weight=options.weight)
        )
    if quantity and not (options.weight or options.average):
        template = "Small and large purchases count the same. {option} '{subject}' weights them."
        notices.append(Notice("unweighted", template, subject=quantity, option=Option("weight")))
    means, days, bought_in = {}, {}, {}
    for name, column in zip(names, values.T, strict=True):
        lines = Purchases.of(name, table, dates.days, column, quantities)
        is_log = declared or bool(quantity and words.mentions(name, words.PRICES | words.TOTALS))
        if is_log and name != quantity:
            lines = per_unit(lines, labels.kinds, options, notices)
        paid = bool(options.weight) or (is_log and not lines.has_a_sign)
        if options.weight:
            bought_in[name] = lines.monthly_sums()
        else:
            returned = (lines.quantities < 0) & paid
            lines = replace(lines, quantities=np.where(returned, -1.0, 1.0))
        if paid:
            lines = bought(lines, options.weight, notices)
        elif averaged:
            lines = quoted_prices(lines, notices)
        labels.refuse_unlike(lines, is_log, options)
        if averaged and not lines.has_a_sign:
            notices += _slips(lines, labels.mixed[lines.rows], is_log)
        means[name] = lines.monthly_prices()
        if daily:
            days[name] = lines.take(dates.spans[lines.rows] == A_DAY).daily_prices(is_log)
    notices += labels.notices()
    frame = pd.DataFrame(means, index=np.unique(months))
    require_values(names, frame.to_numpy(), "that were paid for a purchase")
    return frame, days, bought_in


def stops_early(days: Days) -> bool:
    """Whether the last month's dates stop sooner before its end than those of other months."""
    days = np.unique(days)
    months = days.astype("datetime64[M]")
    days_left = ((months + 1).astype("datetime64[D]") - days).astype(int) - 1
    *earlier, last = days_left[np.r_[months[1:] != months[:-1], True]]
    gaps = np.diff(days).astype(int)
    if not len(gaps):
        return False
    # One more day allows for a holiday. One long shutdown must not excuse every short month.
    usual = max(*earlier[-24:], np.median(gaps) - 1, _WEEKEND) + 1
    return bool(last > min(usual, 4 * gaps.mean()))


def _refuse_hidden_rows(table: Table, options: ReadOptions) -> None:
    for notice in table.body.notices:
        if notice.kind == "hidden_rows" and options.hidden_rows is None:
            template = (
                "Some rows are hidden, as by a filter: {count}, the first in {place}. Pass "
                "{option} skip to average only those that show, or {option} read for all."
            )
            raise SteelcastError(Notice("hidden_rows", template, **notice.values))


def _quantity_column(table: Table, chosen: Sequence[str]) -> str | None:
    """The column that shows a table to be a log, although nobody named it as the weight."""
    for position in table.other_columns[:100]:
        name = table.name(position)
        named = words.mentions(name, words.QUANTITIES) and not words.mentions(name, words.PRICES)
        if named and name not in chosen and holds_numbers(table.body.cells[:, position]):
            return name
    return None


def _quantities(
    table: Table, name: str | None, options: ReadOptions, notices: list[Notice]
) -> Floats:
    ones = np.ones(len(table.body.cells))
    if options.totals and not options.weight:
        template = "{totals} needs the quantity to divide by. Name its column with {weight}."
        raise SteelcastError(
            Notice("no_weight", template, totals=Option("totals"), weight=Option("weight"))
        )
    if name is None:
        return ones
    column = named_series(table, [name], options, notices)
    try:
        quantities = values_of(table, column, options, notices if options.weight else [])
    except SteelcastError:
        if options.weight:
            raise
        return ones  # A column that nobody asked for need not be readable.
    if options.weight:
        require_values([name], np.where(quantities > 0, quantities, np.nan), "above zero")
    return quantities[:, 0]


def _slips(lines: Purchases, kinds: Ints, is_log: bool) -> list[Notice]:
    """For each month that has one, the row that is furthest out of line with its neighbours."""
    prices = pd.Series(lines.prices).where(lines.prices > 0)
    around = prices.groupby(kinds).rolling(_NEIGHBOURS, min_periods=3, center=True).median()
    usual = around.droplevel(0).sort_index()
    # A rate near zero moves by many times itself.
    distance = np.maximum(prices / usual, usual / prices)[is_log | (usual > 1)]
    odd = pd.Series(distance[distance > (_SLIP_IN_A_LOG if is_log else _SLIP_IN_QUOTES)])
    return [
        Notice(
            "slip",
            "'{subject}' is {value:g} in {place} ({month}), among prices near {usual:g}: a typo, "
            "or another unit or grade?",
            "serious",
            lines.name,
            value=prices[line],
            usual=usual[line],
            place=lines.table.body.place(lines.rows[line]),
            month=lines.days[line].astype("datetime64[M]"),
            day=lines.days[line],
        )
        for line in odd.groupby(lines.months[odd.index]).idxmax()
    ]
