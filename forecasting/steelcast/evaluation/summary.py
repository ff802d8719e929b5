"""All that one target's backtest says of its models, each part computed once."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast.evaluation.accuracy import accuracy
from steelcast.evaluation.skill import Skill, comparison_matrices, skill, versus


@dataclass(frozen=True, eq=False)
class Evaluation:
    table: pd.DataFrame

    @cached_property
    def skill(self) -> Skill:
        return skill(self.table)

    @cached_property
    def by_model(self) -> pd.DataFrame:
        """Each model on all of its own rows. Members start at different dates: see `versus`."""
        return accuracy(self.table)

    @cached_property
    def versus(self) -> pd.DataFrame:
        """The published forecast against each model, on the rows that both have."""
        return versus(self.table, PUBLISHED)

    @cached_property
    def by_horizon(self) -> pd.DataFrame:
        return accuracy(self.table, ("model", "horizon"))

    @cached_property
    def tests(self) -> dict[str, pd.DataFrame]:
        return comparison_matrices(self.table)
