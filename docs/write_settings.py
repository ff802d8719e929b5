"""Write settings.md from the schemas: `python docs/write_settings.py`."""

import json
from pathlib import Path
from typing import Literal, get_args, get_origin

from steelcast_schemas import plan, series, settings
from steelcast_schemas.alerts import AlertSettings
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.schedule import ScheduleSettings
from steelcast_schemas.section import Section
from steelcast_schemas.study import StudySettings
from steelcast_schemas.transfer import TransferSettings

PAGE = Path(__file__).with_name("settings.md")
INTRODUCTION = """# Settings

A workspace's settings are in `steelcast.toml`, which `steelcast init` writes. A misspelt key is an
error with a suggestion. Keys, passwords and alert URLs never go in this file: they come from the
environment ([sources](sources.md), [operation](operation.md)).

<!-- Written by docs/write_settings.py. -->
"""
# A heading, its schema, and the schema whose keys are listed elsewhere.
BLOCKS = (
    ("Top level", settings.Settings, Section),
    ("`[targets.NAME]`", settings.TargetSettings, Section),
    ("`[targets.NAME.curve]`, with a file's reading keys", settings.CurveSettings, ReadOptions),
    ("`[model]`, and keywords of `forecast` and `backtest`", ModelSettings, Section),
    ("`[series.NAME]`, for every source", series.Series, Section),
    *(
        (f'`[series.NAME]` with `source = "{name}"`', schema, series.Series)
        for name, schema in series.SOURCES.items()
    ),
    ("`[plan]`", plan.PlanSettings, Section),
    ("`[plan.lines.NAME]`", plan.LineSettings, Section),
    ("A line's `contract`, and each of its `alternatives`", plan.Contract, Section),
    ("`[services]`", series.ServiceSettings, Section),
    ("`[schedule]`", ScheduleSettings, Section),
    ("`[alerts]`", AlertSettings, Section),
    ("`[storage]`", settings.StorageSettings, Section),
    ("`[compute]`", settings.ComputeSettings, Section),
    ("Keywords of `study`", StudySettings, Section),
    ("`transfer`, in `study`", TransferSettings, Section),
)


def row(key, field):
    default = field.get_default(call_default_factory=True)
    if field.is_required():
        shown = "" if "if unset" in field.description else "required"
    elif isinstance(default, Section) or default in (None, "", (), {}):
        shown = ""
    else:
        shown = f"`{json.dumps(default)}`"
    meaning = field.description
    if get_origin(field.annotation) is Literal:
        meaning += f" One of {', '.join(f'`{choice}`' for choice in get_args(field.annotation))}."
    return f"| `{field.alias or key}` | {shown} | {meaning} |\n"


def page():
    text = INTRODUCTION
    for heading, schema, base in BLOCKS:
        text += f"\n## {heading}\n\n| Key | Default | Meaning |\n|---|---|---|\n"
        fields = schema.model_fields
        text += "".join(row(key, fields[key]) for key in fields if key not in base.model_fields)
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
