"""Approving a plan, and following it: what was spent, and what the whole will now cost."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import pandas as pd

from steelcast.decisions.periods import months_of
from steelcast.decisions.plan.result import PlanResult
from steelcast.decisions.plan.variance import monthly_costs, variances
from steelcast_flows.report.plan_tracking import Tracking
from steelcast_flows.store.approvals import Approval
from steelcast_flows.workspace.folder import Folder
from steelcast_flows.workspace.plan import plan_of, settings_with
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.plan import PlanSettings


@dataclass(frozen=True, eq=False)
class Standing:
    """A plan as it now stands, with the approved one that is being followed, if any."""

    result: PlanResult
    approval: Approval | None = None
    estimate: PlanResult | None = None
    """The approved period, at its approved budget. It is `result` unless another was asked for."""

    @cached_property
    def tracking(self) -> Tracking | None:
        if self.approval is None or self.estimate is None:
            return None
        approved, estimate = pd.DataFrame(self.approval.costs), self.estimate
        parts = variances(approved, monthly_costs(estimate), estimate.origin)
        return Tracking(self.approval.approved_on, parts, estimate)


def approve(folder: Folder, settings: PlanSettings) -> Standing:
    """Store the plan as it is now costed. Without a budget, it gets one that is enough."""
    with folder.lock():
        result = plan_of(folder, settings)
        budget = result.settings.budget or float(f"{result.enough:.6g}")
        if not budget:
            raise SteelcastError("The plan costs nothing. Give its lines some `tonnes`.")
        pinned = result.settings.model_copy(update={"budget": budget}).model_dump(mode="json")
        # JSON has no NaN, and PostgreSQL refuses one.
        rows = json.loads(monthly_costs(result).to_json(orient="records", double_precision=15))
        approval = Approval(folder.today(), settings.period, pinned, rows)
        folder.create_store().approvals.append(approval)
    estimate = replace(result, settings=PlanSettings.parse(pinned))
    return Standing(estimate, approval, estimate)


def standing_of(
    folder: Folder,
    asked: PlanSettings | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Standing:
    """Once a plan is approved, its months and its budget hold until those months are over."""
    asked = asked or settings_with(folder, {})
    own = folder.settings.plan or asked
    if (approval := _followed(folder)) is None:
        return Standing(plan_of(folder, asked, progress=progress))
    approved = PlanSettings.parse(approval.settings)
    if own.period != approval.period or _is_over(folder, approval):
        # The settings now describe other months.
        return Standing(
            plan_of(folder, asked, progress=progress), approval, plan_of(folder, approved)
        )
    if (asked.period, asked.budget, asked.currency) == (own.period, own.budget, own.currency):
        estimate = plan_of(folder, _continued(asked, approved), progress=progress)
        return Standing(estimate, approval, estimate)
    estimate = plan_of(folder, _continued(own, approved))
    return Standing(plan_of(folder, asked, progress=progress), approval, estimate)


def _continued(today: PlanSettings, approved: PlanSettings) -> PlanSettings:
    """Today's lines, with the contracts signed since, over the approved months."""
    if (currency := today.currency or approved.currency).upper() != approved.currency:
        raise SteelcastError(
            f"The plan was approved in {approved.currency} and is now in {currency}. Change "
            "`currency` back, or approve it again with `steelcast plan --approve`."
        )
    lines = {
        # Without a month, a price would move on to each newest one.
        name: line.model_copy(update={"price_month": before.price_month})
        if (before := approved.lines.get(name))
        and line.price == before.price
        and not line.price_month
        else line
        for name, line in today.lines.items()
    }
    pinned = {"period": approved.period, "budget": approved.budget, "lines": lines}
    return today.model_copy(update=pinned)


def _followed(folder: Folder) -> Approval | None:
    """Of each period's last approval, the one that ends first and is not over; else the newest."""
    latest = {one.settings["period"]: one for one in folder.store.approvals.all()}
    running = [one for one in latest.values() if not _is_over(folder, one)]
    if not running:
        return max(latest.values(), key=_last_month, default=None)
    # One that was approved later for some of the same months takes the earlier one's place.
    first = min(running, key=_last_month)
    rivals = [one for one in running if _months(one)[0] <= _last_month(first)]
    return max(rivals, key=lambda one: one.id or 0)


def _months(approval: Approval) -> pd.PeriodIndex:
    return months_of(approval.settings["period"], pd.Period(approval.approved_on, "M"))


def _last_month(approval: Approval) -> pd.Period:
    return _months(approval)[-1]


def _is_over(folder: Folder, approval: Approval) -> bool:
    """From the second month after its last, so that the final figures are seen."""
    ingestion = folder.store.archive.last_ingestion()
    today = ingestion.as_of if ingestion else date.min
    return bool(pd.Period(today, "M") > _last_month(approval) + 1)
