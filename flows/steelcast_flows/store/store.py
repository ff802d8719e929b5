"""The database as one object."""

import sqlalchemy as sa

from steelcast_flows.store.approvals import Approvals
from steelcast_flows.store.archive import Archive
from steelcast_flows.store.cache import StoredCache
from steelcast_flows.store.episodes import EpisodeLog
from steelcast_flows.store.ledger import Ledger
from steelcast_flows.store.schema import METADATA


class Store:
    def __init__(self, engine: sa.Engine) -> None:
        self.alerts = EpisodeLog(engine)
        self.approvals = Approvals(engine)
        self.archive = Archive(engine)
        self.ledger = Ledger(engine)
        self.cache = StoredCache(engine)

    @classmethod
    def empty(cls) -> "Store":
        """A store in memory: what a workspace that has never run looks like to a reader."""
        engine = sa.create_engine("sqlite://", poolclass=sa.StaticPool)
        METADATA.create_all(engine)
        return cls(engine)
