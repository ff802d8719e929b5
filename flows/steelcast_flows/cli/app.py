"""The `steelcast` command."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from steelcast_schemas.errors import SteelcastError

# Each is a function of that name in a module of that name, with `_` for `-`.
COMMANDS = (
    *("forecast", "backtest", "scenario", "budget", "read", "demo-data"),
    *("init", "check", "run", "status", "ui", "serve", "backup", "verify", "test-alert"),
    *("experiment", "compare", "study", "trend", "drift"),
)

app = typer.Typer(
    help="Monthly steel price forecasts with honest intervals, and the evidence for them.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _command in COMMANDS:
    _name = _command.replace("-", "_")
    if find_spec(f"steelcast_flows.cli.{_name}"):
        app.command(_command)(getattr(import_module(f"steelcast_flows.cli.{_name}"), _name))


@app.callback()
def _root() -> None:
    pass


def main() -> None:
    try:
        app()
    except (SteelcastError, OSError) as error:
        sys.exit(f"Error: {error}")
