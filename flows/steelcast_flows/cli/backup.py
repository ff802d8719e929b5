"""`steelcast backup`."""

from pathlib import Path
from typing import Annotated

import typer

from steelcast_flows.cli import options


def backup(
    workspace: options.Workspace = Path(),
    to: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="A new folder. [default: backups/<time> in the workspace]"
        ),
    ] = None,
) -> None:
    """Make a consistent copy of a workspace. The copy is itself a workspace.

    \b
    Example:
      steelcast backup --workspace ws --to ws-copy
    """
    from steelcast_flows.cli.narration import narrate
    from steelcast_flows.export.terminal import notice, say
    from steelcast_flows.workspace import Workspace
    from steelcast_flows.workspace.backup import back_up, left_out

    narrate()
    opened = Workspace.open(workspace)
    folder = back_up(opened, to)
    notice(*(f"Not in the backup: {part}." for part in left_out(opened)))
    say(f"Backed up to {folder}")
