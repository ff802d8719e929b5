"""MLflow's UI on a workspace's store."""

import os
import sys
from typing import NoReturn
from uuid import uuid4

from starlette.types import ASGIApp

from steelcast_flows.export.terminal import say
from steelcast_flows.runtime.loopback import ADDRESS, own_pages_only, require_free
from steelcast_flows.tracking.layout import experiment_link
from steelcast_flows.tracking.tracker import Tracker, own_experiments

_MOST_LINKS = 10
_STORE, _ARTIFACTS = "STEELCAST_UI_STORE", "STEELCAST_UI_ARTIFACTS"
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
        store = {_STORE: client.tracking_uri, _ARTIFACTS: tracker.artifacts.as_uri()}
        experiments = own_experiments(client)
    address = f"http://{ADDRESS}:{port}"
    say(f"Starting MLflow at {address} (Ctrl-C stops it)")
    for experiment in experiments[:_MOST_LINKS]:
        say(f"  {experiment.name}: {experiment_link(address, experiment.experiment_id)}")
    sys.stdout.flush()
    command = [
        *(sys.executable, "-P", "-m", "uvicorn", "--factory", f"{__name__}:{guarded_app.__name__}"),
        *("--host", ADDRESS, "--port", str(port), "--log-level", "warning"),
    ]
    os.execve(sys.executable, command, {**os.environ, **_SERVER_SETTINGS, **store})


def guarded_app() -> ASGIApp:
    """What `mlflow server` serves. That command cannot be told to refuse other local pages."""
    from mlflow.environment_variables import _MLFLOW_SERVER_BOOT_ID
    from mlflow.server import constants

    # A process that is marked as a server runs no stored code.
    os.environ[_MLFLOW_SERVER_BOOT_ID.name] = uuid4().hex
    os.environ[constants.BACKEND_STORE_URI_ENV_VAR] = os.environ[_STORE]
    os.environ[constants.REGISTRY_STORE_URI_ENV_VAR] = os.environ[_STORE]
    os.environ[constants.ARTIFACT_ROOT_ENV_VAR] = os.environ[_ARTIFACTS]
    from mlflow.server.fastapi_app import app

    return own_pages_only(app)
