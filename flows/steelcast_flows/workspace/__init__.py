"""A workspace: its folder, its lock and backups, and what its ledger says afterwards."""

from typing import TYPE_CHECKING

from steelcast_flows.workspace.folder import Folder
from steelcast_schemas.model import ModelSettings

if TYPE_CHECKING:
    from steelcast.engine.backtesting import Progress
    from steelcast.outlook import Outlook
    from steelcast_flows.report.context import ReportContext

__all__ = ["Workspace"]


class Workspace(Folder):
    """A folder of records, and the forecasts that can be made from them."""

    def outlook(
        self, target: str, horizon: int | None = None, progress: "Progress | None" = None
    ) -> "Outlook":
        """The forecast from the archive and the settings as they are. Nothing is issued."""
        from steelcast.outlook import make_outlook

        model = self.settings.model
        if horizon is not None:
            model = ModelSettings.parse({**model.model_dump(), "horizon": horizon})
        return make_outlook(self.history(target), model, self.cache(target), progress)

    def report_context(self, target: str) -> "ReportContext":
        from steelcast_flows.workspace.context import report_context

        return report_context(self, self.inputs(target))
