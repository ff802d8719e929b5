"""The monthly run, from Python."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from steelcast_flows.pipeline.failure import Withheld, alerting, checked_run, is_workspace
from steelcast_flows.pipeline.run import Run
from steelcast_flows.pipeline.summary import RunFailed, RunSummary
from steelcast_flows.runtime.environment import variables
from steelcast_flows.runtime.server import prefect_server

# Imported while the embedded server starts, which takes about as long.
_SLOW_IMPORTS = ("steelcast_flows.monthly", "steelcast_flows.tracking.database")


def run(
    workspace: str | os.PathLike[str] = ".",
    *,
    as_of: date | str | None = None,
    from_files: str | os.PathLike[str] | None = None,
    reissue: str | None = None,
    dry_run: bool = False,
    accept: Sequence[str] = (),
    targets: Sequence[str] = (),
) -> RunSummary:
    """Do what `steelcast run` does. If a target fails, `RunFailed` holds the others' summary."""
    request: dict[str, Any] = {
        "workspace": str(workspace),
        "as_of": as_of,
        "from_files": from_files and str(from_files),
        "reissue": reissue,
        "dry_run": dry_run,
        "accept": list(accept),
        "targets": list(targets),
    }
    # Whatever can be refused is refused before anything is started or written.
    checked = checked_run(**request) if is_workspace(workspace) else Run(**request)
    with alerting(workspace, dry_run), ExitStack() as stack:
        home = stack.enter_context(_prefect_home(checked))
        # Prefect would print a traceback for every error that the caller gets as one line.
        settings = {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL"}
        if not os.environ.get("PREFECT_API_URL"):
            settings |= {"PREFECT_HOME": str(home), "PREFECT_LOGGING_TO_API_ENABLED": "false"}
        stack.enter_context(variables(**settings))
        stack.enter_context(prefect_server(home, meanwhile=_SLOW_IMPORTS))

        from steelcast_flows.monthly import monthly

        request["as_of"] = as_of and checked.as_of
        try:
            return cast(RunSummary, monthly(**request))
        except RunFailed as failure:  # The caller may see the prices that Prefect may not.
            raise RunFailed(failure.summary) from None
        except Withheld as failure:
            raise failure.whole from None


@contextmanager
def _prefect_home(run: Run) -> Iterator[Path]:
    """A folder for this run alone. A dry run, or a first one that stores nothing, leaves none."""
    if run.dry_run:
        with TemporaryDirectory(prefix="steelcast-") as folder:
            yield Path(folder)
        return
    home = run.workspace.root / ".prefect"
    with run.workspace.lock():
        try:
            yield home
        finally:
            if not run.workspace.has_store():
                shutil.rmtree(home, ignore_errors=True)
