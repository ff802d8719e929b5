"""`steelcast scenario`."""

from typing import TYPE_CHECKING, Annotated

import typer

from steelcast_flows.cli import options, subject_options
from steelcast_flows.cli.file_options import with_file_options
from steelcast_flows.cli.money_options import Price, Rate, Unit

if TYPE_CHECKING:
    from steelcast_schemas.reading import ReadOptions


@with_file_options
def scenario(
    file: subject_options.File = None,
    workspace: subject_options.Workspace = None,
    target: subject_options.Target = None,
    drivers: options.Drivers = "",
    what_if: Annotated[
        list[str] | None,
        typer.Option(
            metavar="'[NAME:] MOVES'",
            help="Moves from the last known values, such as 'iron_ore +20% over 6, coal -5%'. "
            "Other drivers follow as they have in the past. Repeat it for each scenario.",
        ),
    ] = None,
    path: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[NAME=]FILE",
            help="A table of future months with a column for each driver that moves. Repeatable.",
        ),
    ] = None,
    horizon: subject_options.Horizon = None,
    models: options.Models = "",
    transform: subject_options.Transform = None,
    delay: options.Delay = None,
    price: Price = None,
    rate: Rate = None,
    unit: Unit = "",
    out: options.Out = None,
    *,
    reading: "ReadOptions",
) -> None:
    """Show what the forecast would be if drivers moved. Nothing is issued or stored.

    \b
    Examples:
      steelcast scenario prices.csv --target steel --drivers iron_ore,scrap \\
          --what-if "Dear ore: iron_ore +20% over 6"
      steelcast scenario --workspace ws --path "Our view=ore.xlsx"
    """
    from steelcast.decisions.money import Money
    from steelcast.decisions.scenarios import run_scenarios
    from steelcast_flows.cli.question_input import read_scenarios
    from steelcast_flows.cli.subject import Subject
    from steelcast_flows.export.layout import readable_decimals
    from steelcast_flows.export.tables import write_table
    from steelcast_flows.export.terminal import notice, print_table, say

    money, scenarios = Money(price, rate, unit), read_scenarios(what_if or [], path or [], out)
    subject = Subject.of(file, workspace, target, drivers, delay, models, transform, reading, money)
    subject.protect_sources(out)
    outlook = subject.outlook(horizon)
    result = run_scenarios(outlook, scenarios, money=money)
    table = result.table
    side_by_side = table.pivot(index="month", columns="scenario", values="forecast")
    print_table(
        side_by_side[table["scenario"].unique()],
        subject.title(f"scenarios from {outlook.origin}"),
    )
    last = table[table["month"] == table["month"].max()]
    say()
    print_table(
        last[["scenario", "forecast", "difference", "lo80", "hi80"]].set_index("scenario"),
        f"In {last['month'].iloc[0]}, with the difference from the baseline",
        decimals=readable_decimals(last["forecast"]),
    )
    notice(*result.notices)
    if not scenarios:
        notice("No scenario was given. Add one with --what-if or --path.")
    if out:
        write_table(subject.labelled(table), out)
        say(f"Wrote {out}")
