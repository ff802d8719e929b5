"""`steelcast experiment`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from steelcast_flows.cli import options
from steelcast_schemas.errors import SteelcastError


def experiment(
    vary: Annotated[
        list[str],
        typer.Option(
            "--set",
            metavar="NAME=VALUE",
            help="A value to try for members, drivers or another [model] setting. Repeatable: "
            "values of one setting are alternatives, and different settings are crossed.",
        ),
    ],
    workspace: options.Workspace = Path(),
    target: Annotated[
        str | None, typer.Option(metavar="NAME", help="Needed if there are several.")
    ] = None,
    first_origin: Annotated[
        str | None, typer.Option(metavar="YYYY-MM", help="By default ten years before the last.")
    ] = None,
    last_origin: Annotated[
        str | None, typer.Option(metavar="YYYY-MM", help="By default the newest.")
    ] = None,
    out: options.Out = None,
) -> None:
    """Backtest changed settings against the current ones.

    Each trial is logged to MLflow. Nothing is issued, and the settings stay as they are.

    \b
    Example:
      steelcast experiment --workspace ws --set window=60,180
      steelcast experiment --workspace ws --set drivers=iron_ore,scrap --set drivers=
    """
    from steelcast_flows.export.tables import write_table
    from steelcast_flows.export.terminal import notice, print_table, progress, say
    from steelcast_flows.tracking.experiment import log_experiment
    from steelcast_flows.workspace import Workspace
    from steelcast_flows.workspace_experiment import experiment_on_workspace

    with progress("Backtesting") as advance:
        result = experiment_on_workspace(
            workspace,
            _grid(vary),
            target=target,
            first_origin=first_origin,
            last_origin=last_origin,
            progress=advance,
        )
    opened, origins = Workspace.open(workspace), result.table["origin"]
    if label := opened.label(opened.target(target)):
        say(label)
    print_table(
        result.summary[["trial", "mape", "coverage80", "mape_ratio", "hln", "holm_p", "verdict"]],
        f"{origins.nunique()} origins, {origins.min()} to {origins.max()} "
        "(a negative hln favours the trial)",
        decimals={"mape": 2, "coverage80": 0, "mape_ratio": 3, "hln": 2, "holm_p": 3},
    )
    say(f"\n{result.conclusion}")
    notice(*result.notices)
    if out:
        write_table(result.summary.assign(label=label) if label else result.summary, out)
        say(f"Wrote {out}")
    tracker = opened.tracker
    say(f"In MLflow: {tracker.where(log_experiment(tracker, result, label).link)}")


def _grid(typed: list[str]) -> dict[str, list[Any]]:
    """Commas join the names in one list of members or drivers, and otherwise part alternatives."""
    from steelcast.experiments import LISTS, VARIABLE
    from steelcast_schemas.names import resolve

    grid: dict[str, list[Any]] = {}
    for entry in typed:
        name, equals, text = entry.partition("=")
        values = options.split_names(text)
        name = resolve(name, VARIABLE, "setting to vary")
        if not equals or not (values or name == "drivers"):
            raise SteelcastError(f"--set {entry} has no value. Write it as NAME=VALUE: window=60.")
        grid.setdefault(name, []).extend([values] if name in LISTS else values)
    return grid
