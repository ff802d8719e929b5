"""A costed plan in the words and tables that its page, its workbook and the terminal share."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from steelcast.decisions.knowing import departures
from steelcast.decisions.plan.result import COSTS, WHOLE, PlanResult
from steelcast_flows.report.context import ReportContext
from steelcast_flows.report.headline import Answer
from steelcast_flows.report.plan_terms import contract_in_words, line_in_words
from steelcast_flows.report.wording import (
    DASH,
    chance,
    decimals_for,
    month_name,
    month_span,
    number,
    percent,
    priced,
)
from steelcast_schemas.digest import Digest
from steelcast_schemas.plan import TOTAL

OFFERS = (
    "A supplier's offer may know more than the model does. If it looks generous, ask why before "
    "you count the saving."
)
METHOD = (
    "Costs come from 10,000 joint paths of all prices and exchange rates, which move together as "
    "their forecasts' errors have. Tonnes count as certain. A cost is the middle outcome, so the "
    "lines' costs and ranges need not add up exactly to the total's."
)
_VERDICTS = {
    "cheaper": "{line}, {name}: expected to save {amount}, with a chance of regret of {regret}.",
    "dearer": "{line}, {name}: expected to cost {amount} more, with a chance of regret of "
    "{regret}.",
    "unclear": "{line}, {name}: the expected difference, {amount}, is within the forecast's error. "
    "Choose by the risk that you can bear.",
}
_SAVINGS = ["saving", "bad_case", "good_case", "enough"]


@dataclass(frozen=True, eq=False)
class PlanView:
    """If the context is `indexed`, the plan's cost is 100, and no price or tonnage is shown."""

    result: PlanResult
    context: ReportContext

    @cached_property
    def factor(self) -> float:
        return 100 / (self.result.total["cost"] or 1) if self.context.indexed else 1.0

    @property
    def unit(self) -> str:
        return "" if self.context.indexed else self.result.currency

    @property
    def subtitle(self) -> str:
        span, origin = month_span(self.result.months.to_series()), month_name(self.result.origin)
        if self.context.indexed:
            return f"{span} · Prices known to {origin} · The expected cost is shown as 100"
        return f"{span} · Prices known to {origin}"

    @property
    def budget(self) -> float | None:
        budget = self.result.settings.budget
        return budget and budget * self.factor

    @property
    def notes(self) -> Digest:
        context = self.context
        return context.digest((*self.result.notices, *context.notices, *(context.alerts or ())))

    @property
    def departures(self) -> tuple[str, ...]:
        """How the user's own assumptions have changed the forecasts."""
        return departures(self.notes.all)

    def figure(self, cost: float, *, signed: bool = False) -> str:
        """A cost that is already scaled, to about a ten-thousandth of the plan's."""
        size = abs(self.result.total["cost"] * self.factor) or 1
        places = 4 - math.floor(math.log10(size))
        return number(round(cost, places), max(places, 0), signed=signed)

    def amount(self, cost: float, *, bare: bool = False) -> str:
        """A cost of the result's, for a sentence."""
        cost, unit = cost * self.factor, "" if bare else self.unit
        for size, words in ((1e9, "{} billion"), (1e6, "{} million")):
            if abs(cost) >= size:
                return priced(
                    words.format(number(cost / size, 2 if abs(cost) < 200 * size else 1)), unit
                )
        return priced(number(float(f"{cost:.4g}"), min(decimals_for(cost), 2)), unit)

    @property
    def lead(self) -> str:
        total = self.result.total
        words = (
            "The plan costs {cost}. Every price in it is settled."
            if self.result.certain
            else "The plan should cost about {cost}, and likely between {low} and {high}."
        )
        low, high = (self.amount(total[end], bare=True) for end in ("lo80", "hi80"))
        return words.format(cost=self.amount(total["cost"]), low=low, high=high)

    @property
    def answers(self) -> list[Answer]:
        result, total = self.result, self.result.total
        enough = Answer(
            "Budget that is enough 9 times in 10",
            self.amount(result.enough),
            f"That is {self.amount(result.enough - total['cost'])} above the expected cost.",
        )
        answers = [] if result.certain else [enough, self._largest_risk()]
        if (budget := result.settings.budget) is None:
            wide = (
                f"Wide range (95%): {self.amount(total['lo95'])} to {self.amount(total['hi95'])}."
            )
            return [Answer("Expected cost", self.amount(total["cost"]), wide), *answers]
        probability, gap = result.probability_above(budget), total["cost"] - budget
        words = (
            "The expected cost is {gap} above the budget of {budget}."
            if gap > 0
            else "The expected cost is {gap} below the budget of {budget}."
        )
        over = Answer(
            "Chance of exceeding the budget",
            f"{probability:.0%}" if result.certain else chance(probability),
            words.format(gap=self.amount(abs(gap)), budget=self.amount(budget)),
        )
        return [over, *answers]

    def _largest_risk(self) -> Answer:
        source, kind, share = self.result.risks.iloc[0]
        words = (
            "This exchange rate carries {share:.0%} of the risk."
            if kind == "rate"
            else "This line's price carries {share:.0%} of the risk."
        )
        return Answer("Largest risk", source, words.format(share=share))

    @cached_property
    def table(self) -> pd.DataFrame:
        """The result's, as these readers may see it."""
        table = self.result.table
        if not self.context.indexed:
            return table
        scaled = {name: table[name] * self.factor for name in COSTS}
        return table.assign(**scaled, tonnes=math.nan).drop(columns=["price", "rate"])

    @cached_property
    def cumulative(self) -> pd.DataFrame:
        return self.result.cumulative.set_index("month") * self.factor

    @cached_property
    def choices(self) -> pd.DataFrame:
        choices = self.result.choices
        if not self.context.indexed:
            return choices
        # An alternative is often named after its price.
        names = [f"alternative {at + 1}" for at in choices.groupby("line").cumcount()]
        scaled = {name: choices[name] * self.factor for name in _SAVINGS}
        return choices.assign(**scaled, alternative=names, break_even=math.nan)

    @property
    def advice(self) -> list[str]:
        return [
            _VERDICTS[row["verdict"]].format(
                line=row["line"],
                name=name,
                amount=self.amount(abs(row["saving"])),
                regret=chance(row["regret"]),
            )
            for name, row in zip(
                self.choices["alternative"], self.result.choices.to_dict("records"), strict=True
            )
        ]

    def by_line(self) -> pd.DataFrame:
        rows = self.table[self.table["period"] == WHOLE].set_index("line")
        shown = self._costs(rows)
        if not self.context.indexed:
            even = self.result.break_even
            shown["Break-even price"] = [self._price(even.get(name), name) for name in rows.index]
        return shown.rename(index={TOTAL: "Total"}).rename_axis("Line")

    def by_month(self) -> pd.DataFrame:
        rows = self.table[(self.table["line"] == TOTAL) & (self.table["period"] != WHOLE)]
        shown = self._costs(rows.set_axis([*map(month_name, self.result.months)]))
        shown["Cost so far"] = [*map(self.figure, self.cumulative["cost"])]
        return shown.rename_axis("Month")

    def risk_shares(self) -> pd.DataFrame:
        risks = self.result.risks
        shown = {
            "Kind": [*risks["kind"].map({"line": "Price", "rate": "Exchange rate"})],
            "Share of the risk": [percent(100 * share, 0) for share in risks["share"]],
        }
        return pd.DataFrame(shown, index=pd.Index(risks["source"], name="Source"))

    def compared(self) -> pd.DataFrame:
        rows = self.choices
        shown = {
            "Expected saving": [self.figure(cost, signed=True) for cost in rows["saving"]],
            "Chance of regret": [*map(chance, rows["regret"])],
            "Bad case (1 in 10)": [self.figure(cost, signed=True) for cost in rows["bad_case"]],
            "Break-even price": [*map(self._price, rows["break_even"], rows["line"])],
            "Budget then enough": [*map(self.figure, rows["enough"])],
        }
        names = pd.Index(rows["line"] + ", " + rows["alternative"], name="Alternative")
        table = pd.DataFrame(shown, index=names)
        return table.drop(columns="Break-even price") if self.context.indexed else table

    def assumptions(self) -> pd.DataFrame:
        result, hidden = self.result, self.context.indexed
        rows = {name: line_in_words(result, name, hidden=hidden) for name in result.settings.lines}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Line")

    def further_assumptions(self) -> Iterator[str]:
        lines, hidden = self.result.settings.lines, self.context.indexed
        given = self.result.choices[["line", "alternative"]].to_numpy()
        for (line, name), shown in zip(given, self.choices["alternative"], strict=True):
            terms = contract_in_words(lines[line].alternatives[name], hidden=hidden)
            yield f"{line}, {shown}: {terms}"
        for name, market in self.result.markets.items():
            yield f"{name} is known to {month_name(market.origin)}. {market.skill}".strip()
        yield METHOD
        yield from self.context.cautions

    def _costs(self, rows: pd.DataFrame) -> pd.DataFrame:
        def between(low: float, high: float, status: str) -> str:
            return f"{self.figure(low)} to {self.figure(high)}" if status == "forecast" else status

        shown = {
            "Tonnes": [number(tonnes, 0) for tonnes in rows["tonnes"]],
            "Cost": [*map(self.figure, rows["cost"])],
            "Likely range (80%)": [*map(between, rows["lo80"], rows["hi80"], rows["status"])],
        }
        table = pd.DataFrame(shown, index=rows.index)
        return table.drop(columns="Tonnes") if self.context.indexed else table

    def _price(self, price: float | None, line: str) -> str:
        if price is None or math.isnan(price):
            return DASH
        currency = self.result.settings.lines[line].currency
        return priced(number(price, decimals_for(price)), currency)
