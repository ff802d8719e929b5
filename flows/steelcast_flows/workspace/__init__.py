"""A workspace: its folder, its lock and backups, and what its ledger says afterwards."""

from typing import TYPE_CHECKING

from steelcast_flows.workspace.folder import Folder

if TYPE_CHECKING:
    from steelcast.decisions.plan.result import PlanResult
    from steelcast.engine.backtesting import Progress
    from steelcast.outlook import Outlook
    from steelcast.request import Request
    from steelcast.subject import Subject
    from steelcast_flows.workspace.approval import Standing

__all__ = ["Workspace"]


class Workspace(Folder):
    """A folder of records, and the forecasts that can be made from them.

    The models are imported late, so that commands which only read the records start quickly.
    """

    def subject(self, request: "Request") -> "Subject":
        from steelcast_flows.workspace.subject import subject_of

        return subject_of(self, request)

    def outlook(
        self, target: str, horizon: int | None = None, progress: "Progress | None" = None
    ) -> "Outlook":
        """The forecast from the archive and the settings as they are. Nothing is issued."""
        from steelcast.request import Request

        return self.subject(Request(target)).outlook(horizon, progress)

    def plan(self, **changes: object) -> "PlanResult":
        """The cost of the `[plan]`, perhaps with other keys, such as `period="next-year"`."""
        return self.plan_standing(**changes).result

    def plan_standing(self, **changes: object) -> "Standing":
        """That `result`, with the `tracking` of budget against actual once a plan is approved."""
        from steelcast_flows.workspace.approval import standing_of
        from steelcast_flows.workspace.plan import settings_with

        return standing_of(self, settings_with(self, changes))

    def approve_plan(self, **changes: object) -> "PlanResult":
        """Store the plan as the budget that runs are measured by, as `plan --approve` does."""
        from steelcast_flows.workspace.approval import approve
        from steelcast_flows.workspace.plan import settings_with

        return approve(self, settings_with(self, changes)).result
