"""Dask workers on this machine, for the length of a run."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from distributed import LocalCluster

_BYTES_PER_WORKER = 2**30
# Starting a worker costs about as much as a month's forecasts for this many targets.
_TARGETS_PER_WORKER = 4
# Dask's watch over itself, and its eager return of memory, cost a tenth of the cores' time.
_LEAN = {
    "distributed.worker.profile.enabled": False,
    "distributed.worker.memory.monitor-interval": "2s",
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}
# Dask always opens HTTP ports, which any web page can reach. Without routes they serve nothing.
_NO_PAGES: dict[str, list[str]] = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


def worker_count(wanted: int | None, targets: int) -> int:
    """As many as were asked for; else as many as the work, the cores and the memory allow."""
    if wanted:
        return min(wanted, targets)
    if (worthwhile := targets // _TARGETS_PER_WORKER) < 2:
        return 1
    # Both respect a container's limits.
    from dask.system import CPU_COUNT
    from distributed.system import MEMORY_LIMIT

    return min(worthwhile, CPU_COUNT, MEMORY_LIMIT // _BYTES_PER_WORKER)


@contextmanager
def local_cluster(workers: int) -> Iterator["LocalCluster"]:
    import dask.config
    from distributed import LocalCluster

    with (
        dask.config.set({**_LEAN, **_NO_PAGES}),
        _main_module_hidden(),
        LocalCluster(  # type: ignore[no-untyped-call]
            n_workers=workers,
            threads_per_worker=1,
            # Left alone, Dask listens on every interface and runs anyone's code.
            host="127.0.0.1",
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            security=True,
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """Each new worker would otherwise run the caller's script again, and wait on its lock."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
