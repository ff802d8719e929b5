"""One of a workspace's targets as a subject: its archive as the last run left it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import pandas as pd

from steelcast.data.exchange import NO_RATE_FOR_PATH
from steelcast.data.history import History
from steelcast.data.plausibility import find_slips
from steelcast.data.vintages import as_known
from steelcast.fitted import EVIDENCE_MONTHS
from steelcast.reading.monthly import MonthlyFile
from steelcast.request import Request
from steelcast.subject import Subject
from steelcast_flows.store.days import NO_DAYS, new_curve
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_flows.workspace.context import report_context
from steelcast_flows.workspace.folder import Folder
from steelcast_flows.workspace.knowledge import knowledge_of
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve
from steelcast_schemas.notices import Notice
from steelcast_schemas.reading import ReadOptions

_AS_REVISED = Notice(
    "as_last_revised",
    "The stored series are used as last revised. Publication delays need --delay.",
)


def subject_of(folder: Folder, request: Request) -> Subject:
    if request.delays or request.reading != ReadOptions():
        raise SteelcastError(
            "A workspace has its own sources and publication dates. "
            "Give a FILE, or leave out the options that describe one."
        )
    target, settings = folder.target(request.target), folder.settings
    block = settings.targets[target]
    knowledge, unread = knowledge_of(folder, target)
    others = [series for series in settings.series if series != block.series]
    rate, path = block.exchange_rate, block.rate_path
    if (
        request.exchange_rate
        and (asked := resolve(request.exchange_rate, others, "series")) != rate
    ):
        rate, path = asked, {}
    if request.rate_path and not rate:
        raise SteelcastError(NO_RATE_FOR_PATH)
    path = {str(month): value for month, value in request.rate_path.items()} or path

    @cache
    def inputs_with(*drivers: str) -> ArchiveInputs:
        named = dict.fromkeys(resolve(driver, others, "driver") for driver in drivers)
        chosen = tuple(name for name in named if name != rate)
        changes = {"drivers": chosen, "exchange_rate": rate, "rate_path": path}
        if (changed := block.model_copy(update=changes)) == block:
            return folder.inputs(target)
        targets = {target: changed}
        return Folder(folder.root, settings.model_copy(update={"targets": targets})).inputs(target)

    def history_with(drivers: Sequence[str]) -> History:
        inputs = inputs_with(*drivers)
        if request.curve:
            inputs = replace(inputs, curve=new_curve(NO_DAYS, request.curve, inputs.as_of))
        history = inputs.history(request.day)
        if request.curve:
            history = replace(history, notices=(*history.notices, *request.curve.notices))
        return replace(
            history, notices=(*history.notices, *unread, *find_slips(target, history.prices()))
        )

    def table_with(drivers: Sequence[str]) -> MonthlyFile:
        inputs = inputs_with(*drivers)
        table = as_known(inputs.observations, inputs.as_of)
        if target not in table:
            raise SteelcastError(f"No value of '{target}' is stored. Do `steelcast run` first.")
        # A driver that was asked for by name is not dropped for want of values.
        names = [name for name in inputs.drivers if name in table or request.drivers]
        table = table.reindex(columns=[target, *names])
        if rate not in table:
            return MonthlyFile(table, (_AS_REVISED,))
        table[target] /= table.pop(rate)
        words = "{subject} is taken in dollars: it is divided by {rate}."
        divided = Notice("in_dollars", words, subject=target, rate=rate)
        return MonthlyFile(table, (_AS_REVISED, divided))

    drivers = block.drivers if request.drivers is None else request.drivers
    return Subject(
        drivers,
        request.settings(settings.model),
        history_with,
        table_with,
        labels=report_context(folder, inputs_with(*drivers)),
        cache=folder.cache(target),
        issued=_last_issued(folder, target),
        trial_months=EVIDENCE_MONTHS,
        knowledge=knowledge,
    )


def _last_issued(folder: Folder, target: str) -> pd.DataFrame | None:
    ledger = folder.store.ledger
    if not (entries := ledger.standing(target)):
        return None
    view = ledger.newest_view(entries[-1])
    table = ledger.forecast(view)
    table.attrs["notices"] = tuple(view.notices)
    return table
