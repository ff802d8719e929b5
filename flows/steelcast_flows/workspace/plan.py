"""A workspace's purchasing plan: its files, and the forecasts of its prices and rates."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from steelcast.data.history import History
from steelcast.data.plausibility import find_slips
from steelcast.decisions.plan.costing import Actuals, cost_plan
from steelcast.decisions.plan.market import Market, recall
from steelcast.decisions.plan.result import PlanResult
from steelcast.decisions.plan.terms import plan_months
from steelcast.outlook import make_outlook
from steelcast_flows.alerts.messages import summary
from steelcast_flows.files.reader import read_table
from steelcast_flows.report.context import ReportContext
from steelcast_flows.workspace.context import alerts_of
from steelcast_flows.workspace.folder import Folder
from steelcast_flows.workspace.knowledge import knowledge_of
from steelcast_flows.workspace.purchases import purchases
from steelcast_schemas.digest import Digest
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import fold, suggest
from steelcast_schemas.notices import Notice, by_severity
from steelcast_schemas.plan import LineSettings, PlanSettings
from steelcast_schemas.settings import TargetSettings

_NO_PLAN = Notice(
    "no_plan",
    "This workspace has no plan. Add a block such as [plan.lines.Coil] to steelcast.toml, with "
    "its `target` and its `tonnes` each month.",
)


def settings_with(
    folder: Folder, changes: Mapping[str, object], *, as_options: bool = False
) -> PlanSettings:
    """The workspace's `[plan]`, with some of its keys replaced."""
    if folder.settings.plan is None and "lines" not in changes:
        raise SteelcastError(_NO_PLAN)
    return PlanSettings.parse(
        {**dict(folder.settings.plan or {}), **changes}, as_options=as_options
    )


def plan_of(
    folder: Folder,
    settings: PlanSettings | None = None,
    actuals: Actuals | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> PlanResult:
    """The workspace's own plan, or another, from the archive as it is. Nothing is stored."""
    plan = settings or settings_with(folder, {})
    lines = {name: _with_files(folder, name, line) for name, line in plan.lines.items()}
    plan = plan.model_copy(update={"lines": lines})
    targets = {
        name: folder.history(folder.target(name))
        for name in dict.fromkeys(line.target for line in lines.values())
    }
    rates = {name: _rate_history(folder, name) for name in plan.rates if name not in targets}
    origins = {name: history.origins[-1] for name, history in (rates | targets).items()}
    months = plan_months(plan, origins)
    last, doubts = months[-1], list[Notice]()
    if actuals is None:
        actuals, doubts = purchases(folder, plan, months, max(map(origins.__getitem__, targets)))

    markets = {
        name: replace(
            Market.of_rate(history, folder.settings.model.seed),
            unit=folder.settings.series[name].unit,
        )
        for name, history in rates.items()
    }
    for done, (name, history) in enumerate(targets.items(), start=1):
        markets[name] = market = _market(folder, history, last)
        if market.rate and folder.settings.targets[name].rate_path:
            markets[market.rate.name] = market.rate
        if progress:
            progress(done, len(targets))
    result = cost_plan(plan, markets, actuals)
    return replace(result, notices=tuple(by_severity((*doubts, *result.notices))))


def plan_context(folder: Folder, result: PlanResult) -> ReportContext:
    targets = dict.fromkeys(line.target for line in result.settings.lines.values())
    alerts = (summary(alert) for target in targets for alert in alerts_of(folder, target))
    return ReportContext(result.label, indexed=result.hide_prices, alerts=[*dict.fromkeys(alerts)])


def files_of(folder: Folder, plan: PlanSettings) -> list[Path]:
    """Those that hold the plan's tonnes and rates."""
    named = (value for line in plan.lines.values() for value in _named(folder, line).values())
    return [folder.path_of(name) for name in named]


def _market(folder: Folder, history: History, last: pd.Period) -> Market:
    target, model = history.target, folder.settings.model
    cache = folder.cache(target)
    knowledge, unread = knowledge_of(folder, target)
    history = replace(history, knowledge=knowledge, notices=(*history.notices, *unread))
    market = None if knowledge or unread else recall(history, model, cache)
    if market is None or market.table["month"].max() < last:
        horizon = max(model.horizon, last.ordinal - history.origins[-1].ordinal)
        longer = model.model_copy(update={"horizon": horizon})
        market = make_outlook(history, longer, cache).market(last)
    issued = folder.store.ledger.standing(target)[-1:]
    doubts = [one for entry in issued if entry.origin == market.origin for one in entry.notices]
    notices = (*market.notices, *find_slips(target, history.prices()), *Digest.of(doubts).serious)
    block = folder.settings.targets[target]
    market = replace(market, notices=notices, unit=folder.unit(target), label=folder.label(target))
    return replace(market, is_index=block.index, hide_prices=block.hide_prices)


def _rate_history(folder: Folder, name: str) -> History:
    targets = {name: TargetSettings(series=name)}
    alone = Folder(folder.root, folder.settings.model_copy(update={"targets": targets}))
    inputs = alone.inputs(name)
    if inputs.visible().empty:
        words = "No value of the exchange rate '{subject}' is stored. Do `steelcast run` first."
        raise SteelcastError(Notice("plan_rate_not_stored", words, subject=name))
    return inputs.history()


def _named(folder: Folder, line: LineSettings) -> dict[str, str]:
    """The line's keys that name a file."""
    named = {"tonnes": line.tonnes, "exchange_rate": line.exchange_rate}
    if line.exchange_rate in [*folder.settings.series]:
        del named["exchange_rate"]
    return {key: value for key, value in named.items() if isinstance(value, str)}


def _with_files(folder: Folder, name: str, line: LineSettings) -> LineSettings:
    read = {key: _numbers(folder, name, key, file) for key, file in _named(folder, line).items()}
    return line.model_copy(update=read)


def _numbers(folder: Folder, line: str, key: str, name: str) -> dict[str, float]:
    """From the column called after the line, or after the key, or else the only one."""

    def refusal(kind: str, words: str, **values: Any) -> SteelcastError:
        return SteelcastError(Notice(kind, words, subject=line, key=key, **values))

    file = folder.path_of(name)
    if not file.is_file():
        words = "The line '{subject}' has '{name}' as its `{key}`, but there is no such file."
        if key == "exchange_rate":
            words = "The line '{subject}' has '{name}' as its `{key}`: no series or file. {hint}"
        hint = suggest(name, folder.settings.series)
        raise refusal("plan_no_file", words, name=file.name, hint=hint)
    found = read_table(file, today=date.max)
    if key == "tonnes" and any(Notice.of(said).kind == "averaged" for said in found.notices):
        words = "{file} has several rows a month. Add up the tonnes to one row for each month."
        raise refusal("plan_rows", words, file=file.name)
    headings = [one for wanted in (line, key) for one in found.table if fold(one) == fold(wanted)]
    if not headings and found.table.shape[1] > 1:
        words = "{file} has several columns. Call the one to use '{subject}' or '{key}'."
        raise refusal("plan_columns", words, file=file.name)
    values = found.table[(headings or [*found.table])[0]].dropna()
    if (values < 0).any():
        raise refusal("plan_negative", "{file} has a number below 0. Correct it.", file=file.name)
    return {str(month): float(value) for month, value in values.items()}
