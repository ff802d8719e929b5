"""Options that several commands share."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

Command = Callable[..., None]

Drivers = Annotated[
    str, typer.Option("--drivers", metavar="A,B", help="Columns that may explain the price.")
]
Out = Annotated[
    Path | None,
    typer.Option("--out", metavar="FILE", help="Write CSV, or a workbook if FILE ends in .xlsx."),
]
Report = Annotated[
    Path | None, typer.Option("--report", metavar="FILE.html", help="Write a one-page report.")
]
Workspace = Annotated[
    Path, typer.Option("--workspace", metavar="DIR", help="The folder with steelcast.toml.")
]


def declared(run: Command, command: Command, options: Mapping[str, Any], drop: str = "") -> Command:
    """`run`, which typer now takes for `command` with more options and without parameter `drop`."""
    own = [p for p in inspect.signature(command).parameters.values() if p.name != drop]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in options.items()
    ]
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
    run.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    return run


def split_names(typed: str) -> list[str]:
    """Split a comma-separated list, in which a name that holds a comma is in double quotes."""
    import csv

    names = next(csv.reader([typed], skipinitialspace=True), [])
    return [name.strip() for name in names if name.strip()]
