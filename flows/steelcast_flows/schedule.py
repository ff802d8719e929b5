"""The monthly flow on its schedule, on one machine. `prefect.yaml` is the same for a work pool."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import cast
from uuid import UUID

from steelcast_flows.export.terminal import say
from steelcast_flows.pipeline.failure import alerting, is_workspace
from steelcast_flows.runtime.loopback import require_free
from steelcast_flows.runtime.server import prefect_server
from steelcast_flows.workspace import Workspace
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.settings import folder_name

# Set here and not on the flow, so that `steelcast run` reports a failure at once.
RETRIES = {
    "PREFECT_FLOW_DEFAULT_RETRIES": "2",
    "PREFECT_FLOW_DEFAULT_RETRY_DELAY_SECONDS": "1800",
}


def serve_schedule(folder: Path, port: int, from_files: Path | None = None) -> None:
    """Block until interrupted. The run at the start makes up for any missed while stopped."""
    if from_files and not from_files.is_dir():
        raise SteelcastError(f"{from_files} is not a folder. Give --from-files one that exists.")
    with alerting(folder) if is_workspace(folder) else nullcontext():
        _serve(Workspace.open(folder), port, from_files)


def _serve(workspace: Workspace, port: int, from_files: Path | None) -> None:
    if embedded := not os.environ.get("PREFECT_API_URL"):
        require_free(port)
    home = workspace.root / ".prefect-serve"
    for name, value in {**RETRIES, "PREFECT_HOME": str(home / "client")}.items():
        os.environ.setdefault(name, value)
    with prefect_server(home, port=port):
        from prefect import get_client, serve
        from prefect.deployments.runner import RunnerDeployment
        from prefect.schedules import Cron
        from prefect.types.entrypoint import EntrypointType

        from steelcast_flows.monthly import monthly

        when = workspace.settings.schedule
        deployment = RunnerDeployment.from_flow(
            monthly,
            name=folder_name(workspace.root.name),
            schedule=Cron(when.cron, timezone=when.timezone),
            parameters={
                "workspace": str(workspace.root),
                "from_files": str(from_files.resolve()) if from_files else None,
            },
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        with get_client(sync_client=True) as client:
            client.create_flow_run_from_deployment(cast(UUID, deployment.apply()))
        days = ", ".join(map(str, sorted(set(when.days))))
        say(f"Running now, then at {when.hour:02}:00 {when.timezone} on days {days} of each month.")
        if embedded:
            say(f"Prefect's UI is at http://127.0.0.1:{port}")
        print("Ctrl-C stops it.", flush=True)
        serve(deployment, limit=1, print_starting_message=False)
