"""Past origins' member forecasts, kept so that next month refits only the new origin."""

from collections import UserDict
from collections.abc import Mapping

import sqlalchemy as sa

from steelcast_flows.store.schema import CACHE


class WatchedCache(UserDict[str, bytes]):
    """A cache in memory that knows which of its entries were read or written."""

    def __init__(self, entries: Mapping[str, bytes]) -> None:
        self.data = dict(entries)
        self.used: dict[str, bytes] = {}

    def __getitem__(self, key: str) -> bytes:
        self.used[key] = self.data[key]
        return self.data[key]

    def __setitem__(self, key: str, value: bytes) -> None:
        self.used[key] = self.data[key] = value


class StoredCache:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def load(self, target: str) -> dict[str, bytes]:
        query = sa.select(CACHE.c.key, CACHE.c.value).where(CACHE.c.target == target)
        with self._engine.connect() as connection:
            return {row.key: row.value for row in connection.execute(query)}

    def save(self, target: str, entries: Mapping[str, bytes], only: bool, kept: int = 0) -> None:
        """Holding `only` what the target's newest forecast used bounds the cache's size.

        Other entries are spared until the cache holds more than `kept` times as many.
        """
        mine = CACHE.c.target == target
        with self._engine.begin() as connection:
            held = set(connection.scalars(sa.select(CACHE.c.key).where(mine)))
            outgrown = len(held) > kept * len(entries)
            if only and outgrown and (stale := [{"stale": key} for key in held - entries.keys()]):
                deletion = CACHE.delete().where(mine, CACHE.c.key == sa.bindparam("stale"))
                connection.execute(deletion, stale)
            if new := [{"key": key, "value": entries[key]} for key in entries.keys() - held]:
                connection.execute(CACHE.insert().values(target=target), new)
