"""How far each driver had got on an origin's day: some trail the price, and some run ahead."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from steelcast.arrays import Floats, Ints
from steelcast_schemas.model import MAX_HORIZON


@dataclass(frozen=True, eq=False)
class Newest:
    leads: Ints
    """Shape (k,): the months from the origin to each driver's newest value. Negative if late."""
    ahead: Floats
    """Shape (24, k): the drivers after the origin, each held at its newest value."""

    @classmethod
    def of(cls, drivers: Sequence[Floats]) -> Self:
        """Each array ends 24 months after the origin, with NaN for the months not known."""
        leads, ahead = np.zeros(len(drivers), np.int64), np.zeros((MAX_HORIZON, len(drivers)))
        for column, values in enumerate(drivers):
            seen = np.flatnonzero(~np.isnan(values))
            later = np.arange(len(values) - MAX_HORIZON, len(values))
            leads[column] = seen[-1] + 1 - later[0]
            ahead[:, column] = np.interp(later, seen, values[seen])
        return cls(leads, ahead)

    def tobytes(self) -> bytes:
        return self.leads.tobytes() + self.ahead.tobytes()
