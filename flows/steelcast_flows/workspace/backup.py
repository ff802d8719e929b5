"""A consistent copy of a workspace, which is itself a workspace."""

import logging
import os
import shutil
import sqlite3
import subprocess
from contextlib import AbstractContextManager, closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

from steelcast_flows.store.connection import expand, postgres_url, sqlite_damage
from steelcast_flows.tracking.tracker import Tracker
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice
from steelcast_schemas.series import FileSeries
from steelcast_schemas.settings import FILE_NAME, Settings, StorageSettings

DATABASE_FILE = "steelcast.db"

_LOG = logging.getLogger(__name__)
_LEDGER_DUMP, _MLFLOW_DUMP = "steelcast.dump", "mlflow.dump"
_SERVER_MARK = "mlflow-server.txt"
_HEADER_BYTES = 128


class Original(Protocol):
    """What is copied. A folder backs itself up before a migration, so it is not imported here."""

    root: Path
    settings: Settings

    @property
    def outputs(self) -> Path: ...

    @property
    def tracker(self) -> Tracker: ...

    def lock(self) -> AbstractContextManager[None]: ...


def back_up(workspace: Original, to: Path | None = None) -> Path:
    """Copy the settings, databases, models, outputs and price files. Returns the new folder."""
    with workspace.lock():
        stamp = f"{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}"[:-3]
        folder = (to or workspace.root / "backups" / f"{stamp}Z").resolve()
        trees = [workspace.outputs, workspace.root / "mlartifacts"]
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise SteelcastError(f"{folder} is not an empty folder. Name a new one.")
        if any(map(folder.is_relative_to, trees)):
            raise SteelcastError(f"{folder} would be part of its own copy. Name another folder.")
        unfinished = folder.with_name(f".{folder.name if to else 'backup'}.unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        try:
            unfinished.mkdir(parents=True)
            _copy_databases(workspace, unfinished)
            for tree in filter(Path.is_dir, trees):
                shutil.copytree(tree, unfinished / tree.name)
            _copy_files(workspace, unfinished)
            unfinished.replace(folder)
        except (OSError, sqlite3.Error) as error:
            raise SteelcastError(
                f"The backup to {folder} failed: {str(error)[:200]}. Check the disk's space and "
                "permissions."
            ) from None
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)
    return folder


def left_out(workspace: Original) -> list[str]:
    """What a workspace uses that a backup does not hold."""
    outside = [file for file in _price_files(workspace) if not file.is_relative_to(workspace.root)]
    parts = [f"{file}, which lies outside the workspace" for file in outside]
    return [*parts, "the MLflow server's store"] if workspace.tracker.is_server else parts


def can_back_up(storage: StorageSettings) -> bool:
    return not storage.database or bool(shutil.which("pg_dump"))


def refuse_live_database(root: Path, storage: StorageSettings) -> None:
    """A backup holds dumps, while its settings still name the databases that they came from."""
    for url, name in ((storage.database, _LEDGER_DUMP), (storage.mlflow, _MLFLOW_DUMP)):
        if url and (root / name).exists() and _may_come_from(root / name, url):
            template = (
                "This folder is a backup, and [storage] still names the database that {dump} came "
                "from, so nothing was opened. Restore the dump into a new database with "
                "pg_restore, name that one under [storage], and move the dump out of the folder."
            )
            raise SteelcastError(Notice("backup_of_live_database", template, dump=name))


def kept_from_server(root: Path, storage: StorageSettings) -> Notice | None:
    """If this is a backup of a workspace that logs to a tracking server, why it does not."""
    mark = root / _SERVER_MARK
    if not mark.exists() or mark.read_text(encoding="utf-8").strip() != storage.mlflow:
        return None
    template = (
        "This folder is a backup, so it logs to an MLflow store of its own and not to the tracking "
        "server. If it has taken the original's place, delete {mark}."
    )
    return Notice("backup_of_live_server", template, mark=_SERVER_MARK)


def _may_come_from(dump: Path, url: str) -> bool:
    """The header of pg_dump's custom format gives the database's name, after its length."""
    if expand(url).startswith(("http://", "https://")):
        return False
    name = (postgres_url(url).database or "").encode()
    with dump.open("rb") as file:
        header = file.read(_HEADER_BYTES)
    named = len(name).to_bytes(4, "little") + name in header
    return named or not name or not header.startswith(b"PGDMP")


def _copy_databases(workspace: Original, folder: Path) -> None:
    storage = workspace.settings.storage
    if storage.database:
        _dump_postgres(storage.database, folder / _LEDGER_DUMP)
    else:
        _copy_sqlite(workspace.root / DATABASE_FILE, folder, "Restore an earlier backup.")
    try:
        if not storage.mlflow:
            _copy_sqlite(workspace.root / "mlflow.db", folder, "")
        elif expand(storage.mlflow).startswith(("http://", "https://")):
            (folder / _SERVER_MARK).write_text(storage.mlflow + "\n", encoding="utf-8")
        else:
            # Even if it stays empty, this file keeps the copy away from the live database.
            (folder / _MLFLOW_DUMP).touch()
            _dump_postgres(storage.mlflow, folder / _MLFLOW_DUMP)
    except SteelcastError as error:
        _LOG.warning(
            "Not in the backup: MLflow's database. %s The ledger is saved, and `steelcast run` "
            "logs the issued forecasts again from it.",
            error,
        )


def _copy_sqlite(source: Path, folder: Path, remedy: str) -> None:
    if not source.exists():
        return
    if damage := sqlite_damage(source):
        raise SteelcastError(f"{source.name} is damaged ({damage}). {remedy}".strip())
    copy = folder / source.name
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(copy)) as new:
        old.backup(new)


def _dump_postgres(setting: str, file: Path) -> None:
    if not (program := shutil.which("pg_dump")):
        raise SteelcastError("Backing up PostgreSQL needs pg_dump. Install its client programs.")
    url = postgres_url(setting)
    # Anyone on the machine can read a command line, so the password goes by the environment.
    password = url.password or url.query.get("password")
    public = url.difference_update_query(["password"])._replace(
        drivername="postgresql", password=None
    )
    done = subprocess.run(
        [program, "--format=custom", "--no-password", f"--file={file}", f"--dbname={public}"],
        env={**os.environ, **({"PGPASSWORD": str(password)} if password else {})},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        reason = " ".join(done.stderr.split())
        raise SteelcastError(f"{reason}. Put that right, then back up again.")


def _copy_files(workspace: Original, folder: Path) -> None:
    for file in (workspace.root / FILE_NAME, *_price_files(workspace)):
        if file.is_relative_to(workspace.root) and file.is_file():
            copy = folder / file.relative_to(workspace.root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, copy)


def _price_files(workspace: Original) -> list[Path]:
    blocks = workspace.settings.series.values()
    names = {block.path for block in blocks if isinstance(block, FileSeries)}
    names |= {curve.path for curve in workspace.settings.curves.values()}
    return sorted(
        Path(os.path.normpath(workspace.root / Path(name).expanduser())) for name in names
    )
