"""What holds for a whole run: one at a time, a deadline, and word of any failure."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

from prefect.utilities.timeout import timeout

from steelcast_flows.pipeline.failure import alerting, explain, mark_dealt_with
from steelcast_flows.pipeline.run import Run
from steelcast_flows.pipeline.watching import report_crash
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice


class _Deadline(TimeoutError):
    pass


@contextmanager
def supervised(run: Run) -> Iterator[Run]:
    minutes = run.settings.schedule.deadline_minutes
    lock = nullcontext() if run.dry_run else run.workspace.lock()
    with alerting(run.workspace.root, run.dry_run), lock:
        try:
            try:
                with timeout(60 * minutes, _Deadline):
                    yield run
            except _Deadline:
                raise SteelcastError(
                    Notice(
                        "deadline",
                        "The run was stopped at its deadline of {minutes} minutes. What it issued "
                        "is kept: run it again, or raise `deadline_minutes` under [schedule].",
                        minutes=f"{minutes:g}",
                    )
                ) from None
        except Exception as error:
            # If the store itself is what failed, `alerting` does without it.
            with suppress(SteelcastError, OSError):
                report_crash(run, explain(error))
                mark_dealt_with(error)
            raise
