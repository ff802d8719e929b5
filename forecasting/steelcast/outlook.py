"""The fitted forecast as users meet it: to look at, and to ask questions of."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from html import escape
from typing import cast

import pandas as pd

from steelcast.data.history import History
from steelcast.decisions.averages import BudgetResult, assess_budget
from steelcast.decisions.following import Follows, borrowed_record, what_it_follows
from steelcast.decisions.knowing import Changes, Known, Scenario, departures
from steelcast.decisions.money import FORECAST_COLUMNS, UNCONVERTED, Money
from steelcast.decisions.periods import Tonnes, horizon_for
from steelcast.decisions.plan.market import Market
from steelcast.decisions.scenarios import ScenarioResult
from steelcast.engine.backtesting import Progress
from steelcast.engine.combination import PUBLISHED
from steelcast.engine.refitting import Cache
from steelcast.evaluation.beside import beside_published
from steelcast.evaluation.skill import Skill
from steelcast.fitted import EVIDENCE_MONTHS, FittedForecast
from steelcast.labels import Labels
from steelcast.models.borrowed import Borrowed
from steelcast_schemas.digest import Digest
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.knowledge import ASSUMED, BLENDED
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.notices import Notice, by_severity
from steelcast_schemas.plan import Contract, Terms

_HORIZONS_SHOWN = (1, 3, 6, 12, 18)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Outlook(FittedForecast):
    """What `steelcast.fit` returns.

    `forecast` is the forecast table, `weights` the members' shares in it, `skill` the verdict of
    the `backtest`, and `notices` what a reader should know, the serious ones first.
    """

    history: History
    known: Known
    labels: Labels = field(default_factory=Labels)
    cache: Cache | None = None
    """Past fits, from which a longer horizon is made quickly."""

    @cached_property
    def forecast(self) -> pd.DataFrame:
        """Every model's rows, then the user's: `other:NAME`, `blended` and `assumed`."""
        table = self.backtest.table
        rows = table[table["origin"] == self.origin], self.known.rows_from(self.origin)
        return pd.concat(rows, ignore_index=True)

    @cached_property
    def others(self) -> pd.DataFrame:
        """How other people's forecasts fared in the backtest, beside ours on the same rows."""
        return beside_published(pd.concat([self.backtest.table, self.known.table]))

    @property
    def skill(self) -> Skill:
        return self.evaluation.skill

    @property
    def follows(self) -> Follows | None:
        """The driver that the price follows, how closely and how late, if there is one."""
        return what_it_follows(self.target, self.in_dollars.snapshot, self.settings.transform)

    @property
    def borrowing(self) -> tuple[Notice, ...]:
        """`follows` in words, and that driver's record while the price has none of its own."""
        if not (follows := self.follows):
            return ()
        if not self.skill.too_early or Borrowed.name not in self.weights:
            return (follows.notice,)
        record = borrowed_record(follows, self.in_dollars.snapshot, self.settings.transform)
        return (follows.notice, record) if record else (follows.notice,)

    def budget(
        self,
        period: str | None = None,
        *,
        tonnes: Tonnes | None = None,
        budget: float | None = None,
        money: Money = UNCONVERTED,
        contract: Terms | None = None,
        scenario: Scenario | Mapping[str, Changes] | None = None,
    ) -> BudgetResult:
        """The range of a period's average price, and the chance that it exceeds `budget`.

        `period` is `2027`, `2027Q1`, `2027-04:2028-03`, `next-quarter` or, by default,
        `next-year`, and may end beyond the fitted horizon. `tonnes` is one amount for every month,
        an amount for each, or a series indexed by date, which then sets the default period.
        `contract` has the keys of a plan's, such as `{"reset": "quarter", "average": 3}`.
        The outlook's assumptions count, and on top of them any `scenario`, as `under` takes it.
        """
        self.labels.unit_in(money)
        outlook = self._reaching(horizon_for(period, tonnes, self.origin, self.settings.horizon))
        terms = contract if isinstance(contract, Contract) else Contract.parse(contract or {})
        used = outlook.under(scenario, money=money)
        result = assess_budget(
            used, period=period, tonnes=tonnes, budget=budget, money=money, contract=terms
        )
        if told := " ".join(departures(used.notices)):
            tables = (table.assign(assumptions=told) for table in (result.summary, result.months))
            return replace(result, summary=next(tables), months=next(tables))
        return result

    def market(self, last: pd.Period) -> Market:
        """What a purchasing plan that ends in the month `last` needs of this forecast."""
        outlook = self._reaching(max(self.settings.horizon, last.ordinal - self.origin.ordinal))
        market = Market.of(outlook.under())
        if departures(market.notices):  # The price is no longer just dollars times the rate.
            market = replace(market, dollars=None)
        labels = self.labels
        market = replace(market, unit=labels.unit, is_index=labels.is_index, label=labels.label)
        # A workspace's labels also say whether its pages may show prices.
        return replace(market, hide_prices=getattr(labels, "indexed", False))

    def under(
        self,
        scenario: Scenario | Mapping[str, Changes] | None = None,
        *,
        money: Money = UNCONVERTED,
    ) -> FittedForecast:
        """The forecast in use: its `combined` rows have the blend, assumptions and `scenario`.

        That is one scenario's changes, or those under a name. Its amounts are in `money`.
        """
        named = scenario.items() if isinstance(scenario, Mapping) else ()
        for name, changes in named:
            if isinstance(changes, Mapping):
                if len(named) > 1:
                    raise SteelcastError("A budget takes one scenario. Ask about each in turn.")
                return self.known.under(self, changes, name, money)
        return self.known.under(self, cast(Scenario | None, scenario), "what if", money)

    def scenario(
        self, scenarios: Mapping[str, Scenario], *, money: Money = UNCONVERTED
    ) -> ScenarioResult:
        """Forecast under named scenarios, beside the baseline.

        A scenario maps drivers to a move from their last value, such as `"+20% over 6"`, or to a
        series of future values indexed by date. It maps the target to one or more assumptions,
        such as `"+25% from 2027-03"` or `"2027-01 = 980"`, whose amounts are in `money`.
        """
        self.labels.unit_in(money)
        return self.known.scenarios(self, scenarios, money)

    def _reaching(self, horizon: int) -> "Outlook":
        if horizon == self.settings.horizon:
            return self
        settings = self.settings.model_copy(update={"horizon": horizon})
        longer = make_outlook(self.history, settings, self.cache)
        kept = (notice for notice in self.notices if notice not in self.known.notices)
        notices = tuple(by_severity((*kept, *longer.known.notices)))
        return replace(longer, notices=notices, labels=self.labels)

    def __repr__(self) -> str:
        heading, warnings, table, remarks = self._summary()
        return "\n".join([heading, *warnings, table.to_string(index=False), *remarks])

    def _repr_html_(self) -> str:
        heading, warnings, table, remarks = self._summary()
        return "".join(
            [
                *(f"<p><strong>{escape(line)}</strong></p>" for line in (heading, *warnings)),
                table.to_html(index=False),
                *(f"<p>{escape(line)}</p>" for line in remarks),
            ]
        )

    def _summary(self) -> tuple[str, list[str], pd.DataFrame, list[str]]:
        rows = self.forecast[self.forecast["model"] == PUBLISHED]
        rows = rows[rows["horizon"].isin([*_HORIZONS_SHOWN, self.settings.horizon])]
        small = rows["forecast"].abs().max() < 100
        figure = "{:#.4g}" if small else "{:,.1f}"
        shown = rows[FORECAST_COLUMNS].map(figure.format)
        for model in (BLENDED, ASSUMED):
            own = self.forecast[self.forecast["model"] == model].set_index("horizon")["forecast"]
            if len(own):
                shown[model] = rows["horizon"].map(own).map(figure.format)
        weights = self.weights.mean().sort_values(ascending=False, kind="stable")
        shares = ", ".join(f"{member} {weight:.0%}" for member, weight in weights.items())
        digest = Digest.of(self.notices)
        return (
            self.labels.heading(f"{self.target}, forecast from {self.origin}", UNCONVERTED),
            [f"Warning: {notice}" for notice in digest.serious],
            pd.concat([rows["month"], shown], axis="columns"),
            [
                self.skill.sentence,
                *self.borrowing,
                f"Weights: {shares}.",
                *(f"Note: {note}" for note in digest.notes("They are in .notices.")),
            ],
        )


def make_outlook(
    history: History,
    settings: ModelSettings,
    cache: Cache | None = None,
    progress: Progress | None = None,
    evidence_months: int = EVIDENCE_MONTHS,
) -> Outlook:
    cache = {} if cache is None and history.knowledge.blend else cache
    fitted = FittedForecast.of(history, settings, cache, progress, evidence_months)
    parts = {part.name: getattr(fitted, part.name) for part in fields(fitted)}
    known = Known.of(fitted, history, cache)
    parts["notices"] = tuple(by_severity((*known.notices, *fitted.notices)))
    return Outlook(**parts, history=history, known=known)
