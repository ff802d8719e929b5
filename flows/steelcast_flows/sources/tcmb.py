"""EVDS, the data service of Türkiye's central bank."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import pandas as pd

from steelcast_flows.sources.http import Account, Service
from steelcast_flows.sources.periods import by_day, by_period, numbers
from steelcast_flows.sources.results import Download, Outcome
from steelcast_flows.sources.source import Context, Outage
from steelcast_schemas.series import TcmbSeries

TCMB = Account("TCMB", "EVDS_API_KEY", "https://evds3.tcmb.gov.tr")

# EVDS silently drops all but the newest 1,000 rows of an answer.
_YEARS_OF_DAYS = 2
_YEARS_OF_MONTHS = 80
_DAY = re.compile(r"\d\d-\d\d-\d{4}")


def read(wanted: Sequence[TcmbSeries], context: Context) -> list[Outcome]:
    service = Service(TCMB, context.services, legacy_tls=context.services.tcmb_legacy_tls)
    return service.read_each(_Evds(service, context).series, wanted, at_once=2)


@dataclass(frozen=True)
class _Evds:
    service: Service
    context: Context

    def series(self, series: TcmbSeries) -> Download:
        """Ask backwards from today, in short windows until the dates prove not to be days."""
        if not TCMB.key:
            raise Outage(f"TCMB needs a key. {TCMB.remedy}")
        items: list[Any] = []
        daily = True
        end = self.context.today
        while end.year >= series.since:
            years = _YEARS_OF_DAYS if daily else _YEARS_OF_MONTHS
            start = date(max(series.since, end.year - years + 1), 1, 1)
            items += self._window(series, start, end)
            daily = not items or bool(_DAY.fullmatch(items[0]["Tarih"]))
            end = date(start.year - 1, 12, 31)

        field = series.id.replace(".", "_")
        if any(field not in item for item in items):
            raise Outage(f"TCMB's answer does not hold {series.id}. Check the series' id.")
        labels = [item["Tarih"] for item in items]
        values = numbers(item[field] for item in items)
        if daily:
            days = pd.DatetimeIndex(pd.to_datetime(labels, format="%d-%m-%Y"))
            download = by_day(days, values, self.context.today)
        else:
            download = Download(by_period(labels, values))
        return replace(download, title=self._title(series) if self.context.checking else "")

    def _window(self, series: TcmbSeries, start: date, end: date) -> list[Any]:
        # One series a request, because EVDS coarsens a mixture of frequencies without saying so.
        answer = self._get(
            f"series={series.id}&startDate={start:%d-%m-%Y}&endDate={end:%d-%m-%Y}&type=json"
        )
        items = list(answer["items"])
        if len(items) < int(answer["totalCount"]):
            raise Outage(
                f"TCMB sent only {len(items)} of {answer['totalCount']} rows. Try again later."
            )
        return items

    def _title(self, series: TcmbSeries) -> str:
        """The catalogue's name for a series, which works without one."""
        with suppress(ValueError, LookupError, TypeError):
            listed = self._get(f"serieList/type=json&code={series.id}")
            return str({one["SERIE_CODE"]: one["SERIE_NAME"] for one in listed}[series.id])
        return ""

    def _get(self, query: str) -> Any:
        # The parameters are part of the path: with a `?` before them, EVDS answers 404.
        url = self.context.services.tcmb_url
        return json.loads(self.service.ask(url, f"/{query}", headers={"key": TCMB.key}))
