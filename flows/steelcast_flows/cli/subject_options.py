"""Options of the commands that work on either a FILE or a workspace."""

from pathlib import Path
from typing import Annotated

import typer

File = Annotated[
    Path | None,
    typer.Argument(metavar="[FILE]", help="A CSV file or a workbook. Leave out for a workspace."),
]
Workspace = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The folder with steelcast.toml. [default: this one]"),
]
Target = Annotated[
    str | None, typer.Option(metavar="NAME", help="The file's column, or the workspace's target.")
]
Horizon = Annotated[int | None, typer.Option(help="Months ahead, up to 24.")]
Transform = Annotated[
    str | None, typer.Option(metavar="log|none", help="Model the log, or the price.")
]
