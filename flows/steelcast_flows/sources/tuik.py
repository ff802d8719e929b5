"""The Turkish Statistical Institute: its SDMX service with a key, its data browser without."""

import csv
import io
import json
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote
from xml.etree import ElementTree

from steelcast_flows.sources.http import Account, Refused, Service
from steelcast_flows.sources.periods import by_period, numbers
from steelcast_flows.sources.results import Download, Outcome
from steelcast_flows.sources.source import Context, Outage
from steelcast_schemas.names import suggest
from steelcast_schemas.series import TuikSeries

TUIK = Account("TUIK", "TUIK_API_KEY", "https://veriportali.tuik.gov.tr")

_EDITION = "YAYIM_DONEMI"
_TOKEN_MARGIN = 30

Key = tuple[tuple[str, str], ...]
"""Each dimension and its code, in the dataflow's order."""
DataSet = dict[Key, list[tuple[str, str | None]]]
"""For each series, its periods and values."""


def read(wanted: Sequence[TuikSeries], context: Context) -> list[Outcome]:
    tuik = _Tuik(Service(TUIK, context.services), context)
    # TUIK answers parallel requests with a web page.
    return tuik.service.read_each(tuik.keyed if TUIK.key else tuik.keyless, wanted, at_once=1)


@dataclass
class _Tuik:
    service: Service
    context: Context
    token: str = ""
    token_expires: float = 0.0

    def keyless(self, series: TuikSeries) -> Download:
        filters = [
            {"id": dimension, "type": "CodeValues", "filterValues": [code]}
            for dimension, code in series.filter.items()
        ]
        path = f"/datasets/TR,{series.id},{series.version}/download/csv"
        body = self.service.ask(self.context.services.tuik_download_url, path, "POST", json=filters)
        data = _parse_csv(body)
        return _download(data[_select(data, series)])

    def keyed(self, series: TuikSeries) -> Download:
        """The service takes only a complete key, and that holds an edition which changes.

        So the key is looked up among the recent months of the whole dataflow.
        """
        try:
            recent = self._data(series, "all", startPeriod=f"{self.context.today.year - 1}-01")
        except Refused as refusal:
            if refusal.status != 404:
                raise
            recent = self._data(series, "all")
        key = _select(recent, series)
        return _download(self._data(series, ".".join(code for _, code in key))[key])

    def _data(self, series: TuikSeries, key: str, **query: str) -> DataSet:
        def ask() -> bytes:
            path = f"/data/TR,{series.id},{series.version}/{quote(key, safe='')}"
            headers = {"Authorization": f"Bearer {self.token}"}
            return self.service.ask(
                self.context.services.tuik_url, path, params=query, headers=headers
            )

        if time.monotonic() >= self.token_expires:
            self._renew_token()
        try:
            return _parse_xml(ask())
        except Refused as refusal:
            if refusal.status != 401:
                raise
        self._renew_token()
        return _parse_xml(ask())

    def _renew_token(self) -> None:
        form = {"grant_type": "password", "client_id": "nsi-ws-consumer", "api_key": TUIK.key}
        try:
            body = self.service.ask(self.context.services.tuik_token_url, "", "POST", data=form)
        except Refused as refusal:
            raise Outage(
                f"TUIK rejected the key (status {refusal.status}). {TUIK.remedy} "
                "Or unset it, to use the download that needs no key."
            ) from None
        answer = json.loads(body)
        self.token = str(answer["access_token"])
        self.service.secrets.add(self.token)
        self.token_expires = time.monotonic() + float(answer["expires_in"]) - _TOKEN_MARGIN


def _select(data: DataSet, series: TuikSeries) -> Key:
    """The one series that fits the filter, in its newest edition.

    The filter is applied here even if the service had it, since that ignores unknown dimensions.
    """
    keys = [dict(key) for key in data]
    if not keys:
        raise Outage(f"TUIK has no data for {series.describe()}. Check the series' `filter`.")
    for dimension, code in series.filter.items():
        if dimension not in keys[0]:
            raise Outage(
                f"TUIK's {series.id} has no dimension '{dimension}'. {suggest(dimension, keys[0])}"
            )
        codes = sorted({key[dimension] for key in keys})
        if code not in codes:
            raise Outage(f"TUIK's {series.id} has no {dimension} '{code}'. {suggest(code, codes)}")
        keys = [key for key in keys if key[dimension] == code]
    newest = max(key.get(_EDITION, "") for key in keys)
    keys = [key for key in keys if key.get(_EDITION, "") == newest]
    for dimension in keys[0]:
        if len(codes := sorted({key[dimension] for key in keys})) > 1:
            raise Outage(
                f"{len(keys)} series of TUIK's {series.id} fit. Add {dimension} to the series' "
                f"`filter`. {suggest('', codes)}"
            )
    return tuple(keys[0].items())


def _download(rows: list[tuple[str, str | None]]) -> Download:
    return Download(by_period((period for period, _ in rows), numbers(text for _, text in rows)))


def _parse_xml(body: bytes) -> DataSet:
    """SDMX-ML 2.1 generic data."""
    message = ElementTree.fromstring(body)
    # SDMX puts a footer on an answer that it has cut short.
    if not message.tag.endswith("}GenericData") or message.find("{*}Footer") is not None:
        raise ValueError("not a whole SDMX generic data message")
    data: DataSet = defaultdict(list)
    for series in message.iterfind("{*}DataSet/{*}Series"):
        codes = series.iterfind("{*}SeriesKey/{*}Value")
        rows = data[tuple((code.attrib["id"], code.attrib["value"]) for code in codes)]
        for observation in series.iterfind("{*}Obs"):
            parts = {part.tag.rpartition("}")[2]: part.get("value", "") for part in observation}
            rows.append((parts["ObsDimension"], parts.get("ObsValue")))
    return dict(data)


def _parse_csv(body: bytes) -> DataSet:
    """SDMX-CSV: the dataflow, the dimensions, the period, the value and then attributes."""
    header, *rows = filter(None, csv.reader(io.StringIO(body.decode("utf-8-sig"), newline="")))
    period, value = header.index("TIME_PERIOD"), header.index("OBS_VALUE")
    data: DataSet = defaultdict(list)
    for row in rows:
        if len(row) != len(header):
            raise ValueError("a row is cut short")
        key = tuple(zip(header[1:period], row[1:period], strict=True))
        data[key].append((row[period], row[value]))
    return dict(data)
