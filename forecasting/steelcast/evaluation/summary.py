"""All that one target's backtest says of its models, each part computed once."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from steelcast.evaluation.accuracy import accuracy
from steelcast.evaluation.matrices import comparison_matrices
from steelcast.evaluation.skill import Skill, skill


@dataclass(frozen=True, eq=False)
class Evaluation:
    table: pd.DataFrame

    @cached_property
    def skill(self) -> Skill:
        return skill(self.table)

    @cached_property
    def by_model(self) -> pd.DataFrame:
        return accuracy(self.table)

    @cached_property
    def by_horizon(self) -> pd.DataFrame:
        return accuracy(self.table, ("model", "horizon"))

    @cached_property
    def tests(self) -> dict[str, pd.DataFrame]:
        return comparison_matrices(self.table)
