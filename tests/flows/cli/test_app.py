import pytest
from typer.testing import CliRunner

from steelcast_flows.cli.app import COMMANDS, app
from steelcast_schemas.errors import SteelcastError


@pytest.mark.parametrize("command", COMMANDS)
def test_every_commands_help_has_an_example(command):
    _, found, example = CliRunner().invoke(app, [command, "--help"]).output.partition("Example")
    assert found
    assert f"steelcast {command}" in example


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("budget p.csv --target a --target b", "--target is given 2 times"),
        ("forecast p.csv --drivers a --drivers=b", "Join the names with commas"),
        ("status --workspace a --workspace b", "--workspace is given 2 times"),
        ("budget p.csv --target a --out x.html", "as a .html file"),
        ("run --out x.pdf", "as a .pdf file"),
    ],
)
def test_an_option_that_could_only_be_half_obeyed_is_refused_before_any_work(typed, cause):
    with pytest.raises(SteelcastError, match=cause):
        CliRunner().invoke(app, typed.split(), catch_exceptions=False)


def test_help_loads_no_numerical_library(cli):
    imports = cli("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert imported & {"typer", "numpy", "pandas", "pydantic"} == {"typer"}
