"""MLflow's UI on a workspace's store."""

import os
import sys
from typing import NoReturn

from steelcast_flows.export.terminal import say
from steelcast_flows.runtime.ports import require_free
from steelcast_flows.tracking.layout import experiment_link
from steelcast_flows.tracking.tracker import Tracker, own_experiments

_MOST_LINKS = 10
_SERVER_SETTINGS = {
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "MLFLOW_ENABLE_AI_GATEWAY": "false",
    # It logs an error, harmlessly, whenever a local artifact is viewed.
    "MLFLOW_LOGGING_LEVEL": "CRITICAL",
    "PYTHONWARNINGS": "ignore",
}


def serve_ui(tracker: Tracker, port: int) -> NoReturn:
    """Replace this process with the server, so that signals reach it directly."""
    require_free(port)
    with tracker.connect() as client:
        # In the environment, not on the command line, where others could read a password.
        store = {"MLFLOW_BACKEND_STORE_URI": client.tracking_uri}
        experiments = own_experiments(client)
    address = f"http://127.0.0.1:{port}"
    say(f"Starting MLflow at {address} (Ctrl-C stops it)")
    for experiment in experiments[:_MOST_LINKS]:
        say(f"  {experiment.name}: {experiment_link(address, experiment.experiment_id)}")
    sys.stdout.flush()
    command = [
        *(sys.executable, "-m", "mlflow", "server"),
        *("--host", "127.0.0.1", "--port", str(port), "--workers", "1"),
        *("--no-serve-artifacts", "--default-artifact-root", tracker.artifacts.as_uri()),
        *("--uvicorn-opts", "--log-level warning"),
    ]
    os.execve(sys.executable, command, {**os.environ, **_SERVER_SETTINGS, **store})
