"""The heavy work for one forecast. It uses no file or database, so any worker can do it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from steelcast.decisions.plan.market import Market, remember
from steelcast.engine.backtesting import Progress
from steelcast.monitoring.forecasts import FORECAST_KINDS, forecast_findings
from steelcast.outlook import Outlook, make_outlook
from steelcast.version import code_version
from steelcast_flows.alerts.messages import summary
from steelcast_flows.pipeline.moves import Baseline, what_moved
from steelcast_flows.report.context import ReportContext
from steelcast_flows.store.cache import WatchedCache
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_flows.store.ledger import Moves
from steelcast_flows.tracking.scores import headline_scores
from steelcast_schemas.alerts import Episode, Finding
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.tables import FORECASTS, validate

# The job looks for drift itself, and a forecast's being issued settles the other two.
_SETTLED_BY_THE_JOB = (*FORECAST_KINDS, "overdue", "failed_run")


# Neither class is a dataclass, which Prefect would search through before every task.
class Job:
    """Without a `context`, no report is drawn. With `watched`, it looks for drift.

    With a `baseline`, it is a new update, and finds what moved it.
    """

    def __init__(
        self,
        name: str,
        inputs: ArchiveInputs,
        settings: ModelSettings,
        cache: Mapping[str, bytes],
        context: ReportContext | None,
        alerts: Sequence[Episode] | None,
        watched: bool,
        baseline: Baseline | None = None,
    ) -> None:
        self.name = name
        self.inputs = inputs
        self.settings = settings
        self.cache = cache
        self.context = context
        self.alerts = alerts
        self.watched = watched
        self.baseline = baseline


class Result:
    def __init__(self, job: Job, outlook: Outlook, cache: Mapping[str, bytes]) -> None:
        self.outlook = outlook
        self.cache = cache
        self.code_version = code_version()
        self.scores = headline_scores(outlook)
        self.findings = forecast_findings(outlook) if job.watched else []
        self.alerts = _once_recorded(job, self.findings) if job.watched else job.alerts
        """Those that the pages show."""
        self.pages: dict[str, bytes] = {}
        self.moves: Moves = {}


def compute(job: Job, progress: Progress | None = None) -> Result:
    """Refit, recombine, evaluate and draw."""
    cache = WatchedCache(job.cache)
    outlook = make_outlook(job.inputs.history(), job.settings, cache, progress)
    if not outlook.history.knowledge:
        remember(Market.of(outlook), outlook.history, cache)
    validate(outlook.forecast, FORECASTS)
    result = Result(job, outlook, cache.used)
    if job.baseline:
        result.moves = what_moved(job.baseline, job.inputs, outlook.forecast, job.settings, cache)
    if job.context is not None:
        from steelcast_flows.report.page import render_report
        from steelcast_flows.report.workbook import render_workbook

        lines = None if result.alerts is None else list(map(summary, result.alerts))
        context = replace(job.context, alerts=lines)
        if context.update and job.baseline:
            context = replace(context, update=replace(context.update, moves=result.moves))
        result.pages["report.html"] = render_report(outlook, context).encode()
        if context.update is None:
            result.pages["forecast.xlsx"] = render_workbook(outlook, context)
    return result


def _once_recorded(job: Job, findings: Sequence[Finding]) -> Sequence[Episode]:
    """The alerts that will be open if the run ends well, so that the page is drawn only once."""
    before = job.alerts or ()
    since = {episode.key: episode.opened for episode in before}
    found = [
        Episode(**finding.model_dump(), opened=since.get(finding.key, job.inputs.as_of))
        for finding in findings
    ]
    return [*found, *(episode for episode in before if episode.kind not in _SETTLED_BY_THE_JOB)]
