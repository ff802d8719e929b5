"""Fetch every configured series: all sources at once, and each distinct series once."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from importlib import import_module
from multiprocessing.pool import ThreadPool
from pathlib import Path

from steelcast_flows.sources.file import read_stand_ins
from steelcast_flows.sources.results import Download, Failure, Outcome
from steelcast_flows.sources.source import Context
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.series import (
    SOURCES,
    PublishedSeries,
    Series,
    ServiceSeries,
    ServiceSettings,
    rates_of,
)


def fetch_all(
    series: Mapping[str, Series],
    services: ServiceSettings,
    *,
    folder: Path,
    from_files: Path | None = None,
    today: date | None = None,
    checking: bool = False,
) -> dict[str, Outcome]:
    """A download or a failure for each series that is not derived.

    Paths in `series` are relative to `folder`. With `from_files`, no service is contacted.
    """
    if from_files is not None and not from_files.is_dir():
        words = "There is no folder {folder}. Give {option} a folder of <series id>.csv files."
        raise SteelcastError(
            Notice("no_folder", words, folder=from_files.name, option=Option("from_files"))
        )
    context = Context(_with_environment(services), folder, today or date.today(), checking)
    published = {name: one for name, one in series.items() if isinstance(one, PublishedSeries)}
    logs = {name: rates for name in published if (rates := rates_of(name, series))}
    first = {name: one for name, one in published.items() if name not in logs}
    outcomes = _read_all(first, context, from_files)
    # A log that is converted by another series waits for it, and shares its failure.
    for name, rates in logs.items():
        if failed := [one for rate in rates if isinstance(one := outcomes[rate], Failure)]:
            outcomes[name] = failed[0]
    rates_by_month = {
        rate: found.values.groupby(level=0).last()
        for rate in set().union(*logs.values())
        if isinstance(found := outcomes[rate], Download)
    }
    rest = {name: published[name] for name in logs if name not in outcomes}
    outcomes |= _read_all(rest, replace(context, rates=rates_by_month), from_files)
    return {name: _completed(one, outcomes[name]) for name, one in published.items()}


def _read_all(
    series: Mapping[str, PublishedSeries], context: Context, from_files: Path | None
) -> dict[str, Outcome]:
    by_source: defaultdict[str, dict[str, PublishedSeries]] = defaultdict(dict)
    for name, one in series.items():
        by_source[one.source][name] = one
    # Unlike an executor's, these threads do not make Ctrl-C wait for a silent service.
    with ThreadPool(len(SOURCES)) as pool:
        parts = pool.map(lambda group: _read(group, context, from_files), by_source.values())
    return {name: outcome for part in parts for name, outcome in part.items()}


def _with_environment(services: ServiceSettings) -> ServiceSettings:
    for field in ServiceSettings.model_fields:
        variable = f"STEELCAST_{field.upper()}"
        if field.endswith("_url") and (url := os.environ.get(variable)):
            try:
                services = ServiceSettings.parse(services.model_dump() | {field: url})
            except SteelcastError:
                words = "{subject} is not a plain address. Write it as https://host/path."
                raise SteelcastError(Notice("bad_address", words, subject=variable)) from None
    return services


def _read(
    group: Mapping[str, PublishedSeries], context: Context, from_files: Path | None
) -> dict[str, Outcome]:
    requests = {name: one.request() for name, one in group.items()}
    online = {name: one for name, one in group.items() if isinstance(one, ServiceSeries)}
    if from_files and online:
        return read_stand_ins(online, from_files, context)
    distinct = {requests[name]: one for name, one in group.items()}
    wanted = list(distinct.values())
    source = import_module(f"steelcast_flows.sources.{wanted[0].source}")
    outcomes = dict(zip(distinct, source.read(wanted, context), strict=True))
    return {name: outcomes[request] for name, request in requests.items()}


def _completed(series: PublishedSeries, outcome: Outcome) -> Outcome:
    """With the settings' title and unit where the source gave none. An empty download fails."""
    if isinstance(outcome, Failure):
        return outcome
    if outcome.values.notna().any():
        return replace(
            outcome, title=outcome.title or series.title, unit=outcome.unit or series.unit
        )
    words = "{source} has no values. Check the series' settings."
    reason = Notice("no_values", words, "serious", source=series.describe())
    return Failure(reason, outage=isinstance(series, ServiceSeries))
