"""A file or a table, with FRED's long price indexes and cost drivers beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path

from steelcast.data.history import History
from steelcast.data.vintages import Vintages, standing
from steelcast.reading.monthly import MonthlyFile
from steelcast.request import Request
from steelcast.subject import Subject
from steelcast_flows.presets.render import public_series
from steelcast_flows.sources.fetch import fetch_all
from steelcast_flows.sources.results import Download, Failure
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import fold
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.series import ServiceSeries, ServiceSettings


class WithReferences:
    """A `PriceFile` or a table, for any of the verbs, with the public series as further drivers.

    They are downloaded from FRED, which needs no key, or read from a folder of `<series id>.csv`.
    """

    def __init__(self, prices: object, from_files: str | PathLike[str] | None = None) -> None:
        self.prices = prices
        self.from_files = None if from_files is None else Path(from_files)

    def subject(self, request: Request) -> Subject:
        own = Subject.of(self.prices, replace(request, label=""))
        taken = {fold(name) for name in own.history.series}
        series = {
            f"fred_{name}" if fold(name) in taken else name: ServiceSeries.parse(keys)
            for name, keys in public_series().items()
        }
        downloads, notices = self._fetch(series)
        rows = {
            name: download.observations(name, series[name].delay_days, date.today())
            for name, download in downloads.items()
        }

        def history_with(drivers: Sequence[str]) -> History:
            history = own.history_with([name for name in drivers if name not in rows])
            added = {
                name: Vintages.from_observations(rows[name]) for name in drivers if name in rows
            }
            return replace(
                history,
                series={**history.series, **added},
                max_age={**history.max_age, **{name: series[name].max_age for name in added}},
                notices=(*history.notices, *notices),
            )

        def table_with(drivers: Sequence[str]) -> MonthlyFile:
            found = own.table_with([name for name in drivers if name not in rows])
            added = {name: standing(rows[name]) for name in drivers if name in rows}
            return replace(found, table=found.table.assign(**added))

        sources = {name: (series[name].title, series[name].describe()) for name in rows}
        return replace(
            own,
            drivers=[*own.drivers, *rows],
            history_with=history_with,
            table_with=table_with,
            labels=replace(own.labels, public=sources),
        )

    def _fetch(
        self, series: Mapping[str, ServiceSeries]
    ) -> tuple[dict[str, Download], list[Notice]]:
        """A file that the folder lacks costs one driver. Any other failure stops the forecast."""
        outcomes = fetch_all(series, ServiceSettings(), folder=Path(), from_files=self.from_files)
        downloads = {name: one for name, one in outcomes.items() if isinstance(one, Download)}
        absent = []
        for name, outcome in outcomes.items():
            if isinstance(outcome, Failure):
                why = Notice.of(outcome.reason)
                if why.kind != "no_file" or not downloads:
                    words = "The reference {subject} could not be had. {why}"
                    raise SteelcastError(Notice("no_reference", words, subject=name, why=why))
                absent.append(f"{series[name].id}.csv")
        words = "The folder of {option} lacks {files}, so those drivers were left out."
        notice = Notice("references_absent", words, files=absent, option=Option("from_files"))
        return downloads, [notice] if absent else []

    def __repr__(self) -> str:
        return f"WithReferences({self.prices!r})"
