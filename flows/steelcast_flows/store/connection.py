"""Connecting to SQLite or PostgreSQL, and saying in one line what went wrong there."""

import os
import re
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa
from sqlalchemy.engine import ExceptionContext

from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.settings import VARIABLE

_PATIENCE_SECONDS = 60


class StoreError(SteelcastError):
    """The database could not be reached, read or written."""


def expand(url: str) -> str:
    """Put each `${VARIABLE}` in, escaped unless it is the whole URL."""

    def value(match: re.Match[str]) -> str:
        if not (text := os.environ.get(match[1])):
            raise SteelcastError(f"[storage] needs the variable {match[1]}. Set it.")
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


def _take_over_transactions(connection: Any, _record: object) -> None:
    connection.isolation_level = None


def _explain(context: ExceptionContext) -> None:
    if context.engine is None or not isinstance(context.sqlalchemy_exception, sa.exc.DBAPIError):
        return
    url = context.engine.url
    reason = str(context.original_exception).strip().partition("\n")[0]
    if url.get_backend_name() == "sqlite":
        place, remedy = url.database, "Check the disk's space and permissions, or restore a backup."
    else:
        place, remedy = f"'{url.database}'", "Check the server, and `database` under [storage]."
    raise StoreError(f"The database {place} failed: {reason}. {remedy}")
