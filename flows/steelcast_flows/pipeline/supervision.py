"""What holds for a whole run: one at a time, a deadline, and word of any failure."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

from prefect.utilities.timeout import timeout

from steelcast_flows.pipeline.forecasting import explain
from steelcast_flows.pipeline.run import Run
from steelcast_flows.pipeline.watching import report_crash
from steelcast_schemas.errors import SteelcastError


class _Deadline(TimeoutError):
    pass


@contextmanager
def supervised(run: Run) -> Iterator[Run]:
    minutes = run.settings.schedule.deadline_minutes
    with nullcontext() if run.dry_run else run.workspace.lock():
        try:
            try:
                with timeout(60 * minutes, _Deadline):
                    yield run
            except _Deadline:
                raise SteelcastError(
                    f"The run was stopped at its deadline of {minutes:g} minutes. What it issued "
                    "is kept: run it again, or raise `deadline_minutes` under [schedule]."
                ) from None
        except Exception as error:
            # The store itself may be what failed, and the first error is the one to show.
            with suppress(SteelcastError):
                report_crash(run, explain(error))
            raise
