"""The monthly run, from Python."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import date
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, cast

from steelcast_flows.runtime.environment import variables
from steelcast_flows.runtime.server import prefect_server
from steelcast_flows.steps.run import Run

if TYPE_CHECKING:
    from steelcast_flows.steps.summary import RunSummary

_FLOW_MODULE = "steelcast_flows.monthly"


def run(
    workspace: str | os.PathLike[str] = ".",
    *,
    as_of: date | str | None = None,
    from_files: str | os.PathLike[str] | None = None,
    reissue: str | None = None,
    dry_run: bool = False,
    accept: Sequence[str] = (),
    targets: Sequence[str] = (),
) -> "RunSummary":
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
    checked = Run(**request)
    checked.workspace.has_store()
    with ExitStack() as stack:
        if dry_run:
            home = Path(stack.enter_context(TemporaryDirectory(prefix="steelcast-")))
        else:
            stack.enter_context(checked.workspace.lock())
            home = checked.workspace.root / ".prefect"
        # Prefect would print a traceback for every error that the caller gets as one line.
        settings = {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL"}
        if not os.environ.get("PREFECT_API_URL"):
            settings["PREFECT_HOME"] = str(home)
        stack.enter_context(variables(**settings))
        stack.enter_context(prefect_server(home, meanwhile=lambda: import_module(_FLOW_MODULE)))

        from steelcast_flows.monthly import monthly

        request["as_of"] = as_of and checked.as_of
        return cast("RunSummary", monthly(**request))
