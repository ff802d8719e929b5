"""Notices in the order in which any reader meets them: serious first, routine ones folded."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, get_args

from steelcast_schemas.notices import Notice, Severity, by_severity

_MOST_KINDS_NAMED = 4


class SteelcastWarning(UserWarning):
    """A serious notice: the result was made, but something casts doubt on it."""

    @property
    def notice(self) -> Notice:
        return Notice.of(self.args[0])


@dataclass(frozen=True)
class Digest:
    serious: tuple[Notice, ...]
    notable: tuple[Notice, ...]
    routine: tuple[Notice, ...]

    @classmethod
    def of(cls, notices: Iterable[str]) -> Self:
        ordered = by_severity(notices)
        return cls(*(tuple(n for n in ordered if n.severity == one) for one in get_args(Severity)))

    @property
    def all(self) -> tuple[Notice, ...]:
        return (*self.serious, *self.notable, *self.routine)

    def notes(self, how_to_unfold: str) -> list[str]:
        """What follows the serious notices: each notable one, and a line for all routine ones."""
        if len(self.routine) < 2:
            return [*self.notable, *self.routine]
        kinds = list(dict.fromkeys(notice.kind.replace("_", " ") for notice in self.routine))
        named = ", ".join(kinds[:_MOST_KINDS_NAMED] + ["..."] * (len(kinds) > _MOST_KINDS_NAMED))
        return [*self.notable, f"{len(self.routine)} routine notes ({named}). {how_to_unfold}"]

    def warn(self, stacklevel: int) -> None:
        """Raise each serious notice as a Python warning, `stacklevel` calls above the caller."""
        for notice in self.serious:
            warnings.warn(SteelcastWarning(notice), stacklevel=stacklevel + 1)
