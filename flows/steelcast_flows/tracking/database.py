"""Care of MLflow's own database: creating it safely, and following a workspace that moved."""

import logging
import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path, PurePosixPath

import sqlalchemy as sql
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore
from mlflow.tracking._tracking_service.utils import _artifact_repos_cache

from steelcast_flows.store.connection import sqlite_damage

_LOG = logging.getLogger(__name__)
_CONNECT_SECONDS = 5
_PATH_COLUMNS = (
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
    ("experiments", "artifact_location"),
)


def sqlite_uri(path: Path) -> str:
    return sql.URL.create("sqlite", database=str(path)).render_as_string()


def prepare_sqlite(path: Path, artifacts: Path) -> None:
    """Create or replace the file, or copy it before another release of MLflow migrates it."""
    major, minor = version("mlflow").split(".")[:2]
    release = 1000 * int(major) + int(minor)
    if path.exists() and (damage := sqlite_damage(path)):
        _set_aside(path, damage)
    if not path.exists():
        _create(path, artifacts)
    with closing(sqlite3.connect(path)) as database:
        (written_by,) = database.execute("PRAGMA user_version").fetchone()
        if written_by < release:
            if written_by:
                copy = path.with_name(f"mlflow-{written_by // 1000}.{written_by % 1000}.db")
                with closing(sqlite3.connect(copy)) as backup:
                    database.backup(backup)
            database.execute(f"PRAGMA user_version = {release}")


def _set_aside(path: Path, damage: str) -> None:
    name = f"{path.stem}-damaged-{datetime.now(UTC):%Y-%m-%dT%H%M%S}Z{path.suffix}"
    for ending in ("-journal", "-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            path.with_name(path.name + ending).rename(path.with_name(name + ending))
    _LOG.warning(
        "%s is damaged (%s) and was renamed %s. `steelcast run` logs the issued forecasts again.",
        *(path.name, damage, name),
    )


def _create(path: Path, artifacts: Path) -> None:
    """Build it aside: MLflow cannot resume migrations that were interrupted."""
    aside = path.with_name(f".{path.name}.new")
    shutil.rmtree(aside, ignore_errors=True)
    aside.mkdir()
    store = SqlAlchemyStore(sqlite_uri(aside / path.name), artifacts.as_uri())  # type: ignore[no-untyped-call]
    store.engine.dispose()
    (aside / path.name).replace(path)
    shutil.rmtree(aside)


def check_reachable(uri: str) -> None:
    """Fail at once, where MLflow would retry for minutes."""
    timeout = {"connect_timeout": _CONNECT_SECONDS} if uri.startswith("postgresql") else {}
    sql.create_engine(uri, poolclass=sql.NullPool, connect_args=timeout).connect().close()


def follow_move(uri: str, artifacts: Path) -> None:
    """MLflow stores absolute paths. Rewrite those of every experiment whose folder is now here."""
    engine = sql.create_engine(uri, poolclass=sql.NullPool)
    with engine.begin() as database:
        for old in database.scalars(sql.text("SELECT artifact_location FROM experiments")).all():
            here = artifacts / PurePosixPath(old).name
            if old == here.as_uri() or not here.is_dir():
                continue
            _artifact_repos_cache.clear()  # Or this process would go on writing to the old place.
            for table, name in _PATH_COLUMNS:
                column = sql.column(name, sql.Text)
                rest = sql.func.substr(column, len(old) + 1, type_=sql.Text)
                database.execute(
                    sql.update(sql.table(table, column))
                    .where(column.startswith(old, autoescape=True))
                    .values({name: here.as_uri() + rest})
                )
