"""An experiment on a workspace's own archive and settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from steelcast.data.history import History
from steelcast.data.monthly_table import parse_month
from steelcast.engine.backtesting import Progress
from steelcast.experiments import Experiment, run_experiment
from steelcast.fitted import EVIDENCE_MONTHS
from steelcast_flows.workspace import Workspace
from steelcast_schemas.names import resolve


def experiment_on_workspace(
    workspace: str | Path,
    vary: Mapping[str, Sequence[Any]],
    *,
    target: str | None = None,
    first_origin: pd.Period | str | None = None,
    last_origin: pd.Period | str | None = None,
    progress: Progress | None = None,
) -> Experiment:
    """`steelcast.experiment` on a workspace's archive and settings. It stores nothing.

    The origins are by default the ten years by which the issued forecast is judged.
    """
    opened = Workspace.open(workspace)
    name = opened.target(target)
    settings, block = opened.settings, opened.settings.targets[name]

    def history_with(drivers: Sequence[str]) -> History:
        others = [series for series in settings.series if series != block.series]
        chosen = dict.fromkeys(resolve(driver, others, "driver") for driver in drivers)
        targets = {name: block.model_copy(update={"drivers": tuple(chosen)})}
        changed = Workspace(opened.root, settings.model_copy(update={"targets": targets}))
        return changed.history(name)

    last = parse_month(last_origin) or opened.history(name).origins[-1]
    return run_experiment(
        history_with,
        block.drivers,
        settings.model,
        vary,
        parse_month(first_origin) or last - EVIDENCE_MONTHS,
        parse_month(last_origin),
        opened.cache(name),
        progress,
    )
