"""One target's figures in the terms that the reader asked for.

Pages and workbooks take prices and free text only from here, so that an indexed one has no price.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Self

import pandas as pd

from steelcast.data.head_start import HeadStart
from steelcast.decisions.knowing import in_unit
from steelcast.decisions.money import Money, in_money
from steelcast.engine.combination import PUBLISHED
from steelcast.evaluation.skill import Skill
from steelcast.evaluation.summary import Evaluation
from steelcast.models.naive import LATEST_QUOTE
from steelcast.outlook import Outlook
from steelcast_flows.report import wording
from steelcast_flows.report.context import ReportContext
from steelcast_schemas.digest import Digest
from steelcast_schemas.knowledge import ASSUMED, BLENDED, is_users
from steelcast_schemas.notices import Notice


@dataclass(frozen=True, eq=False)
class View:
    target: str
    unit: str
    factor: float
    """What the series was multiplied by."""
    prices: pd.Series
    backtest: pd.DataFrame
    context: ReportContext
    evaluation: Evaluation
    """Of the backtest on today's base, before it is multiplied by `factor`."""
    users: pd.DataFrame
    """The rows of other people's forecasts, the blend and the assumptions, which are kept apart."""
    head_start: HeadStart | None = None

    @classmethod
    def of(cls, table: pd.DataFrame, prices: pd.Series, context: ReportContext) -> Self:
        """From forecasts that are on the base of `prices`."""
        return cls.of_backtest(Evaluation(table), prices, context, lambda origin: 1.0)

    @classmethod
    def of_backtest(
        cls,
        evaluation: Evaluation,
        prices: pd.Series,
        context: ReportContext,
        base_factor: Callable[[pd.Period], float],
        users: pd.DataFrame | None = None,
    ) -> Self:
        """`base_factor` puts an origin's rows, which keep the base that it had, on today's."""
        rows = evaluation.table if users is None else pd.concat([evaluation.table, users])
        origins = rows["origin"]
        bases = origins.map({origin: base_factor(origin) for origin in origins.unique()})
        rows = in_money(rows.reset_index(drop=True), bases.reset_index(drop=True))
        apart = rows["model"].isin(list(filter(is_users, rows["model"].unique())))
        if (bases != 1).any() or (users is None and apart.any()):
            evaluation = Evaluation(rows[~apart])
        money = context.money
        if context.indexed:
            money = Money(price=100, unit=f"index, {wording.month_name(prices.index[-1])} = 100")
        unit, factor = context.unit_in(money), money.factor(prices.iloc[-1])
        table = in_money(evaluation.table, factor)
        target = table["target"].iloc[-1]
        users = in_money(rows[apart], factor)
        return cls(target, unit, factor, factor * prices, table, context, evaluation, users)

    @classmethod
    def of_outlook(cls, outlook: Outlook, context: ReportContext) -> Self:
        base_factor = outlook.history.base_factor
        users = outlook.known.table
        view = cls.of_backtest(outlook.evaluation, outlook.prices, context, base_factor, users)
        return replace(view, head_start=outlook.snapshot.head_start)

    @property
    def title(self) -> str:
        return self.title_of(self.target)

    @property
    def origin(self) -> pd.Period:
        last: pd.Period = self.prices.index[-1]
        return last

    @property
    def latest(self) -> float:
        return float(self.prices.iloc[-1])

    @property
    def quoted_on(self) -> date | None:
        """The day of the market's quote that the forecast starts from."""
        known = self.head_start
        market = known and known.quotes and known.quotes.scatter is None
        return known.latest_day if known and market and len(self.of_model(LATEST_QUOTE)) else None

    @property
    def start(self) -> float:
        """The price that changes are measured from: the latest quote, or else the last month's."""
        if self.quoted_on and self.head_start and self.head_start.latest is not None:
            return self.factor * self.head_start.latest
        path = self.of_model(LATEST_QUOTE)
        return float(path.iloc[-1]) if len(path) else self.latest

    def start_in_words(self, unit: str = "") -> str:
        price = wording.priced(self.price(self.start), unit)
        if day := self.quoted_on:
            return f"{price} on {wording.day_name(day)}"
        if len(self.of_model(LATEST_QUOTE)):
            return f"{price} at the latest prices"
        return f"{price} in {wording.month_name(self.origin)}"

    def of_model(self, model: str) -> "pd.Series[float]":
        """A model's forecast from the last known month, by month. Empty if it made none."""
        return self.every_model[self.every_model["model"] == model].set_index("month")["forecast"]

    @cached_property
    def every_model(self) -> pd.DataFrame:
        """The forecast table's rows from the last known month."""
        return pd.concat([self.backtest[self.backtest["origin"] == self.origin], self.users_now])

    @cached_property
    def users_now(self) -> pd.DataFrame:
        return self.users[self.users["origin"] == self.origin]

    @cached_property
    def in_use(self) -> pd.DataFrame:
        """By month, the forecast under the user's assumptions or else the blend, if any."""
        rows = self.users_now[self.users_now["model"].isin([BLENDED, ASSUMED])]
        return rows.drop_duplicates("month", keep="last").set_index("month")

    @cached_property
    def published(self) -> pd.DataFrame:
        """The published forecast's rows at every origin."""
        return self.backtest[self.backtest["model"] == PUBLISHED]

    @cached_property
    def forecast(self) -> pd.DataFrame:
        """The published forecast from the last known month, by month."""
        return self.every_model[self.every_model["model"] == PUBLISHED].set_index("month")

    @cached_property
    def previous(self) -> pd.DataFrame:
        """The forecast before this one, by month: as issued, or else as the backtest made it."""
        if self.context.previous is None:
            rows = self.published[self.published["origin"] == self.origin - 1]
        else:
            issued = self.context.previous
            rows = in_money(issued[issued["model"] == PUBLISHED], self.factor)
        return rows.set_index("month")

    @cached_property
    def live(self) -> pd.DataFrame:
        """The issued forecasts whose outcome is known."""
        if self.context.live is None or self.context.live.empty:
            return self.backtest.iloc[:0]
        return in_money(self.context.live.dropna(subset="actual"), self.factor)

    @property
    def skill(self) -> Skill:
        return self.evaluation.skill

    @property
    def by_model(self) -> pd.DataFrame:
        """Each model's accuracy, the best first. They are ranked on the months that they share."""
        scores, versus = self.evaluation.by_model, self.evaluation.versus
        behind = 1 / scores["model"].map(versus.set_index("model")["mape_ratio"]).fillna(1.0)
        return scores.assign(rmse=self.factor * scores["rmse"]).iloc[behind.argsort(kind="stable")]

    @property
    def past(self) -> str:
        """What to call the past months. Restated in the reader's money, nobody paid them."""
        return "Rescaled" if self.context.money.converts else "Actual"

    @property
    def decimals(self) -> int:
        return wording.decimals_for(self.latest)

    @property
    def caution(self) -> str:
        """What to keep in mind about the backtest."""
        return " ".join(self.context.cautions) or "It uses each figure as it was first published."

    def title_of(self, series: str) -> str:
        return {note.name: note.title for note in self.context.series}.get(series) or series

    def subtitle(self, scope: str) -> str:
        as_of = f"as of {wording.day_name(self.context.as_of)}" if self.context.as_of else ""
        return " · ".join(filter(None, (scope, self.unit, as_of)))

    def price(self, value: float) -> str:
        return wording.number(value, self.decimals)

    def span(self, low: float, high: float) -> str:
        return self.price(low) if low == high else f"{self.price(low)} to {self.price(high)}"

    @property
    def alerts(self) -> tuple[Notice, ...]:
        return self.context.digest(self.context.alerts or ()).all

    def notes(self, notices: Iterable[str]) -> Digest:
        context = self.context
        restated = in_unit([*context.notices, *notices], self.factor)
        return context.digest([*context.money.assumptions(), *restated])
