"""Stand-ins for FRED, EVDS and TUIK that hold a client to each service's contract.

All data here is synthetic, and so are the error bodies of FRED and of TUIK's token service.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import parse_qsl

import pandas as pd

FOREVER = "9999-12-31"


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes
    time: float

    def __str__(self):
        return f"{self.path} {self.query}"


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    content_type: str = "text/plain"
    headers: dict = field(default_factory=dict)
    manner: str = "plain"
    """Or `hang`, `trickle`, or `cut` for a connection that drops half-way."""


WEB_PAGE = Reply("<!DOCTYPE html><html><body>Welcome</body></html>", content_type="text/html")


def as_json(content, status=200):
    return Reply(json.dumps(content), status, "application/json;charset=UTF-8")


class FakeService:
    """`requests` records what was asked. `fail` queues misbehaviour."""

    def __init__(self):
        self.requests, self._faults, self._lock = [], [], threading.Lock()

    def fail(self, reply, times=float("inf"), when="", after=0):
        """Give `reply` (or `reply(request)`) to requests that hold `when`, sparing `after`."""
        self._faults.append({"reply": reply, "left": times, "when": when, "spare": after})

    def recover(self):
        self._faults.clear()

    def handle(self, request):
        with self._lock:
            self.requests.append(request)
            fault = next((f for f in self._faults if f["left"] and f["when"] in str(request)), None)
            if fault and fault["spare"]:
                fault["spare"] -= 1
                fault = None
            elif fault:
                fault["left"] -= 1
        reply = fault["reply"] if fault else self.answer
        return reply(request) if callable(reply) else reply


class Fred(FakeService):
    key = "f4ed0123456789abcdef0123456789ab"

    def __init__(self):
        super().__init__()
        self.intervals, self.frequency, self.in_alfred = {}, {}, set()
        self.page_size = 100_000

    def add(self, series_id, values):
        """Values indexed by periods or days, without vintages."""
        periods = isinstance(values.index, pd.PeriodIndex)
        days = values.index.start_time if periods else values.index
        self.frequency[series_id] = values.index.freqstr[0].replace("Y", "A") if periods else "D"
        self.intervals[series_id] = [
            (f"{day:%Y-%m-%d}", "1776-07-04", FOREVER, "." if pd.isna(value) else str(value))
            for day, value in zip(days, values, strict=True)
        ]

    def add_vintages(self, series_id, intervals, frequency="M"):
        """Each interval is (date, first day valid, last day valid, value), all as text."""
        self.intervals[series_id], self.frequency[series_id] = sorted(intervals), frequency
        self.in_alfred.add(series_id)

    def answer(self, request):
        if request.path == "/graph/fredgraph.csv":
            return self._graph(request.query["id"])
        query, series_id = request.query, request.query.get("series_id")
        if query.get("api_key") != self.key:
            return self._error("The value for variable api_key is not registered.")
        if query.get("file_type") != "json":
            return Reply("<observations/>", content_type="text/xml")
        if series_id not in self.intervals:
            return self._error("The series does not exist.")
        if request.path == "/fred/series":
            about = {"title": f"Synthetic {series_id}", "units": "Synthetic units"}
            return as_json({"seriess": [about | {"frequency_short": self.frequency[series_id]}]})
        if "realtime_start" in query and series_id not in self.in_alfred:
            return self._error("The series does not exist in ALFRED but may exist in FRED.")
        start, end = query.get("realtime_start", FOREVER), query.get("realtime_end", FOREVER)
        intervals = self.intervals[series_id]
        changes = {row[1] for row in intervals} | {
            f"{pd.Timestamp(row[2]) + pd.Timedelta(days=1):%Y-%m-%d}"
            for row in intervals
            if row[2] != FOREVER
        }
        vintages = sorted(day for day in changes if start <= day <= end)
        if request.path == "/fred/series/vintagedates":
            return self._page("vintage_dates", vintages, query)
        if len(vintages) > 2000:
            return self._error("This exceeds the maximum number of vintage dates allowed (2000).")
        rows = [
            {"realtime_start": max(a, start), "realtime_end": min(b, end), "date": day, "value": v}
            for day, a, b, v in intervals
            if a <= end and b >= start
        ]
        return self._page("observations", rows, query)

    def _graph(self, series_id):
        if series_id not in self.intervals:
            return WEB_PAGE
        rows = [
            f"{day},{'' if value == '.' else value}\n"
            for day, _, end, value in self.intervals[series_id]
            if end == FOREVER
        ]
        return Reply(f"observation_date,{series_id}\n{''.join(rows)}", content_type="text/csv")

    def _page(self, name, rows, query):
        offset = int(query.get("offset", 0))
        page = rows[offset : offset + self.page_size]
        return as_json({"count": len(rows), "offset": offset, "limit": self.page_size, name: page})

    def _error(self, message):
        return as_json({"error_code": 400, "error_message": f"Bad Request.  {message}"}, 400)


class Tcmb(FakeService):
    key = "EvdsKey+0123"

    def __init__(self):
        super().__init__()
        self.series = {}

    def add(self, series_id, values):
        """Values indexed by months, quarters or days."""
        self.series[series_id] = values

    def answer(self, request):
        if "key" not in request.headers:
            message = "Required request header 'key' is not present"
            return as_json({"status": "403", "message": message}, 403)
        if request.headers["key"] != self.key:
            return as_json({"status": "403", "message": "Forbidden"}, 403)
        if request.query:
            return Reply(status=404)
        if listed := re.fullmatch(r"/serieList/type=json&code=(.+)", request.path):
            return as_json([{"SERIE_CODE": listed[1], "SERIE_NAME": f"Yapay {listed[1]}"}])
        asked = re.fullmatch(r"/series=(.+)&startDate=(.+)&endDate=(.+)&type=json", request.path)
        if not asked or asked[1] not in self.series:
            return WEB_PAGE
        start, end = (datetime.strptime(day, "%d-%m-%Y") for day in asked.group(2, 3))
        items = [
            {
                "Tarih": self._label(when),
                asked[1].replace(".", "_"): None if pd.isna(value) else f"{value:.8f}",
                "UNIXTIME": {"$numberLong": "0"},
            }
            for when, value in self.series[asked[1]].items()
            if start <= getattr(when, "start_time", when) <= end
        ][-1000:]
        return as_json({"totalCount": len(items), "items": items})

    def _label(self, when):
        if isinstance(when, pd.Timestamp):
            return f"{when:%d-%m-%Y}"
        return f"{when.year}-{when.month if when.freqstr == 'M' else f'Q{when.quarter}'}"


class Tuik(FakeService):
    key = "tuik/key=0123456789"

    def __init__(self):
        super().__init__()
        self.flows, self.tokens = {}, []
        self.expires_in = 300
        self._free_lanes = threading.Semaphore(2)

    def add(self, flow, dimensions, values):
        """Monthly values under `dimensions`, a dict in the order of the flow's key."""
        self.flows.setdefault(flow, []).append((dimensions, values))

    def answer(self, request):
        if request.path == "/token":
            return self._token(request)
        if download := re.fullmatch(r"/datasets/TR,(\w+),([\d.]+)/download/csv", request.path):
            if not self._free_lanes.acquire(blocking=False):
                return WEB_PAGE
            try:
                return self._download(request, *download.groups())
            finally:
                self._free_lanes.release()
        if request.headers.get("authorization") not in [f"Bearer {t}" for t in self.tokens[-1:]]:
            return Reply(status=401)
        flow, key = re.fullmatch(r"/data/TR,(\w+),1\.0/(.+)", request.path).groups()
        if "" in key.split("."):
            return Reply("Semantic Error - Wildcards are not allowed", 422)
        start = request.query.get("startPeriod", "1900-01")
        found = [
            (dimensions, values[start:])
            for dimensions, values in self.flows.get(flow, [])
            if key in ("all", ".".join(dimensions.values())) and len(values[start:])
        ]
        return self._xml(found) if found else Reply("NoRecordsFound", 404)

    def _token(self, request):
        form = {"grant_type": "password", "client_id": "nsi-ws-consumer", "api_key": self.key}
        if request.method != "POST" or dict(parse_qsl(request.body.decode())) != form:
            return as_json({"error": "invalid_grant"}, 400)
        self.tokens.append(f"synthetic-token-{len(self.tokens)}")
        return as_json({"access_token": self.tokens[-1], "expires_in": self.expires_in})

    def _download(self, request, flow, version):
        if request.method != "POST" or flow not in self.flows or version != "1.0":
            return as_json({"errorCode": "DATAFLOW_NOT_FOUND"}, 500)
        filters = {one["id"]: one["filterValues"] for one in json.loads(request.body)}
        lines = [["DATAFLOW", *self.flows[flow][0][0], "TIME_PERIOD", "OBS_VALUE", "OBS_STATUS"]]
        lines += [
            [f"TR:{flow}(1.0)", *dimensions.values(), str(month), str(value), "A"]
            for dimensions, values in self.flows[flow]
            if all(code in filters.get(name, [code]) for name, code in dimensions.items())
            for month, value in values.dropna().items()
        ]
        return Reply("".join(",".join(line) + "\r\n" for line in lines), content_type="text/csv")

    def _xml(self, found):
        series = "".join(
            "<g:Series><g:SeriesKey>"
            + "".join(f'<g:Value id="{name}" value="{code}"/>' for name, code in dimensions.items())
            + "</g:SeriesKey>"
            + "".join(
                f'<g:Obs><g:ObsDimension id="TIME_PERIOD" value="{month}"/>'
                f'<g:ObsValue value="{"NaN" if pd.isna(value) else value}"/></g:Obs>'
                for month, value in values.items()
            )
            + "</g:Series>"
            for dimensions, values in found
        )
        schemas = "http://www.sdmx.org/resources/sdmxml/schemas/v2_1"
        return Reply(
            f'<m:GenericData xmlns:m="{schemas}/message" xmlns:g="{schemas}/data/generic">'
            f"<m:DataSet>{series}</m:DataSet></m:GenericData>",
            content_type="application/xml",
        )
