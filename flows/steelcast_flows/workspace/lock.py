"""One writer at a time. Both locks end with their process, so neither can go stale."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from steelcast_schemas.errors import SteelcastError

_LOG = logging.getLogger(__name__)
_ADVISORY_KEY = int.from_bytes(b"steelcas")


@contextmanager
def exclusive(folder: Path, engine: sa.Engine, patience_minutes: float) -> Iterator[None]:
    """Wait for other users of the folder and of a shared database. May be nested."""
    busy = SteelcastError(
        f"Another steelcast is still working on {folder} after {patience_minutes:g} minutes. "
        "Let it finish or stop it, then try again."
    )
    lock = FileLock(folder / ".lock", is_singleton=True)
    with ExitStack() as held:
        try:
            held.enter_context(lock.acquire(timeout=0))
        except Timeout:
            _LOG.info("Waiting for another steelcast that is working on %s", folder)
            try:
                held.enter_context(lock.acquire(timeout=60 * patience_minutes))
            except Timeout:
                raise busy from None
        if lock.lock_counter == 1 and engine.dialect.name == "postgresql":
            connection = held.enter_context(engine.connect())
            if not connection.scalar(sa.select(sa.func.pg_try_advisory_lock(_ADVISORY_KEY))):
                raise SteelcastError(
                    "Another steelcast, in another folder, is working on this database. "
                    "Try again when it has finished."
                )
            connection.commit()
        yield
