"""Runs in processes of their own that are killed, or run out of disk, at a chosen point."""

import multiprocessing
import os
import resource
import sys
from itertools import count

import sqlalchemy as sa

from steelcast_flows import api
from steelcast_schemas.errors import SteelcastError
from tests.support.pictures import leave_out_pictures

REFUSED = 7

# Forking from a process that has done the imports makes dozens of runs affordable.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        "steelcast_flows.monthly",
        "steelcast_flows.tracking.database",
        "steelcast_flows.report.page",
        "steelcast_flows.report.workbook",
        "mlflow.pyfunc",
    ]
)


def start_run(root, as_of, **trouble):
    process = _PROCESSES.Process(target=_run, args=(root, as_of, dict(os.environ)), kwargs=trouble)
    process.start()
    return process


def exit_code(process):
    process.join(600)
    process.kill()
    return process.exitcode


def _run(root, as_of, environment, *, signal=None, at=None, largest_file=None, journal=None):
    """Send itself `signal` before its write number `at`. `journal` lists every write."""
    os.environ.update(environment)
    leave_out_pictures()
    writes, listed = count(), []

    def before_write(place):
        if place.startswith(str(root)):
            listed.append(os.path.relpath(place, root))
            if next(writes) == at:
                os.kill(os.getpid(), signal)

    sa.event.listen(sa.Engine, "commit", lambda db: before_write(db.engine.url.database or ""))
    sys.addaudithook(lambda event, given: event == "os.rename" and before_write(str(given[1])))
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    try:
        api.run(root, as_of=as_of, from_files=root)
    except (SteelcastError, OSError):
        sys.exit(REFUSED)
    if journal:
        journal.write_text("\n".join(listed))
