"""A real PostgreSQL server on loopback, started from the system's own programs."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import pytest
import sqlalchemy as sa

from tests.support.servers import free_port

PASSWORD = "made-up p@ss/word"
VARIABLE = "STEELCAST_TEST_PASSWORD"


class Postgres:
    def __init__(self, programs, port):
        self.programs, self.port = programs, port
        self.env = {VARIABLE: PASSWORD}

    def create_database(self):
        """A new database's URL, as steelcast.toml would have it."""
        name = f"test_{uuid4().hex}"
        url = sa.URL.create(
            "postgresql+psycopg", "steel", PASSWORD, "127.0.0.1", self.port, "postgres"
        )
        engine = sa.create_engine(url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")
        with engine.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {name}")
        return f"postgresql://steel:${{{VARIABLE}}}@127.0.0.1:{self.port}/{name}"

    def restore(self, dump, url):
        self.run_client("pg_restore", url, dump)

    def run_client(self, program, url, *arguments):
        public = url.replace(f":${{{VARIABLE}}}", "")
        command = [self.programs / program, f"--dbname={public}", *arguments]
        subprocess.run(command, env={**os.environ, "PGPASSWORD": PASSWORD}, check=True)


@contextmanager
def postgres_server():
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if not found:
        pytest.skip("PostgreSQL is not installed")
    programs, port = Path(found).resolve().parent, free_port()
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with TemporaryDirectory(prefix="postgres-", dir="/tmp") as folder:

        def run(program, *arguments):
            command = [programs / program, "--pgdata=data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        run(
            "initdb",
            "--username=steel",
            "--auth=scram-sha-256",
            "--pwfile=password",
            "--no-sync",
            "--encoding=UTF8",
        )
        options = f"-h 127.0.0.1 -p {port} -k {folder} -F"
        run("pg_ctl", "start", "--wait", "--timeout=300", "--log=log", "-o", options)
        try:
            yield Postgres(programs, port)
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(scope="module")
def postgres():
    with postgres_server() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv(VARIABLE, PASSWORD)
        yield server
