"""`steelcast report`."""

from pathlib import Path
from typing import Annotated

import typer

from steelcast_flows.cli import options, subject_options
from steelcast_flows.cli.money_options import Indexed, Price, Rate, Unit


def report(
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="A page ending in .html, or a workbook in .xlsx.")
    ],
    workspace: options.Workspace = Path(),
    target: Annotated[
        str | None, typer.Option(metavar="NAME", help="Needed if there are several.")
    ] = None,
    horizon: subject_options.Horizon = None,
    price: Price = None,
    rate: Rate = None,
    unit: Unit = "",
    index: Indexed = False,
) -> None:
    """Write a workspace's forecast in your own money, or indexed. Nothing is issued.

    \b
    Examples:
      steelcast report --workspace ws --price 780 --unit EUR/t --out ours.xlsx
      steelcast report --workspace ws --index --out shared.html
    """
    from dataclasses import replace

    from steelcast.decisions.money import Money
    from steelcast_flows.cli.subject import Subject
    from steelcast_flows.export.terminal import notice, say
    from steelcast_flows.report.page import write_report
    from steelcast_flows.report.workbook import write_workbook
    from steelcast_flows.workspace import Workspace
    from steelcast_schemas.errors import SteelcastError

    write = {".html": write_report, ".xlsx": write_workbook}.get(out.suffix.lower())
    if write is None:
        raise SteelcastError(f"Cannot write a report to {out}. End the name in .html or .xlsx.")
    opened = Workspace.open(workspace)
    subject = Subject.of_workspace(opened, target, {}, Money(price, rate, unit))
    subject.protect_sources(out)
    context = opened.report_context(subject.history.target)
    context = replace(context, money=subject.money, indexed=index or context.indexed)
    outlook = subject.outlook(horizon)
    write(out, outlook, context)
    notice(*outlook.notices)
    say(f"Wrote {out}")
