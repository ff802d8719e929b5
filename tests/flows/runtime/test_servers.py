from importlib import import_module
from operator import attrgetter

import httpx
import psutil
import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.testclient import TestClient
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from steelcast_flows.runtime.cluster import local_cluster
from steelcast_flows.runtime.loopback import own_pages_only
from steelcast_flows.runtime.server import prefect_server

OTHER_SITES = [
    {"Origin": "https://example.org"},
    {"Origin": "null"},
    {"Origin": "http://localhost:1"},
    {"Origin": "http://127.0.0.1:1"},
    {"Host": "example.org:4200"},
    {"Host": "localhost.example.org", "Origin": "http://localhost.example.org"},
    {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"},
    {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"},
]


def assert_closed_to_other_sites(url):
    with httpx.Client(trust_env=False, timeout=120) as client:
        for headers in OTHER_SITES:
            for method in ("GET", "POST", "OPTIONS"):
                answer = client.request(method, url, headers=headers)
                assert answer.status_code == 403, (method, headers)
                assert "access-control-allow-origin" not in answer.headers


def test_own_pages_tunnels_and_followed_links_are_answered():
    routes = [Route("/", lambda request: PlainTextResponse("650"), methods=["GET", "POST"])]
    client = TestClient(own_pages_only(Starlette(routes=routes)), "http://localhost:9000")
    own = {"Origin": "http://localhost:9000", "Sec-Fetch-Site": "same-origin"}
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.post("/", headers=own).text == client.get("/", headers=link).text == "650"
    assert client.post("/", headers=link).status_code == 403


def test_the_embedded_prefect_server_answers_no_other_site(tmp_path, monkeypatch):
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    with prefect_server(tmp_path) as api:
        assert httpx.post(f"{api}/artifacts/filter", trust_env=False, timeout=60).json() == []
        assert_closed_to_other_sites(f"{api}/artifacts/filter")
        events = {"uri": f"ws{api[4:]}/events/in", "subprotocols": ["prefect"], "proxy": None}
        with connect(**events, origin=api.removesuffix("/api")) as own:
            assert own.response.status_code == 101
        with (
            pytest.raises(InvalidStatus, match="403"),
            connect(**events, origin="https://example.org"),
        ):
            pass


def test_dask_listens_on_loopback_and_serves_no_page():
    def http_port(dask_worker):
        return dask_worker.http_server.port

    with local_cluster(1) as cluster, cluster.get_client() as client:
        ports = [cluster.scheduler.http_server.port, *client.run(http_port).values()]
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [one for process in family for one in process.net_connections()]
        assert {one.laddr.ip for one in sockets if one.laddr.port in ports} == {"127.0.0.1"}
        for port in ports:
            for path in ("health", "metrics", "status", "json/identity.json"):
                answer = httpx.get(f"http://127.0.0.1:{port}/{path}", trust_env=False)
                assert answer.status_code == 404, path
            routes = httpx.get(f"http://127.0.0.1:{port}/sitemap.json", trust_env=False).json()
            assert routes == {"paths": ["/sitemap.json"]}


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("prefect.server.api.server", "create_app"),
        ("prefect.events.worker", "EventsWorker.drain_all"),
        ("prefect.logging.handlers", "APILogWorker.drain_all"),
        ("prefect.utilities.timeout", "timeout"),
    ],
)
@pytest.mark.slow
def test_the_private_parts_of_prefect_are_where_they_were(module, name):
    assert callable(attrgetter(name)(import_module(module)))
