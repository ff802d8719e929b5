"""Write `workspaces.tar.xz`: two small workspaces of simulated prices, as a release left them.

Run it with that release's Python, from the root of a checkout of it:

    .venv/bin/python PATH/TO/write_workspaces.py PATH/TO/workspaces.tar.xz

One is on SQLite and one on PostgreSQL, whose database is in `database.sql`. Each has issued from
2024-06, corrected that, and issued from 2024-07, and has an alert open that a channel is owed.
"""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import gettempdir

sys.path.insert(0, "")

from tests.support.desk import MARKET, Desk
from tests.support.postgres import PASSWORD, VARIABLE, postgres_server
from tests.support.servers import free_port


def fill(desk):
    desk.edit("[targets.steel]\n", '[targets.steel]\nunit = "EUR/t"\n')
    desk.run("2024-07-12")
    desk.edit("horizon = 3", "horizon = 4")
    desk.run("2024-07-19", reissue="A month more.")
    revised = MARKET.copy()
    revised.loc["2024-05", "iron_ore"] *= 1.25
    desk.publish("2024-07", revised)
    desk.run("2024-08-12")
    shutil.rmtree(desk.root / ".prefect")


def main(archive):
    folder = Path(gettempdir(), "steelcast-released")
    folder.mkdir()
    os.environ |= {VARIABLE: PASSWORD, "STEELCAST_WEBHOOK_URL": f"http://127.0.0.1:{free_port()}"}
    fill(Desk(folder / "sqlite"))
    with postgres_server() as server:
        url = server.create_database()
        storage = f'[storage]\ndatabase = "{url}"\nmlflow = "{url}"\n'
        fill(desk := Desk(folder / "postgresql", extra=storage))
        desk.edit(url, "URL")
        public = url.replace(f":${{{VARIABLE}}}", "")
        subprocess.run(
            [server.programs / "pg_dump", "--no-owner", "-f", folder / "database.sql", public],
            env={**os.environ, "PGPASSWORD": PASSWORD},
            check=True,
        )
    with tarfile.open(archive, "w:xz") as packed:
        for part in sorted(folder.iterdir()):
            packed.add(part, part.name)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main(sys.argv[1])
