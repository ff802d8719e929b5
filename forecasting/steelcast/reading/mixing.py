"""Keeping different series, grades, currencies and units out of one average."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Ints
from steelcast.reading.dates import Days
from steelcast.reading.headers import find_column
from steelcast.reading.labels import Role, label_columns, label_key, role_of
from steelcast.reading.purchases import Purchases
from steelcast.reading.sheet import Cells, quoted, text_of
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import fold
from steelcast_schemas.notices import Notice, Option, Quoted
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.units import currency_sign, is_currency, usual_spelling

# The lasting gap in price that shows unlike goods. Two suppliers of one grade do differ.
_UNLIKE: dict[Role, float] = {
    "measure": 0.02,
    "goods": 0.02,
    "heading": 0.02,
    "other": 0.10,
    "paperwork": 0.30,
}
_SCATTER = 0.03
"""Among a month's prices for one grade. It stands in for what a few months cannot show."""
_STANDARD_ERRORS = 4
_MOST_COMPARED = 40
_OPTIONS = {key: Option(key) for key in ("where", "mix", "weight", "average")}


def refuse_repeats(table: Table, when: Days, values: Floats, names: list[str], daily: bool) -> None:
    """Raise if a month has two values; for `daily` prices, if labels show several series."""
    codes = pd.factorize(when.astype(np.int64))[0]
    if len(codes) == codes.max() + 1:
        return
    for name, column in zip(names, values.T, strict=True):
        rows = np.flatnonzero(~np.isnan(column))
        repeated = pd.Series(codes[rows]).duplicated(keep=False).to_numpy()
        if not repeated.any() or (daily and repeated.mean() < 0.9):
            continue
        first, second = rows[codes[rows] == codes[rows[repeated][0]]][:2]
        labels = _labels_of_series(table, rows, codes[rows], daily) if repeated.mean() > 0.5 else []
        if daily and not labels:
            continue
        remedy = (
            "The rows differ in '{column}': pick one series, as in {where} {example}, or average "
            "them with {mix} '{column}'."
            if labels
            else "Remove the repeated month or, if the rows are purchases, pass {weight} COL or "
            "{average}."
        )
        raise SteelcastError(
            Notice(
                "repeated",
                "{when} has more than one value of '{subject}', in {first} and {second}. " + remedy,
                "serious",
                name,
                when=when[first],
                first=table.body.place(first),
                second=table.body.place(second),
                **(_choice(table, labels[0], first) if labels else _OPTIONS),
            )
        )


@dataclass(frozen=True)
class Labels:
    """The columns that tell a table's rows apart, with a code for each row's label."""

    table: Table
    varying: dict[int, Ints]
    """By position, without those that the user mixes on purpose. A blank is -1."""
    on_purpose: dict[int, Ints]

    @classmethod
    def of(cls, table: Table, columns: list[int], options: ReadOptions) -> Self:
        asked = [find_column(name, table.headings) for name in options.mix]
        codes = {position: _codes(table, position) for position in [*columns, *asked]}
        varying = {n: one for n, one in codes.items() if n not in asked and np.ptp(one)}
        return cls(table, varying, {position: codes[position] for position in asked})

    @cached_property
    def mixed(self) -> Ints:
        """A code for each row, equal where the labels that are mixed on purpose agree."""
        return self._together(list(self.on_purpose.values()))

    @cached_property
    def kinds(self) -> Ints:
        """The same for all labels that recur, unlike an invoice's number."""
        recurring = [codes for codes in self.varying.values() if 4 * codes.max() < len(codes)]
        return self._together([self.mixed, *recurring])

    def refuse_unlike(self, lines: Purchases, is_log: bool, options: ReadOptions) -> None:
        """Raise if the prices are in several currencies or units, or differ with a label."""
        if not self.varying:
            return
        roles = {position: role_of(self.table, position) for position in self.varying}
        if options.rate_column and fold(options.rate_column) == fold(lines.name):
            # An exchange rate is the same whatever was bought, and in whichever unit.
            cells = self.table.body.cells[lines.rows[0]]
            roles = {n: role for n, role in roles.items() if is_currency(text_of(cells[n]))}
        for position in (n for n in roles if roles[n] in ("measure", "heading")):
            measures = self.varying[position][lines.rows]
            if roles[position] == "heading":
                measures = _currencies(self.table.body.cells[lines.rows, position], lines.name)
            codes, firsts = np.unique(measures, return_index=True)
            rows = np.sort(lines.rows[firsts[codes >= 0]])
            if len(rows) > 1 and not (
                roles[position] == "measure" and self._is_converted(lines.name, position, rows)
            ):
                raise self._refusal(
                    "mixed_measures",
                    "'{subject}' mixes prices in {labels}. Pick one, as in {where} {example}, or "
                    "convert them. If they are converted already, pass {mix} '{column}'.",
                    lines.name,
                    position,
                    rows,
                )
        lines = lines.take(lines.prices > 0)
        # The average of series that are all quoted every day does not move with their mix.
        if options.average and not options.weight:
            days = pd.factorize(lines.days.astype(np.int64))[0]
            for position in _labels_of_series(self.table, lines.rows, days, daily=True):
                roles.pop(position, None)
        for position in sorted(roles, key=lambda position: _UNLIKE[roles[position]]):
            codes = self.varying[position][lines.rows]
            if found := _odd_label(lines, codes, self.mixed[lines.rows], roles[position], is_log):
                code, gap = found
                commonest = pd.Series(codes[codes != code]).mode().iloc[0]
                raise self._refusal(
                    "mixed_grades",
                    "'{subject}' differs by about {gap:.0%} with '{column}' ({labels}), so an "
                    "average would move with the mix. Pick one, as in {where} {example}, or "
                    "average them on purpose with {mix} '{column}'.",
                    lines.name,
                    position,
                    np.sort([lines.rows[codes == one][0] for one in (commonest, code)]),
                    gap=np.expm1(gap),
                )

    def notices(self) -> list[Notice]:
        """What the averages run over on purpose."""
        names = [self.table.name(n) for n, codes in self.on_purpose.items() if np.ptp(codes)]
        template = "The averages mix rows of every {columns}, and move with that mix."
        return [Notice("mixed", template, columns=names)] if names else []

    def _together(self, columns: list[Ints]) -> Ints:
        joint = np.zeros(len(self.table.body.cells), np.int64)
        for codes in columns:
            joint = pd.factorize(joint * (len(codes) + 1) + codes + 1)[0]
        return joint

    def _is_converted(self, name: str, position: int, rows: Ints) -> bool:
        """`Price (EUR)` is in euros, whatever a column says of the invoice's currency."""
        labels = [text_of(cell) for cell in self.table.body.cells[rows, position]]
        return all(map(currency_sign, [name, *labels])) and "/" not in "".join(labels)

    def _refusal(
        self, kind: str, template: str, name: str, position: int, rows: Ints, **values: object
    ) -> SteelcastError:
        cells = self.table.body.cells[:, position]
        values["labels"] = [Quoted(quoted(cell)) for cell in cells[rows[:4]]]
        values |= _choice(self.table, position, next(row for row in rows if cells[row] != ""))
        return SteelcastError(Notice(kind, template, "serious", name, **values))


def _choice(table: Table, position: int, row: int) -> dict[str, object]:
    """The values of a notice that tells how to pick this row's label."""
    example = f"'{table.name(position)}={text_of(table.body.cells[row, position])}'"
    return {"column": table.name(position), "example": Quoted(example), **_OPTIONS}


def _codes(table: Table, position: int) -> Ints:
    codes, distinct = pd.factorize(table.body.cells[:, position])
    keys = [None if (key := label_key(cell)) == "" else key for cell in distinct]
    return pd.factorize(np.array(keys, dtype=object))[0][codes]


def _currencies(headings: Cells, name: str) -> Ints:
    """A code for the currency that each row's heading names, or else its column. -1 for none."""
    codes, distinct = pd.factorize(headings)
    signs = (currency_sign(text_of(cell)) or currency_sign(name) for cell in distinct)
    return pd.factorize(np.array([usual_spelling(s) or None for s in signs], object))[0][codes]


def _odd_label(
    lines: Purchases, codes: Ints, kinds: Ints, role: Role, is_log: bool
) -> tuple[int, float] | None:
    """A label whose prices stay apart from the others' of the same time, and its log gap.

    Prices are compared within each of the `kinds` that are mixed on purpose, so that a grade's
    code or its only supplier does not bring the same question again.
    """
    rows = pd.DataFrame({"price": np.log(lines.prices), "month": lines.months, "label": codes})
    days = pd.Series(lines.days).groupby(codes).nunique().nlargest(_MOST_COMPARED)
    # A label of one day, such as an invoice's number, shows nothing that lasts.
    labels = days.index if role == "goods" else days.index[days > 1]
    gaps: dict[int, list[float]] = {label: [] for label in labels}
    for _, part in rows.groupby(kinds) if len(labels) else ():
        if part["label"].nunique() < 2:
            continue
        calendar = np.arange(part["month"].min(), part["month"].max() + 1)
        by_label = part.groupby(["month", "label"], as_index=False)["price"].median()
        for label in labels:
            own = by_label["label"] == label
            others = by_label[~own].groupby("month")["price"].median().reindex(calendar)
            if role == "goods" or (is_log and role != "heading"):
                # Grades that are bought in turn never share a month.
                others = others.interpolate(limit=2, limit_direction="both")
            gaps[label] += list((by_label[own].set_index("month")["price"] - others).dropna())
    for label, found in gaps.items():
        if found:
            gap, root = np.median(found), np.sqrt(len(found))
            error = np.hypot(np.mean(np.abs(np.subtract(found, gap))), _SCATTER / root) / root
            if abs(gap) > max(np.log1p(_UNLIKE[role]), _STANDARD_ERRORS * error):
                return label, float(abs(gap))
    return None


def _labels_of_series(table: Table, rows: Ints, periods: Ints, daily: bool) -> list[int]:
    """The columns whose labels tell apart the rows of each period."""
    positions = label_columns(table)
    labels = pd.DataFrame({n: pd.factorize(table.body.cells[rows, n])[0] for n in positions})
    varying = [n for n in positions if 0 < labels[n].max() < len(rows) / 2]
    for group in [*([n] for n in varying), varying] if varying else ():
        kinds = len(labels[group].drop_duplicates())
        once_a_period = not labels[group].assign(period=periods).duplicated().any()
        # Unlike a purchase log, a list of quotations has nearly every kind on every day.
        if not daily or (once_a_period and len(rows) > 0.9 * kinds * len(set(periods))):
            return group
    return []
