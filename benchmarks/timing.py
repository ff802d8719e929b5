"""The time and memory of one command, with every process that it starts."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from steelcast_flows.runtime.environment import NO_TELEMETRY

STEELCAST = Path(sys.executable).with_name("steelcast")
MEGABYTE = 2**20

Row = dict[str, object]


def measure(command: Sequence[str | Path], folder: Path, **variables: str) -> Row:
    """Seconds by the clock and of CPU, and the peak memory of the largest process and of all."""
    environment = {name: value for name, value in os.environ.items() if "PREFECT" not in name}
    environment |= NO_TELEMETRY | variables
    cpu, start, largest, total = _cpu_of_children(), time.perf_counter(), 0, 0
    with TemporaryFile("w+") as log:
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        while True:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                sizes = [member.memory_info().rss for member in family]
                largest, total = max(largest, *sizes), max(total, sum(sizes))
            with suppress(psutil.TimeoutExpired):
                code = process.wait(0.1)
                break
        if code:
            log.seek(0)
            raise subprocess.SubprocessError(log.read())
    return {
        "wall_s": time.perf_counter() - start,
        "cpu_s": _cpu_of_children() - cpu,
        "largest_mb": largest // MEGABYTE,
        "total_mb": total // MEGABYTE,
    }


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
