"""A Prefect server for the length of a run: the user's, or an embedded one."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from steelcast_flows.runtime.environment import NO_TELEMETRY, prepare, variables
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice

_STARTUP_SECONDS = 300
_SHUTDOWN_SECONDS = 20
_SERVER_SETTINGS = {
    **NO_TELEMETRY,
    "PREFECT_SERVER_UI_API_URL": "/api",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
}


@contextmanager
def prefect_server(home: Path, meanwhile: Iterable[str] = (), port: int = 0) -> Iterator[str]:
    """Use `PREFECT_API_URL` if it is set; otherwise serve on loopback from the folder `home`.

    Gives the API's URL. The modules in `meanwhile` are imported while the server starts. With a
    `port`, it also runs schedules and shows its UI.
    """
    prepare()
    if url := os.environ.get("PREFECT_API_URL"):
        with _client_of(url):
            _require_reachable()
            yield url
        return
    # Prefect cannot resume a first start that was cut short, and nothing of ours is kept there.
    started = home / "started"
    if not started.exists():
        shutil.rmtree(home, ignore_errors=True)
    home.mkdir(parents=True, exist_ok=True)
    started.unlink(missing_ok=True)
    with _child_process(home, port) as url:
        for module in meanwhile:
            import_module(module)
        try:
            httpx.get(f"{url}/health", timeout=_STARTUP_SECONDS, trust_env=False).raise_for_status()
        except httpx.HTTPError:
            raise SteelcastError(
                Notice(
                    "prefect_down",
                    "The embedded Prefect server did not start. Check the disk's space and "
                    "{folder}/server.log in the workspace, then run again.",
                    folder=home.name,
                )
            ) from None
        started.touch()
        with variables(no_proxy=_exempt_from_proxy(url)), _client_of(url):
            _close_abandoned_runs()
            yield url


@contextmanager
def _child_process(home: Path, port: int) -> Iterator[str]:
    # Settings meant for a real server, such as its database, must not reach this one.
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("PREFECT_")}
    with (
        (home / "server.log").open("wb") as log,
        subprocess.Popen(
            [sys.executable, "-m", "steelcast_flows.runtime.server_process", str(port)],
            env={**inherited, **_SERVER_SETTINGS, "PREFECT_HOME": str(home.resolve())},
            cwd=home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,  # Ctrl-C must leave it up until the run's end is recorded.
        ) as process,
    ):
        try:
            assert process.stdout is not None
            yield f"http://127.0.0.1:{int(process.stdout.readline() or 0)}/api"
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SHUTDOWN_SECONDS)


@contextmanager
def _client_of(url: str) -> Iterator[None]:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with temporary_settings({PREFECT_API_URL: url}):
        try:
            yield
        except httpx.HTTPError as error:
            raise SteelcastError(
                Notice(
                    "prefect_down",
                    "The Prefect server failed during the run ({why}). What was "
                    "issued is kept. Check the server and its disk's space, then run again.",
                    why=type(error).__name__,
                )
            ) from None
        finally:
            # Task runs and logs are sent in the background, and would be lost at exit.
            EventsWorker.drain_all(timeout=_SHUTDOWN_SECONDS)
            APILogWorker.drain_all(timeout=_SHUTDOWN_SECONDS)


def _exempt_from_proxy(url: str) -> str:
    """`no_proxy`, so that a proxy meant for the data sources is not asked for our server."""
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    return exempt if exempt == "*" else f"{exempt},{urlsplit(url).netloc}".lstrip(",")


def _require_reachable() -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        if client.api_healthcheck() is not None:
            raise SteelcastError(
                Notice(
                    "prefect_down",
                    "The Prefect server in PREFECT_API_URL does not answer. Start it, or unset "
                    "the variable to run without one.",
                )
            )


def _close_abandoned_runs() -> None:
    """Nobody else uses this server, so a run that is still marked as going was killed."""
    from prefect import get_client
    from prefect.client.schemas.filters import FlowRunFilter
    from prefect.states import Crashed

    going = FlowRunFilter.model_validate({"state": {"type": {"any_": ["RUNNING", "PENDING"]}}})
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=going):
            client.set_flow_run_state(
                run.id, Crashed(message="Its process was killed."), force=True
            )
