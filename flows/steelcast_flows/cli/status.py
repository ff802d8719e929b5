"""`steelcast status`."""

from pathlib import Path
from typing import Annotated

import typer

from steelcast_flows.cli import options

OVERDUE_EXIT_CODE = 3


def status(
    workspace: options.Workspace = Path(),
    check: Annotated[
        bool, typer.Option("--check", help="Exit with code 3 if a forecast is overdue.")
    ] = False,
    ledger: Annotated[
        bool, typer.Option("--ledger", help="List every issued forecast instead.")
    ] = False,
    as_of: Annotated[
        str | None, typer.Option("--as-of", metavar="DATE", help="As on this past day, YYYY-MM-DD.")
    ] = None,
    out: options.Out = None,
) -> None:
    """Show what was issued, what is due, the live record and the open alerts.

    \b
    Example:
      steelcast status --workspace ws --check
    """
    from steelcast_flows.cli.narration import narrate
    from steelcast_flows.export.tables import write_table
    from steelcast_flows.export.terminal import notice, print_table, say
    from steelcast_flows.workspace import Workspace
    from steelcast_flows.workspace.status import read_status

    narrate()
    opened = Workspace.open(workspace)
    state = read_status(opened, as_of)
    table = state.ledger if ledger else state.targets
    print_table(table, opened.banner)
    if not ledger:
        say()
        if state.live.empty:
            say("Live record: no issued forecast has met its outcome yet.")
        else:
            print_table(state.live, "Live record, in percent, over all horizons", decimals=1)
        for score in state.beside:
            say(score)
        say()
        for line in [f"Alert: {alert}" for alert in state.alerts] or ["No alert is open."]:
            say(line)
    notice(*state.notices)
    for line in state.overdue:
        say(f"Overdue: {line} Check the source and the schedule, or use `steelcast run`.")
    if out:
        write_table(opened.labelled(table), out)
    if check and state.overdue:
        raise typer.Exit(OVERDUE_EXIT_CODE)
