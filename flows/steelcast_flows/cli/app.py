"""The `steelcast` command."""

import sys
from importlib import import_module

import typer

from steelcast_schemas.errors import SteelcastError

# Each is a function of that name in a module of that name, with `_` for `-`.
COMMANDS = (
    *("forecast", "backtest", "scenario", "budget", "report", "read", "demo-data"),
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
    app.command(_command)(getattr(import_module(f"steelcast_flows.cli.{_name}"), _name))


def main() -> None:
    try:
        app()
    except (SteelcastError, OSError) as error:
        sys.exit(f"Error: {error}")
