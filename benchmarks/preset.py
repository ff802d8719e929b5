"""The us-cold-rolled preset's backtest, in which every series arrives as late as it really does."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.protocol import COLD_ROLLED
from steelcast.engine.backtesting import run_backtest
from steelcast_flows import api
from steelcast_flows.presets.render import write_preset
from steelcast_flows.workspace import Workspace


def preset_backtest(from_files: Path | None) -> pd.DataFrame:
    """Run the flow in a new workspace, on these files or else on FRED, and backtest its archive."""
    with TemporaryDirectory() as folder:
        write_preset(Path(folder), "us-cold-rolled")
        api.run(folder, from_files=from_files)
        workspace = Workspace.open(folder)
        history = workspace.history(COLD_ROLLED.target)
    return run_backtest(history, workspace.settings.model, *COLD_ROLLED.origins[[0, -1]]).table
