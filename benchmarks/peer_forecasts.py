"""Run the peers on the benchmark's origins, once, and keep what they said."""

import hashlib
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from benchmarks.protocol import RESULTS, Task, read_metals

SCRIPTS = Path(__file__).with_name("peers")
PEER_PYTHON = os.environ.get("PEER_PYTHON", ".venv-peers/bin/python")
_R = ("Rscript", str(SCRIPTS / "auto_arima.R"))
_PYTHON = (PEER_PYTHON, str(SCRIPTS / "python_peers.py"))
PEERS = {
    "R auto.arima": (_R, "plain"),
    "Chronos-2": (_PYTHON, "Chronos-2"),
    "R auto.arima, seasonal": (_R, "seasonal"),
    **{name: (_PYTHON, name) for name in ("AutoARIMA", "AutoETS", "AutoTheta")},
}


def peer_command(peer: str, table: Path, tasks: Sequence[Task], out: Path) -> list[str]:
    """Write the list of jobs beside `out`, and give the command that works through it."""
    jobs = out.with_suffix(".jobs")
    rows = [(t.target, month, " ".join(t.drivers), t.months) for t in tasks for month in t.origins]
    pd.DataFrame(rows, columns=["target", "origin", "drivers", "months"]).to_csv(jobs, index=False)
    program, variant = PEERS[peer]
    return [*program, str(table), str(jobs), str(out), variant]


def peer_forecasts(peer: str, table: Path, tasks: Sequence[Task]) -> pd.DataFrame:
    """A forecast table. The result is kept for as long as the data and the tasks stay the same."""
    RESULTS.mkdir(exist_ok=True)
    digest = hashlib.sha256(table.read_bytes() + repr(tasks).encode()).hexdigest()
    out = RESULTS / f"{peer}-{digest[:8]}.csv"
    if not out.exists():
        subprocess.run(peer_command(peer, table, tasks, out), check=True)
    rows = pd.read_csv(out)
    origins = pd.PeriodIndex(rows["origin"], freq="M")
    rows = rows.assign(model=peer, origin=origins, month=origins + rows["horizon"].to_numpy())
    prices = read_metals(table).stack().rename_axis(["month", "target"]).rename("actual")
    return rows.join(prices, on=["month", "target"])
