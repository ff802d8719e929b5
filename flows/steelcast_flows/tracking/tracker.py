"""The connection to MLflow: the workspace's own store, a database or a tracking server."""

import logging
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote, urlsplit
from uuid import uuid4

from filelock import FileLock

from steelcast_flows.runtime.environment import prepare
from steelcast_flows.tracking.layout import run_link
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Quoted

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Experiment

UI_PORT = 5000
ID_TAG = "steelcast.id"
_LOCK_SECONDS = 600
_LARGEST_PAGE = 50_000
_CLIENT_SETTINGS = {
    # A retried request can create a run twice, and the next monthly run tries again anyway.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_UV_AUTO_DETECT": "false",
}


class TrackingError(SteelcastError):
    """MLflow could not be reached or written to. Nothing else is affected."""


class Logged(NamedTuple):
    run_id: str
    link: str


@dataclass(frozen=True)
class Tracker:
    """Where a workspace's MLflow is. Without `uri`, it is SQLite in the folder `root`."""

    root: Path
    uri: str | None = field(default=None, repr=False)

    @property
    def is_server(self) -> bool:
        return (self.uri or "").startswith(("http://", "https://"))

    @property
    def artifacts(self) -> Path:
        return self.root.resolve() / "mlartifacts"

    @property
    def address(self) -> str:
        """Of the UI: the tracking server's, or the one that `steelcast ui` serves."""
        if not self.is_server:
            return f"http://127.0.0.1:{UI_PORT}"
        parts = urlsplit(str(self.uri))
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"

    def where(self, link: str) -> str:
        """A link into the UI, with the command that serves it if nothing else does."""
        command = f"steelcast ui --workspace {shlex.quote(str(self.root))}"
        return link if self.is_server else f"{link}, after `{command}`"

    def logged(self, experiment_id: str, run_id: str) -> Logged:
        return Logged(run_id, run_link(self.address, experiment_id, run_id))

    @contextmanager
    def connect(self) -> Iterator["MlflowClient"]:
        """A client, one process at a time. Any failure inside becomes a `TrackingError`."""
        try:
            with FileLock(self.root / ".mlflow.lock", timeout=_LOCK_SECONDS):
                client = self._client
                try:
                    yield client
                except BaseException:
                    with suppress(Exception):
                        _end_open_runs(client, "FAILED")
                    raise
        except Exception as error:
            template = (
                "MLflow failed ({cause}). Check that it is up and can be written to, and `mlflow` "
                "under [storage] in steelcast.toml."
            )
            cause = Quoted(self._cause(error))
            raise TrackingError(Notice("mlflow_failed", template, cause=cause)) from None

    def experiment(self, client: "MlflowClient", name: str, tags: Mapping[str, str]) -> str:
        """The id of the experiment of that name, which is created or restored if need be."""
        if found := client.get_experiment_by_name(name):
            if found.lifecycle_stage == "deleted":
                client.restore_experiment(found.experiment_id)
            return str(found.experiment_id)
        location = None
        if not self.is_server:
            folder = self.artifacts / uuid4().hex
            folder.mkdir(parents=True)
            location = folder.as_uri()
        return str(client.create_experiment(name, location, {**tags, "made_by": "steelcast"}))

    @cached_property
    def _client(self) -> "MlflowClient":
        """Tidying up reads every experiment, so it is done once and not for each target."""
        client = self._open()
        _end_open_runs(client, "KILLED")
        return client

    def _open(self) -> "MlflowClient":
        prepare()
        for name, value in _CLIENT_SETTINGS.items():
            os.environ.setdefault(name, value)
        from mlflow import MlflowClient

        # Its warnings quote the URI, with the password, and its errors come with a traceback.
        logging.getLogger("mlflow").setLevel(logging.CRITICAL)
        if self.is_server:
            return MlflowClient(self.uri, self.uri)

        from steelcast_flows.tracking import database

        if self.uri:
            uri = re.sub("^postgres://", "postgresql://", self.uri)
            database.check_reachable(uri)
        else:
            # A pooled connection would go on using a file that has been deleted or replaced.
            os.environ.setdefault("MLFLOW_SQLALCHEMYSTORE_POOLCLASS", "NullPool")
            file = self.root.resolve() / "mlflow.db"
            database.prepare_sqlite(file, self.artifacts)
            uri = database.sqlite_uri(file)
        client = MlflowClient(uri, uri)
        database.follow_move(uri, self.artifacts)
        return client

    def _cause(self, error: BaseException) -> str:
        """The innermost error's words, on one line and without the password."""
        while inner := error.__cause__ or (
            None if error.__suppress_context__ else error.__context__
        ):
            error = inner
        text = str(error).replace(f"{self.root}{os.sep}", "") or type(error).__name__
        credentials = (self.uri or "").partition("://")[2].rpartition("@")[0]
        if password := credentials.partition(":")[2]:
            text = text.replace(password, "***").replace(unquote(password), "***")
        return " ".join(text.split())[:300]


def own_experiments(client: "MlflowClient") -> list["Experiment"]:
    return client.search_experiments(
        max_results=_LARGEST_PAGE, filter_string="tags.made_by = 'steelcast'", order_by=["name"]
    )


def _end_open_runs(client: "MlflowClient", status: str) -> None:
    """End steelcast's runs that are still open. Under the lock, nobody is writing them.

    On a shared server that may catch another workspace's run; its owner then marks it finished.
    """
    ours = own_experiments(client)
    running = f"attributes.status = 'RUNNING' AND tags.`{ID_TAG}` LIKE '%'"
    for run in client.search_runs([e.experiment_id for e in ours], running) if ours else ():
        client.set_terminated(run.info.run_id, status)
