import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from steelcast_flows.runtime.environment import NO_TELEMETRY
from steelcast_schemas.series import ServiceSettings
from tests.support.servers import background, free_port, program
from tests.support.warm import warm_command


@pytest.fixture(scope="session")
def real_data():
    """The folder of real series, which may not be redistributed."""
    if not (folder := os.environ.get("STEELCAST_DATA")):
        pytest.skip("STEELCAST_DATA is unset")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def warm_steelcast(tmp_path_factory):
    if sys.platform != "linux":
        yield program("steelcast")
        return
    with warm_command(tmp_path_factory.mktemp("bin"), NO_TELEMETRY) as command:
        yield command


@pytest.fixture(scope="session")
def prefect_variables(tmp_path_factory):
    """One real Prefect server, which spares each run the start of its own."""
    home, port = tmp_path_factory.mktemp("prefect"), free_port()
    url = f"http://127.0.0.1:{port}/api"
    env = {**NO_TELEMETRY, "PREFECT_HOME": str(home), "PREFECT_API_URL": url}
    command = program("prefect"), "server", "start", "--no-ui"
    address = "--host", "127.0.0.1", "--port", port
    with background(*command, *address, log=home / "log", ready=f"{url}/health", env=env):
        yield env


@pytest.fixture(scope="session")
def cli(warm_steelcast):
    """Run the `steelcast` command in a new process."""

    def run(*arguments, ok=True, env=None, cwd=None, timeout=600):
        # Python reads its own variables only as it starts.
        cold = any(name.startswith("PYTHON") for name in env or ())
        done = subprocess.run(
            [program("steelcast") if cold else warm_steelcast, *map(str, arguments)],
            capture_output=True,
            text=True,
            env={**os.environ, "COLUMNS": "200", **(env or {})},
            cwd=cwd,
            timeout=timeout,
        )
        output = done.stdout + done.stderr
        assert "Traceback" not in output, output
        assert (done.returncode == 0) == ok, output
        return done

    return run


@pytest.fixture
def closed_services():
    """Variables that point every data service at a loopback port that refuses connections."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        keys = [key for key in ServiceSettings.model_fields if key.endswith("_url")]
        yield {f"STEELCAST_{key.upper()}": url for key in keys}
