"""One of a workspace's targets as a subject: its archive as the last run left it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import pandas as pd

from steelcast.data.history import History
from steelcast.data.plausibility import find_slips
from steelcast.data.vintages import as_known
from steelcast.fitted import EVIDENCE_MONTHS
from steelcast.reading.monthly import MonthlyFile
from steelcast.request import Request
from steelcast.subject import Subject
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_flows.workspace.context import report_context
from steelcast_flows.workspace.folder import Folder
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

    @cache
    def inputs_with(*drivers: str) -> ArchiveInputs:
        others = [series for series in settings.series if series != block.series]
        chosen = tuple(dict.fromkeys(resolve(driver, others, "driver") for driver in drivers))
        if chosen == block.drivers:
            return folder.inputs(target)
        targets = {target: block.model_copy(update={"drivers": chosen})}
        return Folder(folder.root, settings.model_copy(update={"targets": targets})).inputs(target)

    def history_with(drivers: Sequence[str]) -> History:
        history = inputs_with(*drivers).history()
        return replace(history, notices=(*history.notices, *find_slips(target, history.prices())))

    def table_with(drivers: Sequence[str]) -> MonthlyFile:
        inputs = inputs_with(*drivers)
        table = as_known(inputs.observations, inputs.as_of)
        if target not in table:
            raise SteelcastError(f"No value of '{target}' is stored. Do `steelcast run` first.")
        # A driver that was asked for by name is not dropped for want of values.
        names = [name for name in inputs.drivers if name in table or request.drivers]
        return MonthlyFile(table.reindex(columns=[target, *names]), (_AS_REVISED,))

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
    )


def _last_issued(folder: Folder, target: str) -> pd.DataFrame | None:
    ledger = folder.store.ledger
    if not (entries := ledger.standing(target)):
        return None
    table = ledger.forecast(entries[-1])
    table.attrs["notices"] = tuple(entries[-1].notices)
    return table
