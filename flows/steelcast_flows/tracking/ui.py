"""MLflow's UI on a workspace's store."""

import os
import sys
from typing import NoReturn

from steelcast_flows.runtime.ports import require_free
from steelcast_flows.tracking.tracker import Tracker

_SERVER_SETTINGS = {
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "MLFLOW_ENABLE_AI_GATEWAY": "false",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
}


def serve_ui(tracker: Tracker, port: int) -> NoReturn:
    """Replace this process with the server, so that signals reach it directly."""
    require_free(port)
    with tracker.connect() as client:
        # In the environment, not on the command line, where others could read a password.
        store = {"MLFLOW_BACKEND_STORE_URI": client.tracking_uri}
    print(f"Starting MLflow at http://127.0.0.1:{port} (Ctrl-C stops it)", flush=True)
    command = [
        *(sys.executable, "-m", "mlflow", "server"),
        *("--host", "127.0.0.1", "--port", str(port), "--workers", "1"),
        *("--no-serve-artifacts", "--default-artifact-root", tracker.artifacts.as_uri()),
        *("--uvicorn-opts", "--log-level warning"),
    ]
    os.execve(sys.executable, command, {**os.environ, **_SERVER_SETTINGS, **store})
