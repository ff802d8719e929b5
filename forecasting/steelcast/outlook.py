"""The fitted forecast as users meet it: to look at, and to ask questions of."""

from dataclasses import dataclass, field, fields, replace
from html import escape

import pandas as pd

from steelcast.data.history import History
from steelcast.decisions.averages import BudgetResult, assess_budget
from steelcast.decisions.following import Follows, borrowed_record, what_it_follows
from steelcast.decisions.money import FORECAST_COLUMNS, UNCONVERTED, Money
from steelcast.decisions.periods import Tonnes, horizon_for
from steelcast.decisions.plan.market import Market
from steelcast.decisions.scenarios import ScenarioResult, Scenarios, run_scenarios
from steelcast.engine.backtesting import Progress
from steelcast.engine.combination import PUBLISHED
from steelcast.engine.refitting import Cache
from steelcast.evaluation.skill import Skill
from steelcast.fitted import EVIDENCE_MONTHS, FittedForecast
from steelcast.labels import Labels
from steelcast.models.borrowed import Borrowed
from steelcast_schemas.digest import Digest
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
    labels: Labels = field(default_factory=Labels)
    cache: Cache | None = None
    """Past fits, from which a longer horizon is made quickly."""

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
    ) -> BudgetResult:
        """The range of a period's average price, and the chance that it exceeds `budget`.

        `period` is `2027`, `2027Q1`, `2027-04:2028-03`, `next-quarter` or, by default,
        `next-year`, and may end beyond the fitted horizon. `tonnes` is one amount for every month,
        an amount for each, or a series indexed by date, which then sets the default period.
        `contract` has the keys of a plan's, such as `{"reset": "quarter", "average": 3}`.
        """
        self.labels.unit_in(money)
        outlook = self._reaching(horizon_for(period, tonnes, self.origin, self.settings.horizon))
        terms = contract if isinstance(contract, Contract) else Contract.parse(contract or {})
        return assess_budget(
            outlook, period=period, tonnes=tonnes, budget=budget, money=money, contract=terms
        )

    def market(self, last: pd.Period) -> Market:
        """What a purchasing plan that ends in the month `last` needs of this forecast."""
        outlook = self._reaching(max(self.settings.horizon, last.ordinal - self.origin.ordinal))
        return replace(Market.of(outlook), unit=self.labels.unit, is_index=self.labels.is_index)

    def scenario(self, scenarios: Scenarios, *, money: Money = UNCONVERTED) -> ScenarioResult:
        """Forecast under named scenarios, beside the baseline.

        A scenario maps drivers to a move from their last value, such as `"+20% over 6"`, or to a
        series of future values indexed by date.
        """
        self.labels.unit_in(money)
        return run_scenarios(self, scenarios, money=money)

    def _reaching(self, horizon: int) -> "Outlook":
        if horizon == self.settings.horizon:
            return self
        settings = self.settings.model_copy(update={"horizon": horizon})
        longer = make_outlook(self.history, settings, self.cache)
        return replace(longer, notices=self.notices, labels=self.labels)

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
        shown = rows[FORECAST_COLUMNS].map(("{:#.4g}" if small else "{:,.1f}").format)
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
    fitted = FittedForecast.of(history, settings, cache, progress, evidence_months)
    parts = {part.name: getattr(fitted, part.name) for part in fields(fitted)}
    parts["notices"] = tuple(by_severity(fitted.notices))
    return Outlook(**parts, history=history)
