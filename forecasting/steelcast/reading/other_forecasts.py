"""Other people's forecasts as they save them: a row for each month forecast, or a column."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from steelcast.reading.date_order import read_dates
from steelcast.reading.dates import Dates, is_date
from steelcast.reading.numbers import NumberReader, holds_numbers, is_number, written_measures
from steelcast.reading.sheet import Cells, Sheet, text_of
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.knowledge import OtherForecast
from steelcast_schemas.names import fold
from steelcast_schemas.notices import Notice
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.units import currency_sign, measure_of, unit_in, without_unit

_ROLES = {
    "origin": "origin|cutoff|lastknown(month)?|basemonth",
    "made": "(forecast|issue|report)?date(made|issued)?|(made|issued|published)(on|at|in)?|asof"
    "|vintage|(tahmin|rapor)?tarihi?",
    "month": "(target|forecast|delivery|for)?(month|period)|for|ds|ay|donem|quarter",
    "horizon": "horizon|h|monthsahead|ahead|lead|ufuk",
    "name": "forecaster|source|model|who|name|by|author|provider|analyst|kaynak|tahminci",
    "target": "target|product|series|material|item|uniqueid|urun",
    "unit": "unit|currency|birim|parabirimi",
    "price": "forecast|price|forecastprice|priceforecast|value|tahmin|fiyat",
    "ignored": r"actuals?|gerceklesen|(lo|hi)\d\d|low|high|min|max|id|no|error",
}
_AHEAD = re.compile(r"(?:[hmt]|month|ay)? ?\+? ?(\d\d?)(?: ?(?:m|months?|ay)(?: ahead)?)?", re.I)
_LAYOUT = (
    "No forecasts were found. Give the columns origin, month and forecast, or an origin column "
    "and a column for each month."
)


def read_other_forecasts(
    sheets: Sequence[Sheet], options: ReadOptions, name: str, targets: Sequence[str], unit: str
) -> tuple[OtherForecast, ...]:
    """The forecasts of the price that is called any of `targets`, and is in `unit` if known.

    A forecaster is named by a column, or else by the sheet, or else `name`.
    """
    found = [(sheet, top) for sheet in sheets if (top := _first_row(sheet.cells))]
    tables = [
        _Grid(sheet, top, options).rows(str(sheet.name) if len(found) > 1 else name, targets)
        for sheet, top in found
    ]
    if not tables or (rows := pd.concat(tables).dropna(subset="price")).empty:
        raise SteelcastError(Notice("no_forecasts", _LAYOUT))
    _check_units(rows, unit)
    # Where a month and its quarter are both forecast, the month is the better word.
    keys = ["name", "when", "dated", "month"]
    rows = rows[rows["span"] == rows.groupby(keys)["span"].transform("min")]
    rows = rows.drop_duplicates([*keys, "price"])
    for row in rows[rows.duplicated(keys)].head(1).to_dict("records"):
        words = (
            "{subject} has two forecasts of {month} from one origin. Keep one, or tell them apart "
            "in a column called forecaster or target."
        )
        month = pd.Period(ordinal=row["month"], freq="M")
        raise SteelcastError(Notice("two_forecasts", words, subject=row["name"], month=month))
    return tuple(_gathered(rows))


def _gathered(rows: pd.DataFrame) -> Iterator[OtherForecast]:
    for _, own in rows.groupby(["name", "when", "dated"], sort=True):
        name, when, dated = own.iloc[0][["name", "when", "dated"]]
        yield OtherForecast(
            name=name,
            origin=None if dated else pd.Period(when, "M").ordinal,
            made=when.date() if dated else None,
            prices=dict(zip(own["month"].tolist(), own["price"].tolist(), strict=True)),
        )


def _first_row(cells: Cells) -> int:
    """The first with a date and a price. The headings are above it, so 0 means none."""
    rows = enumerate(cells[1:200], start=1)
    return next((n for n, row in rows if any(map(is_date, row)) and any(map(is_number, row))), 0)


class _Grid:
    def __init__(self, sheet: Sheet, top: int, options: ReadOptions) -> None:
        filled = (sheet.cells != "").sum(axis=1)
        above = [n for n in range(top) if filled[n] > 1 and not is_date(sheet.cells[n, 0])]
        self.top: Cells = sheet.cells[above[-1] if above else top - 1]
        body = sheet.take(slice(top, None))
        self.body = body.take(np.array([any(map(is_number, row)) for row in body.cells]))
        self.options, self.headings = options, [text_of(cell) for cell in self.top]
        self.roles = [_role(heading) for heading in self.headings]

    def rows(self, name: str, targets: Sequence[str]) -> pd.DataFrame:
        """`name, when, dated, month, span, price, unit`, a row for each cell and month."""
        cells, columns = self.body.cells, range(len(self.top))
        dates = [n for n in columns if is_date(next(filter(None, cells[:, n]), ""))]
        others = [n for n in columns if n not in dates]
        numbers = [n for n in others if holds_numbers(cells[:, n])]
        priced = [n for n in numbers if self.roles[n] == "price"] or [
            n for n in numbers if self.headings[n] and self.roles[n] in ("", "ahead")
        ]
        by_month = [n for n in priced if is_date(self.top[n])]
        ahead = [n for n in priced if self.roles[n] == "ahead"]
        priced = by_month or ahead or priced
        if not priced or not dates:
            raise SteelcastError(Notice("no_forecasts", _LAYOUT))
        reader = NumberReader(cells[:, others], self.body.delimiter, self.options)
        prices = np.column_stack(
            [reader.read(cells[:, n], self.headings[n], self.body.place) for n in priced]
        )
        row, column = np.nonzero(~np.isnan(prices) & self._of_target(targets)[:, None])
        read = {n: self._dates(self._filled(n)) for n in dates}
        order = {"origin": 0, "made": 1, "month": 3}
        dates.sort(key=lambda n: (order.get(self.roles[n], 2), read[n].days.min()))
        when, role = read[dates[0]].take(row), self.roles[dates[0]]
        horizon = next((n for n in numbers if self.roles[n] == "horizon"), None)
        month, steps = None, np.zeros(len(row), int)
        if by_month:
            month = self._dates(self.top[priced], "the headings").take(column)
            if (month.days - when.days).astype(int).mean() < 0:  # A column for each origin.
                when, month, role = month, when, ""
        elif ahead:
            steps = np.array([int(re.sub(r"\D", "", self.headings[n])) for n in priced])[column]
        elif len(dates) > 1:
            month = read[dates[-1] if self.roles[dates[-1]] == "month" else dates[1]].take(row)
        elif horizon is not None and role != "month":
            read_ahead = reader.read(cells[:, horizon], self.headings[horizon], self.body.place)
            steps = np.nan_to_num(read_ahead).astype(int)[row]
        else:
            raise SteelcastError(Notice("no_forecasts", _LAYOUT))

        # A spreadsheet keeps a month as its first day.
        dated = (when.spans == 0) & (role == "made" or bool((when.day_numbers != 1).any()))
        last_month = when.months + np.maximum(when.spans - 1, 0)
        names = self._texts("name")[row]
        if not (by_month or ahead) and (len(priced) > 1 or not self.roles[priced[0]]):
            own = np.array([without_unit(self.headings[n]) for n in priced], object)[column]
            ours = np.isin([*map(fold, own)], [*map(fold, targets)])
            if ours.any():  # The columns are products, not forecasters.
                prices[row[~ours], column[~ours]] = np.nan
            else:
                names = names + " " + own
        table = pd.DataFrame(
            {
                "name": [each.strip() or name for each in names],
                "when": np.where(dated, when.days, last_month.astype("datetime64[D]")),
                "dated": dated,
                "month": (last_month if month is None else month.months).astype(int) + steps,
                "span": 1 if month is None else np.maximum(month.spans, 1),
                "price": prices[row, column],
                "unit": self._units(row, np.array(priced)[column]),
            }
        )
        table = table.loc[table.index.repeat(table["span"])]
        return table.assign(month=table["month"] + table.groupby(level=0).cumcount())

    def _dates(self, cells: Cells, place: str = "") -> Dates:
        dates = read_dates(cells, self.options.date_order, lambda n: place or self.body.place(n))
        if not dates.known.all():
            where = self.body.place(int(dates.known.argmin()))
            words = "The date in {place} is missing or cannot be read. Correct or remove that row."
            raise SteelcastError(Notice("undated_forecast", words, place=where))
        return dates

    def _filled(self, column: int) -> Cells:
        """A merged cell, or one left blank as a ditto, repeats the one above."""
        cells = self.body.cells[:, column]
        return cells[np.maximum.accumulate(np.where(cells != "", np.arange(len(cells)), 0))]

    def _texts(self, role: str) -> Cells:
        if role not in self.roles:
            return np.full(len(self.body.cells), "", object)
        return np.array([text_of(cell) for cell in self._filled(self.roles.index(role))], object)

    def _of_target(self, targets: Sequence[str]) -> np.ndarray:
        named = self._texts("target")
        ours = np.isin([fold(without_unit(one)) for one in named], ["", *map(fold, targets)])
        if not ours.any() and len(set(named)) > 1:
            words = "It forecasts several products, and none is called '{subject}'. Rename ours."
            raise SteelcastError(Notice("other_products", words, subject=targets[0]))
        return ours if ours.any() else ~ours

    def _units(self, rows: np.ndarray, columns: np.ndarray) -> list[str]:
        stated = self._texts("unit")
        return [
            "/".join(filter(None, written_measures(self.body.cells[row, column])))
            or stated[row]
            or unit_in(self.headings[column])
            or currency_sign(self.headings[column])
            for row, column in zip(rows, columns, strict=True)
        ]


def _role(heading: str) -> str:
    if _AHEAD.fullmatch(heading):
        return "ahead"
    bare = fold(re.sub(r"\(.*\)", "", without_unit(heading)))
    return next((role for role, words in _ROLES.items() if re.fullmatch(words, bare)), "")


def _check_units(rows: pd.DataFrame, unit: str) -> None:
    ours = set(filter(None, (measure_of(unit) or fold(unit)).split("/")))
    for name, written in rows[["name", "unit"]].drop_duplicates().to_numpy():
        theirs = set(filter(None, measure_of(written).split("/")))
        if not (ours <= theirs or theirs <= ours):
            words = "{subject} forecasts in {theirs}, and the price is in {ours}. Convert them."
            raise SteelcastError(
                Notice("other_unit", words, subject=name, theirs=written, ours=unit)
            )
