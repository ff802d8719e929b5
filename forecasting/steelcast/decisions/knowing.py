"""The forecast in use: the model's, then the blend if asked for, then the user's assumptions."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self, cast

import pandas as pd

from steelcast.data.history import History
from steelcast.decisions.assumptions import assume, describe, restated
from steelcast.decisions.driver_paths import Change
from steelcast.decisions.money import FORECAST_COLUMNS, Money, in_money
from steelcast.decisions.others import Others
from steelcast.decisions.periods import by_month
from steelcast.decisions.scenarios import BASELINE, ScenarioResult, run_scenarios
from steelcast.engine.combination import PUBLISHED
from steelcast.engine.refitting import Cache
from steelcast.fitted import FittedForecast
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.knowledge import ASSUMED, BLENDED, MONTH, Assumption, parse_assumptions
from steelcast_schemas.names import fold
from steelcast_schemas.notices import Notice
from steelcast_schemas.units import without_unit

Changes = Mapping[str, Change | Sequence[str]]
Scenario = Changes | str | Sequence[str]
"""Changes by the name of a driver or of the target, or just assumptions about the target."""

THE_PRICE = ""
"""Stands for the target's name in a scenario."""


@dataclass(frozen=True, eq=False)
class Known:
    """What the user knows, beside a fitted forecast that it leaves as it is."""

    table: pd.DataFrame
    """The rows of `other:NAME` and `blended` at every origin, and of `assumed` at the last."""
    assumptions: tuple[Assumption, ...]
    seen: pd.Period
    """The month of the latest price."""
    notices: tuple[Notice, ...]

    @classmethod
    def of(cls, fitted: FittedForecast, history: History, cache: Cache | None) -> Self:
        others = Others.beside(fitted.backtest.table, history, fitted.settings, cache)
        table, given, seen = others.table, history.knowledge.assume, _seen(fitted)
        rows = _now(in_use(fitted.backtest.table, table))
        told = tuple(describe(given, rows, seen, fitted.prices.iloc[-1]))
        if any(notice.kind == "assumption" for notice in told):
            assumed = assume(rows, given, seen).assign(model=ASSUMED)
            table = pd.concat([table, assumed], ignore_index=True)
        return cls(table, given, seen, (*told, *others.notices))

    def rows_from(self, origin: pd.Period) -> pd.DataFrame:
        """As the ledger keeps them: a forecast without a range has one of no width."""
        rows = self.table[self.table["origin"] == origin]
        return rows.assign(**{end: rows[end].fillna(rows["forecast"]) for end in FORECAST_COLUMNS})

    def scenarios(
        self,
        fitted: FittedForecast,
        scenarios: Mapping[str, Scenario],
        money: Money,
        *,
        named: bool = True,
    ) -> ScenarioResult:
        """Each on top of the standing assumptions, which the baseline has too."""
        latest = fitted.prices.iloc[-1]
        factor = money.factor(latest)
        parts = {name: self._split(fitted, name, one) for name, one in scenarios.items()}
        start = _with_published(fitted, self.table[self.table["model"] == BLENDED])
        result = run_scenarios(start, {name: moves for name, (moves, _) in parts.items()})
        notices = [*in_unit(result.notices, factor), *money.assumptions()]
        standing, tables = in_unit(self.notices, factor), []
        for name in (BASELINE, *scenarios):
            rows = result.table[result.table["scenario"] == name]
            own = restated(parts[name][1], 1 / factor) if name in parts else ()
            told = in_unit(describe(own, rows, self.seen, latest), factor)
            notices += [_within(name, notice) if named else notice for notice in told]
            rows = assume(rows, tuple(dict.fromkeys((*self.assumptions, *own))), self.seen)
            tables.append(rows.assign(assumptions=" ".join(departures((*standing, *told)))))
        table = in_money(pd.concat(tables), factor)
        baseline = table.groupby("month")["forecast"].transform("first")
        table["difference"] = table["forecast"] - baseline
        if not table["assumptions"].any():
            table = table.drop(columns="assumptions")
        return replace(result, table=table, notices=tuple(notices))

    def under(
        self, fitted: FittedForecast, scenario: Scenario | None, name: str, money: Money
    ) -> FittedForecast:
        """With the published rows at the origin shifted, so that paths and averages follow."""
        factor = money.factor(fitted.prices.iloc[-1])
        if scenario is None:
            notices = in_unit(fitted.notices, factor)
            return replace(_with_published(fitted, self.table), notices=notices)
        result = self.scenarios(fitted, {name: scenario}, money, named=False)
        rows = in_money(result.table[result.table["scenario"] == name], 1 / factor)
        told = [notice for notice in result.notices if notice not in money.assumptions()]
        if self._split(fitted, name, scenario)[0]:
            words = "Your assumption: the drivers move as in the scenario '{subject}'."
            told.append(Notice("assumption", words, subject=name))
        return replace(_with_published(fitted, rows.assign(model=ASSUMED)), notices=tuple(told))

    def _split(
        self, fitted: FittedForecast, name: str, scenario: Scenario
    ) -> tuple[dict[str, Change], tuple[Assumption, ...]]:
        """The moves that are left for the models, and what is assumed of the price itself."""
        changes = scenario if isinstance(scenario, Mapping) else {THE_PRICE: scenario}
        price = {fold(one) for one in (THE_PRICE, fitted.target, without_unit(fitted.target))}
        price -= set(map(fold, fitted.snapshot.driver_names))
        moves: dict[str, Change] = {}
        texts: list[Change] = []
        for series, change in changes.items():
            each: list[Change] = (
                list(change) if isinstance(change, list | tuple) else [cast(Change, change)]
            )
            if fold(series) not in price:
                if len(each) != 1:
                    raise SteelcastError(f"'{name}' moves '{series}' twice. Keep one move.")
                if isinstance(change := each[0], str) and re.search(MONTH, change):
                    raise SteelcastError(
                        f"Only the price takes a dated step, and it is called '{fitted.target}', "
                        f"not '{series}'. Move a driver as '+20% over 6', or give its path."
                    )
                moves[series] = change
            elif isinstance(change, pd.Series):
                agreed = by_month(change, series)
                agreed = agreed[agreed.index > fitted.origin]
                texts += [f"{month} = {value:f}" for month, value in agreed.items()]
            else:
                texts += each
        return moves, parse_assumptions(texts, self.seen.ordinal + 1)


def in_use(table: pd.DataFrame, users: pd.DataFrame) -> pd.DataFrame:
    """A backtest with the `assumed` or else `blended` rows as its last published forecast."""
    at = (table["model"] == PUBLISHED) & (table["origin"] == table["origin"].max())
    for model in (ASSUMED, BLENDED):
        rows = users[(users["model"] == model) & (users["origin"] == table["origin"].max())]
        if len(rows):
            table = table.copy()
            by_month_ahead = rows.set_index("month")[FORECAST_COLUMNS]
            table.loc[at, FORECAST_COLUMNS] = by_month_ahead.loc[table["month"][at]].to_numpy()
            break
    return table


def departures(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    """Those that say how the forecast in use differs from the model's."""
    return tuple(notice for notice in notices if notice.kind in ("assumption", "blend"))


def in_unit(notices: Iterable[str], factor: float) -> tuple[Notice, ...]:
    """With assumed amounts restated, as the prices beside them are."""
    return tuple(
        one.but(size=factor * one.values["size"])
        if one.kind == "assumption" and "size" in one.values
        else one
        for one in map(Notice.of, notices)
    )


def _within(scenario: str, notice: Notice) -> Notice:
    return Notice(
        notice.kind, "Scenario '{subject}'. {what}", notice.severity, scenario, what=notice
    )


def _now(table: pd.DataFrame) -> pd.DataFrame:
    return table[(table["model"] == PUBLISHED) & (table["origin"] == table["origin"].max())]


def _with_published(fitted: FittedForecast, users: pd.DataFrame) -> FittedForecast:
    parts = {part.name: getattr(fitted, part.name) for part in fields(FittedForecast)}
    parts["backtest"] = replace(fitted.backtest, table=in_use(fitted.backtest.table, users))
    return FittedForecast(**parts)


def _seen(fitted: FittedForecast) -> pd.Period:
    """A single invoice hardly moves the forecast, so it cannot have put a step into it."""
    latest = fitted.snapshot.head_start and fitted.snapshot.head_start.quotes
    if (
        not latest
        or not latest.filled.any()
        or (latest.scatter is not None and len(latest.prices) == 1)
    ):
        return fitted.origin
    return fitted.origin + 1 + latest.lead
