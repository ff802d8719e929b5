"""The `outputs` folder: a function of the ledger, the settings and the alerts that are open."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd

from steelcast_flows.export.atomic import write_bytes, write_text
from steelcast_flows.export.tables import write_table
from steelcast_flows.store.ledger import Entry, issued_ids
from steelcast_flows.workspace import Workspace
from steelcast_schemas.alerts import Finding
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice

_MANIFEST = "issue.json"
_PAGE = "report.html"
_DESCRIBED = (
    *("id", "target", "origin", "revision", "reason"),
    *("as_of", "made_afterwards", "code_version", "unit", "state"),
)
# The page and the workbook, with the copies of them that are set aside.
_FOR_READERS = ("report*.html", "forecast*.xlsx")


def folder_of(workspace: Workspace, entry: Entry) -> Path:
    """`<target>/<origin>`, or `<origin>-revision-<n>` once another has taken that place."""
    place = workspace.outputs / entry.target / str(entry.origin)
    return _aside(place, entry.revision) if entry.replaced else place


def plan_files(workspace: Workspace) -> list[Path]:
    """The purchasing plan's page, workbook and table."""
    return [workspace.outputs / f"plan.{suffix}" for suffix in ("html", "xlsx", "csv")]


def manifest_of(workspace: Workspace, entry: Entry) -> dict[str, Any]:
    """What the entry's folder says of itself. Empty if it is missing or another's."""
    manifest = _manifest(folder_of(workspace, entry))
    return manifest if manifest.get("id") == entry.id else {}


def refuse_unknown_outputs(workspace: Workspace) -> None:
    """Going on with a missing or older database would overwrite what was issued."""
    # Read first, because a run in progress writes its outputs after its ledger.
    folders = sorted(workspace.outputs.glob("[!.]*/*/"))
    ids = {folder: manifest["id"] for folder in folders if (manifest := _manifest(folder))}
    has_store = workspace.has_store()  # Refuses a database that is damaged or too new.
    if not ids:
        return
    if not has_store:
        template = (
            "The folder `outputs` holds issued forecasts, but their database is missing. Restore "
            "a backup or correct [storage], or move that folder away to start afresh."
        )
        raise SteelcastError(Notice("missing_database", template))
    known = issued_ids(workspace.engine)
    if unknown := [f"{at.parent.name}/{at.name}" for at, id in ids.items() if id not in known]:
        template = (
            "The database is older than the folder `outputs`: it lacks {count} of the issued "
            "forecasts there, such as {example}. Restore the newest database or correct "
            "[storage], or move those forecasts' folders away to go on without them."
        )
        raise SteelcastError(
            Notice("older_database", template, count=len(unknown), example=unknown[-1])
        )


def remove_shown_prices(workspace: Workspace) -> None:
    """Delete what shows a price that is now hidden. It is drawn again if the run gets that far."""
    for target, block in workspace.settings.targets.items():
        for folder in (workspace.outputs / target).glob("*/") if block.hide_prices else ():
            if not _manifest(folder).get("hide_prices"):
                for shared in (workspace.overview, *plan_files(workspace)[:-1]):
                    shared.unlink(missing_ok=True)
                for file in _for_readers(folder):
                    file.unlink()


def is_published(workspace: Workspace, entry: Entry, alerts: Sequence[Finding] | None) -> bool:
    """Whether its files are whole and up to date. Only the newest forecast is given `alerts`."""
    manifest = {"state": "", "alerts": "", **manifest_of(workspace, entry)}
    wanted = {
        "id": entry.id,
        "state": entry.state,
        "hide_prices": workspace.settings.targets[entry.target].hide_prices,
    }
    if alerts is not None:
        wanted |= {"label": workspace.label(entry.target), "alerts": _fingerprint(alerts)}
    folder = folder_of(workspace, entry)
    return wanted.items() <= manifest.items() and all(
        _is_whole(folder / name, manifest) for name in manifest["files"]
    )


def unpublished(
    workspace: Workspace, entry: Entry, alerts: Sequence[Finding] | None
) -> list[Entry]:
    """What to draw, in order, to make its folder whole: the entry, its newest update, or both."""
    updates = workspace.store.ledger.updates(entry)[-1:]
    if not is_published(workspace, entry, alerts):
        return [entry, *updates]
    return [one for one in updates if manifest_of(workspace, entry).get("update") != one.update]


def write_update(workspace: Workspace, update: Entry, page: bytes) -> None:
    """Into a folder that is whole: the newest update's page, and a table for each day's last."""
    folder, before = folder_of(workspace, update), manifest_of(workspace, update)
    ledger = workspace.store.ledger
    by_day = {f"update-{one.as_of}.csv": one for one in ledger.updates(update)}
    with staging(workspace) as stage:
        for name, one in by_day.items():
            write_table(workspace.labelled(ledger.forecast(one)), stage / name)
        write_bytes(stage / _PAGE, page)
        new = sorted(stage.iterdir())
        sums = before.get("sha256", {}) | {file.name: _checksum(file) for file in new}
        names = sorted({*before["files"], *by_day})
        _write_manifest(stage, {**before, "update": update.update, "files": names, "sha256": sums})
        first_page = folder / "report-as-issued.html"
        if "update" not in before and not first_page.exists():
            write_bytes(first_page, (folder / _PAGE).read_bytes())
        _move_in(new, stage, folder, before)


def write_outputs(
    workspace: Workspace,
    entry: Entry,
    backtest: pd.DataFrame | None,
    pages: Mapping[str, bytes],
    alerts: Sequence[Finding] | None,
) -> None:
    """A new folder appears whole. Without a `backtest`, the `pages` are from the ledger alone."""
    folder = folder_of(workspace, entry)
    if (held := _manifest(folder).get("revision", entry.revision)) < entry.revision:
        shutil.rmtree(_aside(folder, held), ignore_errors=True)
        folder.rename(_aside(folder, held))
    before = manifest_of(workspace, entry)
    manifest = {name: getattr(entry, name) for name in _DESCRIBED} | {
        "label": workspace.label(entry.target),
        "hide_prices": workspace.settings.targets[entry.target].hide_prices,
        "alerts": _fingerprint(alerts or ()),
        "in_full": backtest is not None,
    }
    _keep_what_would_be_lost(folder, before, in_full=backtest is not None)
    kept = [name for name in before.get("files", ()) if (folder / name).exists()]
    tables = {"forecast.csv": workspace.store.ledger.forecast(entry), "backtest.csv": backtest}
    with staging(workspace) as stage:
        for name, table in tables.items():
            if table is not None and (name not in kept or before["label"] != manifest["label"]):
                write_table(workspace.labelled(table), stage / name)
        for name, content in pages.items():
            write_bytes(stage / name, content)
        new = sorted(stage.iterdir())
        files = {name: folder / name for name in kept} | {file.name: file for file in new}
        manifest["files"] = sorted(files)
        manifest["sha256"] = {name: _checksum(files[name]) for name in sorted(files)}
        _write_manifest(stage, manifest)
        if not folder.exists():
            folder.parent.mkdir(exist_ok=True)
            stage.rename(folder)
            return
        _move_in(new, stage, folder, before)


def _move_in(new: Sequence[Path], stage: Path, folder: Path, before: Mapping[str, Any]) -> None:
    if before:  # If this is cut short, the new files must not pass for altered ones.
        _write_manifest(folder, {**before, "sha256": {}})
    for file in [*new, stage / _MANIFEST]:
        file.replace(folder / file.name)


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


def _keep_what_would_be_lost(folder: Path, before: Mapping[str, Any], in_full: bool) -> None:
    """A file that someone changed may hold their work, and a full page may be the last one."""
    last_in_full = before.get("in_full", True) and not in_full
    for name in before.get("files", ()):
        if not (file := folder / name).exists():
            continue
        if not file.stat().st_size:
            file.unlink()
        elif not _is_whole(file, before):
            file.replace(file.with_stem(f"{file.stem}-altered"))
        elif last_in_full and file in _for_readers(folder):
            updated = file.name == _PAGE and "update" in before
            file.replace(file.with_stem(f"{file.stem}-as-{'updated' if updated else 'issued'}"))


def _is_whole(file: Path, manifest: Mapping[str, Any]) -> bool:
    if not file.is_file() or not file.stat().st_size:
        return False
    # Reading every file at every run would be slow, so only those touched since are read.
    untouched = file.stat().st_mtime_ns < file.with_name(_MANIFEST).stat().st_mtime_ns
    recorded = manifest.get("sha256", {}).get(file.name)
    return untouched or recorded is None or recorded == _checksum(file)


def _for_readers(folder: Path) -> list[Path]:
    return [file for pattern in _FOR_READERS for file in folder.glob(pattern)]


def _fingerprint(alerts: Iterable[Finding]) -> str:
    lines = sorted(f"{alert.key} {alert.message}" for alert in alerts)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16] if lines else ""


def _checksum(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _aside(place: Path, revision: int) -> Path:
    return place.with_name(f"{place.name}-revision-{revision}")


def _write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    write_text(folder / _MANIFEST, json.dumps(manifest, default=str, indent=2) + "\n")


def _manifest(folder: Path) -> dict[str, Any]:
    with suppress(FileNotFoundError, ValueError, TypeError):
        manifest = dict(json.loads((folder / _MANIFEST).read_bytes()))
        if {"id", "revision", "label", "files"} <= manifest.keys():
            return manifest
    return {}
