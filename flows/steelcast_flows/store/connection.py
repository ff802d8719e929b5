"""Connecting to SQLite or PostgreSQL, and saying in one line what went wrong there."""

import os
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa
from sqlalchemy.engine import ExceptionContext

from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice
from steelcast_schemas.settings import VARIABLE

_PATIENCE_SECONDS = 60


class StoreError(SteelcastError):
    """The database could not be reached, read or written."""


def expand(url: str) -> str:
    """Put each `${VARIABLE}` in, escaped unless it is the whole URL."""

    def value(match: re.Match[str]) -> str:
        if not (text := os.environ.get(match[1])):
            template = "[storage] needs the variable {name}. Set it."
            raise SteelcastError(Notice("unset_variable", template, name=match[1]))
        return text if match[0] == url else quote(text, safe="")

    return VARIABLE.sub(value, url)


def postgres_url(url: str) -> sa.URL:
    expanded = expand(url)
    with suppress(sa.exc.ArgumentError, ValueError):
        if (parsed := sa.make_url(expanded)).get_backend_name() in ("postgresql", "postgres"):
            return parsed
    raise SteelcastError(
        "A database under [storage] is not a PostgreSQL URL. Write it as "
        "postgresql://user:${PASSWORD}@host/name, or leave it out to use SQLite."
    )


def connect(url: sa.URL) -> sa.Engine:
    """An engine that holds no connection between uses, so there is nothing to close."""
    if url.get_backend_name() == "sqlite":
        engine = sa.create_engine(
            url, poolclass=sa.NullPool, connect_args={"timeout": _PATIENCE_SECONDS}
        )
        # The driver leaves schema changes out of its own transactions, and a migration that is
        # interrupted must roll back whole.
        sa.event.listen(engine, "connect", _take_over_transactions)
        sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    else:
        try:
            engine = sa.create_engine(
                url.set(drivername="postgresql+psycopg"),
                poolclass=sa.NullPool,
                connect_args={"connect_timeout": 10},
            )
        except ImportError:
            raise SteelcastError(
                "PostgreSQL needs a driver. Install it with: pip install 'steelcast[postgres]'"
            ) from None
    sa.event.listen(engine, "handle_error", _explain)
    return engine


def sqlite_damage(file: Path) -> str | None:
    """What is wrong with the file's content. A locked file or a full disk is raised instead."""
    try:
        with closing(sqlite3.connect(file, timeout=_PATIENCE_SECONDS)) as database:
            (found,) = database.execute("PRAGMA quick_check(1)").fetchone()
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                return "it is empty"
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        return str(error)
    return None if found == "ok" else "some of its pages are malformed"


def _take_over_transactions(connection: Any, _record: object) -> None:
    connection.isolation_level = None


def _explain(context: ExceptionContext) -> None:
    if context.engine is None or not isinstance(context.sqlalchemy_exception, sa.exc.DBAPIError):
        return
    url = context.engine.url
    reason = str(context.original_exception).strip().partition("\n")[0]
    if url.get_backend_name() == "sqlite":
        place = Path(url.database or "").name
        remedy = "Check the disk's space and permissions, or restore a backup."
    else:
        place, remedy = f"'{url.database}'", "Check the server, and `database` under [storage]."
    template = "The database {place} failed: {reason}. {remedy}"
    raise StoreError(Notice("database", template, place=place, reason=reason, remedy=remedy))
