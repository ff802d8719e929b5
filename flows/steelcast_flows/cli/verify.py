"""`steelcast verify`."""

from pathlib import Path
from typing import Annotated

import typer

from steelcast_flows.cli import options

DIFFERENT_EXIT_CODE = 4


def verify(
    workspace: options.Workspace = Path(),
    target: Annotated[str | None, typer.Option(metavar="NAME", help="Only this target.")] = None,
    origin: Annotated[
        str | None,
        typer.Option(
            metavar="YYYY-MM", help="The forecasts from this month. [default: the newest]"
        ),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every forecast in the ledger.")
    ] = False,
) -> None:
    """Compute issued forecasts again from the archive, and say whether they match.

    Exits with code 4 if one does not.

    \b
    Example:
      steelcast verify --workspace ws --origin 2026-05
    """
    from steelcast.data.monthly_table import parse_month
    from steelcast_flows.cli.narration import narrate
    from steelcast_flows.export.terminal import say
    from steelcast_flows.workspace import Workspace
    from steelcast_flows.workspace.verification import verify_ledger

    narrate()
    month = parse_month(origin) if origin else None
    outcomes = set()
    for verdict in verify_ledger(Workspace.open(workspace), target, month, everything):
        entry = verdict.entry
        revision = f", correction {entry.revision}" if entry.reason else ""
        revision += f", update of {entry.as_of}" if entry.update else ""
        name = f"{entry.target} from {entry.origin}{revision}" + " (void)" * bool(entry.voided)
        say(f"{name}: {verdict.outcome}. {verdict.explanation}")
        outcomes.add(verdict.outcome)
    if outcomes != {"matches"}:
        raise typer.Exit(DIFFERENT_EXIT_CODE)
