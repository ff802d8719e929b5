"""Write a workspace's steelcast.toml from a template."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import tomli_w

from steelcast_flows.export.atomic import write_text
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve
from steelcast_schemas.settings import FILE_NAME, Settings

PRESETS = ("us-cold-rolled", "turkiye", "demo")
_BROAD_REFERENCES = ("us_steel_mill", "us_nonferrous")

Blocks = dict[str, dict[str, Any]]


def write_preset(folder: Path, preset: str) -> Path:
    return write_settings(folder, resolve(preset, PRESETS, "preset"), public=preset_drivers())


def public_drivers() -> Blocks:
    return _blocks("public-drivers.toml") | indicators()


def preset_drivers() -> Blocks:
    """The drivers of US cold rolled steel: with the references that are broader than it is."""
    references = _blocks("references.toml")
    return public_drivers() | {name: references[name] for name in _BROAD_REFERENCES}


def indicators() -> Blocks:
    return _blocks("indicators.toml")


def public_series() -> Blocks:
    """All that is attached to a user's own price: the drivers, and the references."""
    return public_drivers() | _blocks("references.toml")


def _blocks(file: str) -> Blocks:
    return tomllib.loads(files(__package__).joinpath(file).read_text("utf-8"))


def write_settings(folder: Path, template: str, **blocks: Blocks) -> Path:
    """Write valid settings, and never over existing ones."""
    path = folder / FILE_NAME
    if path.exists():
        raise SteelcastError(f"{path} exists already. Edit it, or choose another folder.")
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["table"] = _table
    text = templates.get_template(f"{template}.toml.j2").render(blocks)
    Settings.parse(tomllib.loads(text))
    write_text(path, text)
    return path


def _table(keys: Mapping[str, Any], *place: str) -> str:
    for name in reversed(place):
        keys = {name: keys}
    return tomli_w.dumps(keys).rstrip()
