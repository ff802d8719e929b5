"""FRED: the current values without a key, and with one every vintage that ALFRED holds."""

import csv
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from steelcast_flows.sources.http import Account, Refused, Service
from steelcast_flows.sources.periods import by_day, numbers
from steelcast_flows.sources.results import Download, Outcome
from steelcast_flows.sources.source import Context, Outage
from steelcast_schemas.notices import Notice
from steelcast_schemas.series import ServiceSeries

FRED = Account("FRED", "FRED_API_KEY", "https://fredaccount.stlouisfed.org/apikeys")

_ALWAYS = {"realtime_start": "1776-07-04", "realtime_end": "9999-12-31"}
_MOST_VINTAGES = 2000
_MONTHS_IN = {"M": 1, "Q": 3, "SA": 6, "A": 12}


def read(wanted: Sequence[ServiceSeries], context: Context) -> list[Outcome]:
    fred = _Fred(Service(FRED, context.services), context)
    return fred.service.read_each(fred.keyed if FRED.key else fred.keyless, wanted, at_once=4)


@dataclass(frozen=True)
class _Fred:
    service: Service
    context: Context

    def keyless(self, series: ServiceSeries) -> Download:
        body = self.service.ask(
            self.context.services.fred_url, "/graph/fredgraph.csv", params={"id": series.id}
        )
        header, *rows = filter(None, csv.reader(body.decode("utf-8-sig").splitlines()))
        if header[0] not in ("observation_date", "DATE") or header[1:] != [series.id.upper()]:
            raise ValueError(f"the header is {header}")
        return self._current([day for day, _ in rows], [value for _, value in rows])

    def keyed(self, series: ServiceSeries) -> Download:
        about = self._get("", series)["seriess"][0]
        span = _MONTHS_IN.get(about["frequency_short"])
        download = None
        if span and not self.context.checking:
            download = self._vintages(series, span)
        if download is None:
            rows = self._pages("/observations", "observations", series)
            download = self._current([row["date"] for row in rows], [row["value"] for row in rows])
            if not self.context.checking:
                words = "No vintages of {id} are used, so its release dates are assumed."
                note = Notice("no_vintages", words, "routine", id=series.id)
                download = replace(download, notices=(note,))
        return replace(download, title=str(about["title"]), unit=str(about["units"]))

    def _current(self, dates: list[str], texts: list[str]) -> Download:
        days, values = _days(dates), numbers(texts)
        if days.has_duplicates:
            raise ValueError("a date appears twice")
        if not days.is_month_start.all():
            return by_day(days, values, self.context.today)
        # FRED dates a period by its first day and lists missing ones, so spacing gives its length.
        months = days.to_period("M")
        span = int(np.gcd.reduce(np.diff(months.astype("int64")))) or 1
        return Download(pd.Series(values, months + (span - 1), dtype=float))

    def _vintages(self, series: ServiceSeries, span: int) -> Download | None:
        try:
            vintages = self._pages("/vintagedates", "vintage_dates", series, **_ALWAYS)
            starts = vintages[::_MOST_VINTAGES]
            ends = [_shifted(start, -1) for start in starts[1:]] + [_ALWAYS["realtime_end"]]
            rows = [
                row
                for start, end in zip(starts, ends, strict=False)
                for row in self._pages(
                    "/observations", "observations", series, realtime_start=start, realtime_end=end
                )
            ]
        except Refused as refusal:
            if b"does not exist in ALFRED" in refusal.body:
                return None
            raise
        return _changes(rows, span) if rows else None

    def _pages(self, path: str, field: str, series: ServiceSeries, **query: str) -> list[Any]:
        items: list[Any] = []
        count = None
        while count is None or len(items) < count:
            page = self._get(path, series, offset=str(len(items)), **query)
            count = page["count"] if count is None else count
            if (page["count"], page["offset"]) != (count, len(items)) or (
                count and not page[field]
            ):
                raise Outage(f"FRED sent only {len(items)} of {count} rows. Try again later.")
            items += page[field]
        return items

    def _get(self, path: str, series: ServiceSeries, **query: str) -> Any:
        query |= {"series_id": series.id, "api_key": FRED.key, "file_type": "json"}
        url = self.context.services.fred_api_url
        return json.loads(self.service.ask(url, f"/fred/series{path}", params=query))


def _changes(intervals: list[dict[str, str]], span: int) -> Download:
    """One row for each change. An interval that ends without a successor is a withdrawal."""
    events: dict[tuple[str, str], str] = {
        (row["date"], _shifted(row["realtime_end"], 1)): "."
        for row in intervals
        if row["realtime_end"] != _ALWAYS["realtime_end"]
    }
    events |= {(row["date"], row["realtime_start"]): row["value"] for row in intervals}
    # A value that crosses the edge of a window comes twice, and the edge is no release date.
    standing: dict[str, str] = {}
    changes = []
    for (period, day), value in sorted(events.items()):
        if standing.get(period, ".") != value:
            standing[period] = value
            changes.append((period, day, value))
    periods, days, values = zip(*changes, strict=True)
    months = _days(periods).to_period("M") + (span - 1)
    return Download(pd.Series(numbers(values), months), released=_days(days))


def _days(dates: Sequence[str]) -> pd.DatetimeIndex:
    return pd.DatetimeIndex([date.fromisoformat(day) for day in dates])


def _shifted(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days)).isoformat()
