"""The `outputs` folder, in which a forecast's files appear together or not at all."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd

from steelcast_flows.export.atomic import write_bytes, write_text
from steelcast_flows.export.tables import write_table
from steelcast_flows.store.ledger import Entry
from steelcast_flows.workspace import Workspace

_MANIFEST = "issue.json"
_DESCRIBED = (
    *("id", "target", "origin", "revision", "reason"),
    *("as_of", "made_afterwards", "code_version"),
)


def folder_of(workspace: Workspace, entry: Entry) -> Path:
    """`<target>/<origin>`, or `<origin>-revision-<n>` once a correction has taken that place."""
    place = workspace.outputs / entry.target / str(entry.origin)
    corrected = any(
        other.origin == entry.origin and other.revision > entry.revision
        for other in workspace.store.ledger.entries(entry.target)
    )
    return _aside(place, entry.revision) if corrected else place


def is_published(workspace: Workspace, entry: Entry) -> bool:
    """Whether its files are all there, and show it as the settings now ask."""
    folder = folder_of(workspace, entry)
    manifest = _manifest(folder)
    wanted = {"id": entry.id, **_presentation(workspace, entry.target)}
    return wanted.items() <= manifest.items() and all(
        (folder / name).exists() for name in manifest["files"]
    )


def write_outputs(
    workspace: Workspace,
    entry: Entry,
    tables: Mapping[str, pd.DataFrame],
    files: Mapping[str, bytes],
) -> None:
    manifest = {name: getattr(entry, name) for name in _DESCRIBED}
    manifest |= {**_presentation(workspace, entry.target), "files": [*tables, *files]}
    with staging(workspace) as stage:
        for name, table in tables.items():
            write_table(workspace.labelled(table), stage / name)
        for name, content in files.items():
            write_bytes(stage / name, content)
        write_text(stage / _MANIFEST, json.dumps(manifest, default=str, indent=2) + "\n")

        folder = folder_of(workspace, entry)
        folder.parent.mkdir(exist_ok=True)
        if (held := _manifest(folder).get("revision", entry.revision)) < entry.revision:
            shutil.rmtree(_aside(folder, held), ignore_errors=True)
            folder.rename(_aside(folder, held))
        if not folder.exists():
            stage.rename(folder)
            return
        for name in [*tables, *files, _MANIFEST]:
            (stage / name).replace(folder / name)


@contextmanager
def staging(workspace: Workspace) -> Iterator[Path]:
    """An empty folder on the outputs' disk. What a killed run left there goes first."""
    stage = workspace.outputs / ".staging"
    shutil.rmtree(stage, ignore_errors=True)
    stage.mkdir(parents=True)
    try:
        yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def _presentation(workspace: Workspace, target: str) -> dict[str, object]:
    return {
        "label": workspace.label(target),
        "unit": workspace.unit(target),
        "hide_prices": workspace.settings.targets[target].hide_prices,
    }


def _aside(place: Path, revision: int) -> Path:
    return place.with_name(f"{place.name}-revision-{revision}")


def _manifest(folder: Path) -> dict[str, Any]:
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads((folder / _MANIFEST).read_bytes()))
    return {}
