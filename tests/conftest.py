import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from steelcast_schemas.series import ServiceSettings


@pytest.fixture(scope="session")
def real_data():
    """The folder of real series, which may not be redistributed."""
    if not (folder := os.environ.get("STEELCAST_DATA")):
        pytest.skip("STEELCAST_DATA is unset")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def cli():
    """Run the installed `steelcast` command in a new process."""

    def run(*arguments, ok=True, env=None, cwd=None, timeout=600):
        done = subprocess.run(
            [Path(sys.executable).with_name("steelcast"), *map(str, arguments)],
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
