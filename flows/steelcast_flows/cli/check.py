"""`steelcast check`."""

from pathlib import Path
from typing import Annotated

import typer

from steelcast_flows.cli.options import Out, Workspace
from steelcast_schemas.errors import SteelcastError


def check(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="SERIES", help="Only these series.")
    ] = None,
    workspace: Workspace = Path(),
    from_files: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Read <series id>.csv files instead of downloading."),
    ] = None,
    out: Out = None,
) -> None:
    """Try each configured series, and show its title, unit and last period. Stores nothing.

    \b
    Example:
      steelcast check --workspace ws
    """
    from steelcast_flows.export.tables import write_table
    from steelcast_flows.export.terminal import notice, print_table, say
    from steelcast_flows.sources.trial import try_series
    from steelcast_flows.workspace import Workspace as Folder

    opened = Folder.open(workspace)
    trial = try_series(opened.settings, opened.root, names or (), from_files, opened.today())
    print_table(trial.table, opened.settings.label or None)
    notice(*trial.notices)
    if out:
        write_table(trial.table, out)
    for reason, failed in trial.failures.items():
        say(f"{', '.join(failed)}: {reason}")
    if count := sum(map(len, trial.failures.values())):
        raise SteelcastError(
            f"{count} of {len(trial.table)} series failed. The remedies are above."
        )
