import pytest
from typer.testing import CliRunner

from steelcast_flows.cli.app import COMMANDS, app


@pytest.mark.parametrize("command", COMMANDS)
def test_every_commands_help_has_an_example(command):
    _, found, example = CliRunner().invoke(app, [command, "--help"]).output.partition("Example")
    assert found
    assert f"steelcast {command}" in example


def test_help_loads_no_numerical_library(cli):
    imports = cli("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert imported & {"typer", "numpy", "pandas", "pydantic"} == {"typer"}
