"""`steelcast run`."""

from pathlib import Path
from typing import Annotated

import typer

from steelcast_flows.cli import options


def run(
    workspace: options.Workspace = Path(),
    as_of: Annotated[
        str | None,
        typer.Option("--as-of", metavar="DATE", help="Run as on this past day, YYYY-MM-DD."),
    ] = None,
    from_files: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Read <series id>.csv from here instead of downloading."),
    ] = None,
    reissue: Annotated[
        str | None,
        typer.Option(metavar="REASON", help="Issue a correction, and keep the original."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what it would forecast now; store nothing.")
    ] = False,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="SERIES", help="Take in its implausible values. Repeatable."),
    ] = None,
    target: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this target. Repeatable.")
    ] = None,
    out: options.Out = None,
) -> None:
    """Take in new data and issue the month's forecast, if there is a new month.

    \b
    Example:
      steelcast run --workspace ws
    """
    from steelcast_flows import api
    from steelcast_flows.cli.narration import narrate
    from steelcast_flows.cli.run_output import show_summary
    from steelcast_flows.pipeline.summary import RunFailed
    from steelcast_flows.runtime.last_resort import exit_if_stuck_after_a_signal

    narrate()
    exit_if_stuck_after_a_signal()
    try:
        summary = api.run(
            workspace,
            as_of=as_of,
            from_files=from_files,
            reissue=reissue,
            dry_run=dry_run,
            accept=accept or (),
            targets=target or (),
        )
    except RunFailed as failure:
        if failure.summary.shown:
            show_summary(failure.summary, out)
        raise
    show_summary(summary, out)
