"""`steelcast ui`."""

from pathlib import Path
from typing import Annotated

import typer

from steelcast_flows.cli import options


def ui(
    workspace: options.Workspace = Path(),
    port: Annotated[
        int, typer.Option(min=1, max=65535, help="Links in alerts assume the default.")
    ] = 5000,
) -> None:
    """Open the workspace's forecasts and experiments in MLflow.

    The page is served to this machine only, until Ctrl-C.

    \b
    Example:
      steelcast ui --workspace ws
    """
    from steelcast_flows.export.terminal import say
    from steelcast_flows.tracking.ui import serve_ui
    from steelcast_flows.workspace import Workspace

    tracker = Workspace.open(workspace).tracker
    if tracker.is_server:
        say(f"This workspace logs to a tracking server. Open {tracker.address}")
    else:
        serve_ui(tracker, port)
