"""The heavy work for one forecast. It uses no file or database, so any worker can do it."""

from collections.abc import Mapping
from dataclasses import replace

from steelcast.engine.backtesting import Progress
from steelcast.evaluation.skill import skill
from steelcast.monitoring.forecasts import forecast_findings
from steelcast.outlook import Outlook, make_outlook
from steelcast.version import code_version
from steelcast_flows.alerts.messages import summary
from steelcast_flows.report.context import ReportContext
from steelcast_flows.store.cache import WatchedCache
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.tables import FORECASTS, validate


# Neither class is a dataclass, which Prefect would search through before every task.
class Job:
    """Without a `context`, no report is drawn."""

    def __init__(
        self,
        name: str,
        inputs: ArchiveInputs,
        settings: ModelSettings,
        cache: Mapping[str, bytes],
        context: ReportContext | None,
    ) -> None:
        self.name = name
        self.inputs = inputs
        self.settings = settings
        self.cache = cache
        self.context = context


class Result:
    def __init__(self, outlook: Outlook, cache: Mapping[str, bytes]) -> None:
        self.outlook = outlook
        self.cache = cache
        self.code_version = code_version()
        self.skill = skill(outlook.backtest.table).sentence
        self.findings = forecast_findings(outlook)
        self.files: dict[str, bytes] = {}


def compute(job: Job, progress: Progress | None = None) -> Result:
    """Refit, recombine, evaluate and draw."""
    cache = WatchedCache(job.cache)
    outlook = make_outlook(job.inputs.history(), job.settings, cache, progress)
    validate(outlook.forecast, FORECASTS)
    result = Result(outlook, cache.used)
    if job.context is not None:
        from steelcast_flows.report.page import render_report
        from steelcast_flows.report.workbook import render_workbook

        alerts = [*map(summary, result.findings), *(job.context.alerts or ())]
        context = replace(job.context, alerts=alerts)
        result.files["report.html"] = render_report(outlook, context).encode()
        result.files["forecast.xlsx"] = render_workbook(outlook, context)
    return result
