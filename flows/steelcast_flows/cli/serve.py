"""`steelcast serve`."""

from pathlib import Path
from typing import Annotated

import typer

from steelcast_flows.cli import options


def serve(
    workspace: options.Workspace = Path(),
    port: Annotated[
        int, typer.Option(min=1, max=65535, help="Of Prefect's UI, unless PREFECT_API_URL is set.")
    ] = 4200,
    from_files: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Read <series id>.csv from here instead of downloading."),
    ] = None,
) -> None:
    """Run the monthly flow now, and then on schedule until stopped.

    The days and the hour are under [schedule] in steelcast.toml.

    \b
    Example:
      steelcast serve --workspace ws
    """
    from steelcast_flows.schedule import serve_schedule

    serve_schedule(workspace, port, from_files)
