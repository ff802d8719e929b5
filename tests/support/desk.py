"""A small workspace on a file of simulated prices, and ways to look inside it."""

import json
import sqlite3
from contextlib import closing
from datetime import date

import pandas as pd

from steelcast.data.simulation import simulated_market
from steelcast_flows.pipeline import ingestion
from steelcast_flows.pipeline.failure import checked_run
from steelcast_flows.pipeline.run import Run
from steelcast_flows.pipeline.steps import run_steps
from steelcast_flows.workspace import Workspace

MARKET = simulated_market("2024-12", months=54)
QUICK_MODEL = '[model]\nmembers = ["no_change", "damped_trend"]\nhorizon = 3\nwindow = 12\n'


def run_day(month):
    """The first scheduled day on which that month's prices are out."""
    following = pd.Period(month, "M") + 1
    return date(following.year, following.month, 12)


class Desk:
    """Each series is `<name>.csv`. Ore stands in for a service, so losing its file is an outage."""

    def __init__(self, root, targets=None, extra=""):
        self.root, self.settings = root, root / "steelcast.toml"
        self.targets = targets or {"steel": ["iron_ore"]}
        root.mkdir(exist_ok=True)
        text = QUICK_MODEL
        for name, drivers in self.targets.items():
            text += f"[targets.{name}]\ndrivers = {json.dumps(drivers)}\n"
            text += f'[series.{name}]\nsource = "file"\npath = "{name}.csv"\ndelay_days = 10\n'
        text += '[series.iron_ore]\nsource = "fred"\nid = "iron_ore"\ndelay_days = 10\n'
        self.settings.write_text(text + extra)
        self.publish("2024-06")

    @classmethod
    def at(cls, root):
        """The desk that is already in a folder."""
        desk = cls.__new__(cls)
        desk.root, desk.settings = root, root / "steelcast.toml"
        desk.targets = Workspace.open(root).targets
        return desk

    @property
    def workspace(self):
        return Workspace.open(self.root)

    def publish(self, month, market=MARKET):
        self.month = month
        for name in [*self.targets, "iron_ore"]:
            market.loc[:month, [name]].to_csv(self.root / f"{name}.csv")

    def edit(self, old, new):
        text = self.settings.read_text()
        assert old in text
        self.settings.write_text(text.replace(old, new))

    def run(self, as_of="2024-07-12", **options):
        """A whole run, without Prefect."""
        plain = {"reissue": None, "dry_run": False, "accept": None, "targets": None}
        return run_steps(checked_run(str(self.root), as_of, str(self.root), **(plain | options)))

    def arguments(self, as_of="2024-07-12"):
        return "run", "--workspace", self.root, "--from-files", self.root, "--as-of", as_of

    def ingest(self, as_of="2024-07-12", accept=(), dry_run=False):
        """The flow's first three steps, without Prefect."""
        run = Run(str(self.root), as_of, str(self.root), None, dry_run, accept, ())
        ingestion.validate_series(run, ingestion.fetch_series(run))
        ingestion.archive_series(run)
        return run

    def entries(self, target=None):
        return self.workspace.store.ledger.entries(target)

    def files(self):
        """Every file but the lock and Prefect's own, with its content."""
        paths = (path for path in self.root.rglob("*") if path.is_file())
        named = ((path.relative_to(self.root).as_posix(), path) for path in paths)
        own = (".prefect/", ".lock")
        return {name: path.read_bytes() for name, path in named if not name.startswith(own)}

    def sql(self, statement, file="steelcast.db"):
        with closing(sqlite3.connect(self.root / file)) as database, database:
            return database.execute(statement).fetchall()
