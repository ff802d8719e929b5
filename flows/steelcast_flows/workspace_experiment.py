"""An experiment on a workspace's own archive and settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from steelcast.api import experiment_on
from steelcast.engine.backtesting import Progress
from steelcast.experiments import Experiment
from steelcast.request import Request
from steelcast.subject import Month
from steelcast_flows.workspace import Workspace


def experiment_on_workspace(
    workspace: str | Path,
    vary: Mapping[str, Sequence[Any]],
    *,
    target: str | None = None,
    first_origin: Month = None,
    last_origin: Month = None,
    progress: Progress | None = None,
) -> Experiment:
    """`steelcast.experiment` on the workspace in a folder. It stores nothing."""
    subject = Workspace.open(workspace).subject(Request(target))
    return experiment_on(subject, vary, first_origin, last_origin, progress)
