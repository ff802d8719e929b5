"""Where jobs are computed: in this process, or on Dask through Prefect's task runner."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from steelcast_flows.export.terminal import progress
from steelcast_flows.steps.job import Job, Result
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.settings import ComputeSettings

if TYPE_CHECKING:
    from prefect import Task
    from prefect.futures import PrefectFuture
    from prefect_dask.task_runners import DaskTaskRunner

Item = TypeVar("Item")

_LOG = logging.getLogger(__name__)
# Enough to keep a worker busy while results are stored, and few enough to bound memory.
_QUEUED_PER_THREAD = 3


class Workers:
    def __init__(self, task: "Task[..., Result]", runner: "DaskTaskRunner | None") -> None:
        self._task, self._runner = task, runner

    def each(
        self, items: Iterable[Item], job_of: Callable[[Item], Job]
    ) -> Iterator[tuple[Item, Result | Exception]]:
        """Each item with its job's result or error, in order. Items are drawn only as needed."""
        if self._runner is None:
            for item in items:
                yield item, _attempt(self._compute_here, job_of(item))
            return
        queue: deque[tuple[Item, PrefectFuture[Any]]] = deque()
        for item in items:
            _LOG.info("Forecasting %s", job_of(item).name)
            queue.append((item, self._runner.submit(self._task, {"job": job_of(item)})))
            threads = sum(self._runner.client.nthreads().values())  # type: ignore[no-untyped-call]
            while len(queue) >= _QUEUED_PER_THREAD * max(threads, 1):
                oldest, future = queue.popleft()
                yield oldest, _attempt(future.result)
        while queue:
            oldest, future = queue.popleft()
            yield oldest, _attempt(future.result)

    def _compute_here(self, job: Job) -> Result:
        first = "" if job.cache else "; the first time, this fits every past origin"
        _LOG.info("Forecasting %s%s", job.name, first)
        with progress("Fitting and backtesting") as advance:
            return self._task(job, advance)


@contextmanager
def start_workers(
    task: "Task[..., Result]", settings: ComputeSettings, targets: int
) -> Iterator[Workers]:
    """Dask if it is configured and has more than this process could do as well."""
    count = min(settings.workers, targets)
    if not (targets and settings.scheduler) and count < 2:
        yield Workers(task, None)
        return
    from distributed import LocalCluster
    from prefect_dask.task_runners import DaskTaskRunner

    with ExitStack() as running:
        address = settings.scheduler
        if address is None:
            cluster = LocalCluster(  # type: ignore[no-untyped-call]
                n_workers=count,
                threads_per_worker=1,
                # Left alone, Dask listens on every interface.
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                worker_dashboard_address="127.0.0.1:0",
                silence_logs=logging.CRITICAL,
            )
            address = running.enter_context(cluster).scheduler_address
        runner = running.enter_context(DaskTaskRunner(address=address))
        try:
            runner.client  # noqa: B018  (reading it connects)
        except (OSError, ValueError):
            raise SteelcastError(
                f"The Dask scheduler at {address} does not answer. Start it, or correct "
                "`scheduler` under [compute]."
            ) from None
        yield Workers(task, runner)


def _attempt(call: Callable[..., Result], *arguments: Job) -> Result | Exception:
    try:
        return call(*arguments)
    except Exception as error:  # One bad target must not stop the others.
        return error
