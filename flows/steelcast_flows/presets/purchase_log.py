"""Settings for a workspace around a purchase log: a target for each grade, and a plan."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from steelcast.engine.origins import MIN_MONTHS, MIN_MONTHS_WITH_REFERENCES
from steelcast.reading import reader
from steelcast.reading.monthly import MonthlyFile
from steelcast.reading.purchase_log import PurchaseLog
from steelcast.reading.sheet import Sheet
from steelcast_flows.files.reader import opened, with_rates
from steelcast_flows.presets.own_prices import OwnPrices, attached_series, claim, path_from
from steelcast_flows.presets.rates import rate_series
from steelcast_flows.presets.render import Blocks, write_settings
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option, Severity, by_severity
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.units import code_of, rate_is_inverted, rough_rate

MOST_GRADES = 500

_YEAR = 12
# A plan looks a year ahead, and a forecast two, so an older price cannot carry one.
_LONGEST_PAUSE = 6


@dataclass(frozen=True, eq=False)
class _Grade:
    label: str
    name: str
    currency: str
    months: pd.PeriodIndex
    """The finished ones that have a price."""
    prices: "pd.Series[float]"
    """Empty if they depend on a rate that only a run will fetch."""
    tonnes: "pd.Series[float]"


@dataclass(eq=False)
class _Setup:
    """The settings as they grow."""

    sheets: list[Sheet]
    log: PurchaseLog
    by: str
    currency: str
    fetches: bool
    file: dict[str, str]
    own: Blocks = field(default_factory=dict)
    public: Blocks = field(default_factory=dict)
    taken: set[str] = field(default_factory=set)
    rates: dict[str, str | None] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)

    def grade(self, label: str) -> _Grade:
        """In the one currency that it is bought in, if that has a rate; else in the plan's."""
        bought_in, options = self.log.grades[label], self.log.options
        currency = self.currency
        if len(bought_in) == 1 and self.rate_of(min(bought_in)):
            currency = min(bought_in)
        foreign = set() if options.rate_column else bought_in - {currency, *options.rates}
        fetched = {code: name for code in sorted(foreign) if (name := self._published(code))}
        changes = {"where": {**options.where, self.by: label}, "per_tonne": True}
        options = options.model_copy(update=changes | {"in_currency": currency or None})
        stand_ins = {code: rough_rate(code, currency) for code in fetched}
        trial = options.model_copy(update={"rates": options.rates | stand_ins})
        found = self._read(self.log.price, trial)
        if not fetched:
            self.notices += [one for one in found.notices if one.severity != "routine"]
        prices = found.table.iloc[:, 0].dropna()
        name = claim(label, self.taken)
        self.own[name] = self._block(self.log.price, options, fetched) | {
            "title": label,
            "unit": f"{currency}/t" if currency else "",
        }
        tonnes = next(iter(found.bought.values()))["quantity"]
        months, prices = pd.PeriodIndex(prices.index), prices.iloc[:0] if fetched else prices
        return _Grade(label, name, currency, months, prices, tonnes)

    def rate_of(self, code: str) -> str | None:
        """The series between this currency and the plan's: the log's own, or else FRED's."""
        if code != self.currency and code not in self.rates:
            self.rates[code] = self._logged(code) or self._published(code)
        return self.rates.get(code)

    def per_dollar(self, code: str) -> str | None:
        """The series by which a price in this currency is forecast as a dollar price."""
        if code in ("", "USD"):
            return None
        name = self.rate_of("USD") if code == self.currency else None
        if name in self.own and self.own[name]["unit"] == f"{code} per USD":
            return name
        series = rate_series(code) if self.fetches else {}
        self.public |= series
        return next(iter(series), None)

    def _logged(self, code: str) -> str | None:
        column, named_in = self.log.options.rate_column, self.log.currency_column
        if not column or not named_in or self.currency != self.log.currency:
            return None
        amounts: dict[str, Any] = {"weight": None, "totals": False, "rates": {}, "mix": ()}
        as_written = {"per_tonne": False, "in_currency": None}
        where = {"where": {named_in: code}, "average": True}
        options = self.log.options.model_copy(update=amounts | as_written | where)
        with suppress(SteelcastError):
            rates = self._read(column, options).table.iloc[:, 0].dropna()
            inverted = options.divide_by_rate
            if inverted is None:
                inverted = rate_is_inverted(float(rates.median()), code, self.currency)
            recent = rates.index[-1] >= self.log.last_month - _LONGEST_PAUSE
            if len(rates) >= MIN_MONTHS and recent and inverted is not None:
                pair = (code, self.currency) if inverted else (self.currency, code)
                name = claim("_per_".join(pair), self.taken)
                self.own[name] = self._block(column, options) | {"unit": " per ".join(pair)}
                return name
        return None

    def _published(self, code: str) -> str | None:
        other = {code, self.currency} - {"USD"}
        if not self.fetches or len(other) != 1 or not (series := rate_series(min(other))):
            return None
        *_, quoted = series
        self.public[quoted] = series[quoted]
        return quoted

    def _read(self, column: str, options: ReadOptions) -> MonthlyFile:
        return reader.read_table(self.sheets, with_rates(options), [column])

    def _block(
        self, column: str, options: ReadOptions, fetched: dict[str, str] | None = None
    ) -> dict[str, Any]:
        keys = options.model_dump(exclude_defaults=True)
        files = {
            code: Path(one).absolute().as_posix() if isinstance(one, str) else one
            for code, one in options.rates.items()
        }
        rates = files | (fetched or {})
        return {**self.file, "column": column, **keys} | ({"rates": rates} if rates else {})


def write_log_settings(folder: Path, given: OwnPrices, by: str) -> tuple[Path, list[Notice]]:
    """Write the settings. Gives their path, and notices about the log."""
    if not given.reading.weight:
        raise SteelcastError("--by needs the column of quantities. Name it with --weight COL.")
    others = given.drivers, given.unit, given.index, given.exchange_rate, given.curve
    if len(given.targets) > 1 or any(others):
        raise SteelcastError(
            "With --by, the targets are the grades, per tonne. Give at most one --target, the "
            "column of prices, and no --drivers, --unit, --index, --exchange-rate and --curve."
        )
    with opened(given.file, given.reading) as sheets:
        log = reader.read_log(sheets, given.reading, by, next(iter(given.targets), None))
        if len(log.grades) > MOST_GRADES:
            raise SteelcastError(
                f"'{by}' has {len(log.grades):,} different values, and the limit is {MOST_GRADES}. "
                "Give --by a coarser column, or keep some rows with --where."
            )
        asked = given.currency or given.reading.in_currency or ""
        currency = code_of(asked) or asked.upper() or log.currency
        file = {"source": "file", "path": path_from(folder, given.file)}
        setup = _Setup(sheets, log, by, currency, given.public_drivers, file)
        grades = _grades(setup)
        drivers = attached_series(given, setup.taken)
        targets, lines = _targets_and_lines(setup, grades, list(drivers))
    plan = {"plan": {"currency": currency, "period": "next-12-months"}}
    used = {
        *targets,
        *(name for keys in (*targets.values(), *lines.values()) for name in _named(keys)),
    }
    own = {name: keys for name, keys in setup.own.items() if name in used}
    used.update(name for keys in own.values() for name in keys.get("rates", {}).values())
    used.update(name for one in used & setup.public.keys() for name in _inputs(setup.public[one]))
    public = drivers | {name: keys for name, keys in setup.public.items() if name in used}
    blocks = {"targets": targets, "own": own, "public": public, "plan": plan, "lines": lines}
    return write_settings(folder, "own-prices", **blocks), by_severity(setup.notices)


def _named(keys: dict[str, Any]) -> list[str]:
    return [keys[key] for key in ("exchange_rate", "log") if key in keys]


def _inputs(keys: dict[str, Any]) -> list[str]:
    return keys.get("inputs", [])


def _grades(setup: _Setup) -> list[_Grade]:
    """A grade with no finished purchase, or not bought by weight, is named and left out."""
    grades = []
    for label in setup.log.grades:
        try:
            grades.append(setup.grade(label))
        except SteelcastError as error:
            if error.notice.kind not in ("no_values", "not_a_weight"):
                words = "{subject}: {why}"
                raise SteelcastError(
                    Notice("grade", words, subject=label, why=error.notice)
                ) from None
            words = "{subject} was left out. {why}"
            setup.notices.append(
                Notice("grade_left_out", words, "serious", label, why=error.notice)
            )
    return grades


def _targets_and_lines(
    setup: _Setup, grades: list[_Grade], drivers: list[str]
) -> tuple[Blocks, Blocks]:
    needed = MIN_MONTHS_WITH_REFERENCES if drivers else MIN_MONTHS
    last = max((grade.months[-1] for grade in grades), default=setup.log.last_month)
    long = [
        grade
        for grade in grades
        if len(grade.months) >= needed and grade.months[-1] >= last - _LONGEST_PAUSE
    ]
    if not long:
        words = (
            "No value of '{subject}' was bought in {needed} different months, up to recently. "
            "Export more years, or give {option} a coarser column."
        )
        raise SteelcastError(
            Notice("thin_log", words, subject=setup.by, needed=needed, option=Option("by"))
        )
    targets: Blocks = {}
    lines: Blocks = {}
    for grade in grades:
        recent = max(grade.tonnes.loc[last - _YEAR + 1 : last].sum(), 0)
        line: dict[str, Any] = {"target": grade.name, "tonnes": float(f"{recent / _YEAR:.6g}")}
        if grade in long:
            rate = setup.per_dollar(grade.currency)
            targets[grade.name] = {"drivers": drivers, "currency": grade.currency}
            targets[grade.name] |= {"exchange_rate": rate} if rate else {}
        elif recent and (neighbour := _neighbour(grade, long)):
            line |= _following(grade, neighbour)
            words = "{subject} is bought too seldom to forecast, so its price follows {other}."
            setup.notices.append(Notice("thin", words, subject=grade.label, other=neighbour.label))
        else:
            words = "{subject} is bought too seldom to forecast, and was left out of the plan."
            severity: Severity = "serious" if recent else "notable"
            setup.notices.append(Notice("thin", words, severity, grade.label))
            continue
        if rate := setup.rate_of(grade.currency):
            # Each rate is named as it is quoted, as in usd_per_eur.
            inverted = rate.upper().endswith(f"_PER_{setup.currency}")
            line |= {"exchange_rate": rate, "divide_by_rate": inverted}
        lines[grade.label if grade.label.casefold() != "total" else "Total (grade)"] = line
    return targets, lines


def _neighbour(grade: _Grade, long: list[_Grade]) -> _Grade | None:
    """The grade whose price has been nearest to its own, and has moved most like it."""

    def distance(other: _Grade) -> float:
        gaps = (grade.prices / other.prices.reindex(grade.prices.index)).dropna().map(np.log)
        apart = abs(gaps.mean()) + 3 * gaps.std(ddof=0) if len(gaps) else np.inf
        return float(apart + (other.currency != grade.currency))

    known = [other for other in long if len(other.prices) and np.isfinite(distance(other))]
    return min(known, key=distance, default=None)


def _following(grade: _Grade, neighbour: _Grade) -> dict[str, Any]:
    """Its latest price in a month in which the neighbour has one too."""
    month = grade.prices.index.intersection(neighbour.prices.index)[-1]
    return {
        "target": neighbour.name,
        "price": round(float(grade.prices[month]), 2),
        "price_month": str(month),
        "currency": grade.currency,
        "log": grade.name,
    }
