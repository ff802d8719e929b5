"""Filling in templates. Every value is escaped unless it is one of our own charts."""

from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from steelcast_flows.export.atomic import write_text
from steelcast_flows.report.wording import DASH


def _cell(value: object) -> object:
    if pd.isna(value):
        return DASH
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return value


_TEMPLATES = Environment(
    loader=PackageLoader("steelcast_flows.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["cell"] = _cell


def render(template: str, /, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def save(path: Path | str, page: str) -> None:
    write_text(Path(path), page)
