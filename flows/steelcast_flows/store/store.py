"""The database as one object."""

import sqlalchemy as sa

from steelcast_flows.store.archive import Archive
from steelcast_flows.store.cache import StoredCache
from steelcast_flows.store.ledger import Ledger
from steelcast_flows.store.schema import ALERTS, METADATA
from steelcast_schemas.alerts import Episode


class Store:
    def __init__(self, engine: sa.Engine) -> None:
        self.engine = engine
        self.archive = Archive(engine)
        self.ledger = Ledger(engine)
        self.cache = StoredCache(engine)

    @classmethod
    def empty(cls) -> "Store":
        """A store in memory: what a workspace that has never run looks like to a reader."""
        engine = sa.create_engine("sqlite://", poolclass=sa.StaticPool)
        METADATA.create_all(engine)
        return cls(engine)

    def episodes(self) -> list[Episode]:
        """Every alert episode, oldest first."""
        with self.engine.connect() as connection:
            bodies = connection.scalars(sa.select(ALERTS.c.body).order_by(ALERTS.c.position))
            return [Episode.model_validate_json(body) for body in bodies]

    def save_episode(self, episode: Episode) -> None:
        body = episode.model_dump_json()
        change = ALERTS.update().where(ALERTS.c.id == episode.id).values(body=body)
        with self.engine.begin() as connection:
            if not connection.execute(change).rowcount:
                connection.execute(ALERTS.insert().values(id=episode.id, body=body))
