"""Where jobs are computed: in this process, or on Dask through Prefect's task runner."""

import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from steelcast_flows.export.terminal import progress
from steelcast_flows.pipeline.job import Job, Result, compute
from steelcast_flows.runtime.cluster import local_cluster, worker_count
from steelcast_flows.store.connection import StoreError
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.settings import ComputeSettings

if TYPE_CHECKING:
    from prefect_dask.task_runners import DaskTaskRunner

Item = TypeVar("Item")

_LOG = logging.getLogger(__name__)
# Enough to keep a worker busy while results are stored, and few enough to bound memory.
_QUEUED_PER_THREAD = 3


class Workers:
    """Computes each job in this process, when its result is asked for."""

    def __init__(self, task: Callable[..., Result]) -> None:
        self._task = task

    def each(
        self, items: Iterable[Item], job_of: Callable[[Item], Job]
    ) -> Iterator[tuple[Item, Result | Exception]]:
        """Each item with its job's result or error. Items are drawn only as needed."""
        queue: deque[tuple[Item, Callable[[], Result]]] = deque()
        for item in items:
            try:
                job = job_of(item)
            except StoreError:
                raise
            except SteelcastError as error:
                yield item, error
                continue
            first = "" if job.cache else "; the first time, this fits every past origin"
            _LOG.info("Forecasting %s%s", job.name, first)
            queue.append((item, self._start(job)))
            while len(queue) > self._room():
                yield _finish(*queue.popleft())
        while queue:
            yield _finish(*queue.popleft())

    def _start(self, job: Job) -> Callable[[], Result]:
        def result() -> Result:
            with progress("Fitting and backtesting") as advance:
                return self._task(job, advance)

        return result

    def _room(self) -> int:
        return 0


class _DaskWorkers(Workers):
    def __init__(
        self, task: Callable[..., Result], runner: "DaskTaskRunner", tracked: bool
    ) -> None:
        super().__init__(task)
        self._runner, self._tracked = runner, tracked
        self._client: Any = runner.client

    def _start(self, job: Job) -> Callable[[], Result]:
        from prefect import Task

        if self._tracked and isinstance(self._task, Task):
            return self._runner.submit(self._task, {"job": job}).result
        return self._client.submit(compute, job, pure=False).result

    def _room(self) -> int:
        return _QUEUED_PER_THREAD * max(sum(self._client.nthreads().values()), 1)


@contextmanager
def start_workers(
    task: Callable[..., Result], settings: ComputeSettings, targets: int
) -> Iterator[Workers]:
    """The configured scheduler; else local processes, if the work repays starting them."""
    remote = settings.scheduler if targets else None
    count = 0 if remote else worker_count(settings.workers, targets)
    if not remote and count < 2:
        yield Workers(task)
        return
    from prefect_dask.task_runners import DaskTaskRunner

    with ExitStack() as running:
        if remote:
            runner = DaskTaskRunner(address=remote)
        else:
            runner = DaskTaskRunner(cluster=running.enter_context(local_cluster(count)))
        # Other machines could not report to a Prefect server that is embedded in this run.
        tracked = not remote or bool(os.environ.get("PREFECT_API_URL"))
        try:
            workers = _DaskWorkers(task, running.enter_context(runner), tracked)
        except (OSError, ValueError):
            raise SteelcastError(
                "The Dask scheduler does not answer. Start it, or correct `scheduler` under "
                "[compute]."
            ) from None
        yield workers


def _finish(item: Item, result: Callable[[], Result]) -> tuple[Item, Result | Exception]:
    try:
        return item, result()
    except Exception as error:  # One bad target must not stop the others.
        return item, error
