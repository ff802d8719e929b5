"""Budget against actual, in the words and tables that the page, workbook and terminal share."""

from dataclasses import dataclass, replace
from datetime import date

import pandas as pd

from steelcast.decisions.plan.result import PlanResult
from steelcast_flows.report.context import PLAIN, ReportContext
from steelcast_flows.report.plan_view import PlanView
from steelcast_flows.report.wording import chance, day_name, month_name, month_span, number
from steelcast_schemas.plan import TOTAL

_COSTS = {"planned": "Approved", "spent": "Spent"}
_VARIANCES = {
    "variance": "Variance",
    "price": "Price",
    "volume": "Volume",
    "exchange_rate": "Exchange rate",
}
_TONNES = {"planned_tonnes": "Tonnes approved", "tonnes": "Tonnes bought"}


@dataclass(frozen=True, eq=False)
class Tracking:
    approved_on: date
    variances: pd.DataFrame
    """By line, and for the line `total`."""
    estimate: PlanResult
    context: ReportContext = PLAIN

    def for_readers(self, context: ReportContext) -> "Tracking":
        return replace(self, context=context)

    @property
    def has_begun(self) -> bool:
        return bool(self.estimate.origin >= self.estimate.months[0])

    @property
    def total(self) -> "pd.Series[float]":
        return self.variances.T[TOTAL]

    @property
    def sentences(self) -> list[str]:
        view, estimate, total = self._view, self.estimate, self.total
        words = "The plan for {months} was approved on {day}, with a budget of {budget}."
        approved = words.format(
            months=month_span(estimate.months.to_series()),
            day=day_name(self.approved_on),
            budget=view.amount(estimate.settings.budget or 0),
        )
        words = (
            "Up to {month}, {spent} was spent: {gap} more than approved for those months."
            if total["variance"] > 0
            else "Up to {month}, {spent} was spent: {gap} less than approved for those months."
        )
        spent = words.format(
            month=month_name(min(estimate.origin, estimate.months[-1])),
            spent=view.amount(total["spent"]),
            gap=view.amount(abs(total["variance"])),
        )
        words = (
            "The whole plan costs {cost}."
            if estimate.certain
            else "The whole plan should now cost {cost}, likely {low} to {high}. The chance of "
            "exceeding the budget is {chance}."
        )
        whole = words.format(
            cost=view.amount(estimate.total["cost"]),
            low=view.amount(estimate.total["lo80"], bare=True),
            high=view.amount(estimate.total["hi80"], bare=True),
            chance=chance(estimate.probability or 0),
        )
        return [approved, spent if self.has_begun else "None of its months has passed yet.", whole]

    def table(self) -> pd.DataFrame:
        figures, view = self._figures, self._view
        shown = {
            heading: [
                number(value, 0)
                if name in _TONNES
                else view.figure(value, signed=name in _VARIANCES)
                for value in figures[heading]
            ]
            for name, heading in (_TONNES | _COSTS | _VARIANCES).items()
            if heading in figures
        }
        return pd.DataFrame(shown, index=figures.index)

    def sheets(self) -> dict[str, pd.DataFrame]:
        return {"Budget against actual": self._figures} if self.has_begun else {}

    @property
    def _view(self) -> PlanView:
        return PlanView(self.estimate, self.context)

    @property
    def _figures(self) -> pd.DataFrame:
        tonnes = self.variances[[] if self.context.indexed else list(_TONNES)]
        costs = self.variances[list(_COSTS | _VARIANCES)] * self._view.factor
        table = tonnes.join(costs).rename(columns=_TONNES | _COSTS | _VARIANCES)
        return table.rename(index={TOTAL: "Total"}).rename_axis("Line")
