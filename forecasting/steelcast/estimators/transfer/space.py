"""The specifications that a search may visit, and which of them are neighbours."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from steelcast.estimators.transfer.specification import SEASON, Input, Specification
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve
from steelcast_schemas.transfer import TransferSettings

_MOST_CHOSEN_DRIVERS = 6

# Steps in (d, p, q). A difference trades against a unit root in phi or in theta.
_NOISE_STEPS = (
    *((0, 1, 0), (0, 0, 1), (0, -1, 0), (0, 0, -1), (0, 1, -1), (0, -1, 1), (0, -1, -1)),
    *((-1, 1, 0), (-1, 0, -1), (-1, 0, 0), (1, -1, 0), (1, -1, 1)),
)
# Steps in (delay, numerator, denominator).
_INPUT_STEPS = (
    *((1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)),
    *((-1, 1, 0), (1, -1, 0), (0, -1, 1), (0, 1, -1), (-1, 0, 1)),
)


class InputRange(NamedTuple):
    """The values open to one driver."""

    delays: range
    numerators: range
    denominators: range
    required: bool


@dataclass(frozen=True)
class Space:
    """The values open to each part of a specification; a fixed part has only one."""

    d: range
    p: range
    q: range
    constant: range
    seasonal: range
    inputs: Mapping[int, InputRange]

    @classmethod
    def of(cls, settings: TransferSettings, names: Sequence[str], months: int) -> Self:
        """Short histories get a smaller space, since lags use up the start of the sample."""
        ample = months >= 5 * SEASON
        return cls(
            d=_range(settings.d, 2 if ample else 1),
            p=_range(settings.p, 3 if ample else 1),
            q=_range(settings.q, 2 if ample else 1),
            constant=_range(settings.constant, 1),
            seasonal=_range(settings.seasonal, int(ample)),
            inputs=_input_ranges(settings, names, months // 10, 2 if ample else 1),
        )

    @property
    def lead_in(self) -> int:
        """The longest lead-in of any specification. All are compared on what follows it."""
        reach = max((r.delays[-1] + r.numerators[-1] for r in self.inputs.values()), default=0)
        return self.d[-1] + reach + self.p[-1]

    def choices(self, column: int) -> int:
        """The number of pairs of driver and delay from which this driver's was picked."""
        allowed = self.inputs[column]
        return len(allowed.delays) * (1 if allowed.required else len(self.inputs))

    def simplest(self) -> Specification:
        """Where a search begins: first differences, and no driver yet."""
        d = 1 if 1 in self.d else self.d[0]
        p = 1 if d == 0 and 1 in self.p else self.p[0]
        return Specification(d, p, self.q[0], self._usual_constant(d), bool(self.seasonal[0]))

    def noise_neighbours(self, form: Specification) -> Iterator[Specification]:
        """Specifications with the same drivers and a slightly different noise model."""
        for more_d, more_p, more_q in _NOISE_STEPS:
            d, p, q = form.d + more_d, form.p + more_p, form.q + more_q
            if d in self.d and p in self.p and q in self.q:
                constant = self._usual_constant(d) if more_d else form.constant
                yield Specification(d, p, q, constant, form.seasonal, form.inputs)
        # Levels always keep their mean, and a constant in second differences is a parabola.
        if len(self.constant) > 1 and form.d == 1:
            yield form._replace(constant=not form.constant)
        if len(self.seasonal) > 1:
            yield form._replace(seasonal=not form.seasonal)

    def input_neighbours(self, form: Specification, term: Input) -> Iterator[Specification]:
        """Specifications in which the driver `term` enters a little differently, or not at all."""
        delays, numerators, denominators, required = self.inputs[term.column]
        others = tuple(other for other in form.inputs if other != term)
        if not required:
            yield form._replace(inputs=others)
        for later, longer, slower in _INPUT_STEPS:
            b, s, r = term.delay + later, term.numerator + longer, term.denominator + slower
            if b in delays and s in numerators and r in denominators:
                yield form._replace(inputs=tuple(sorted([*others, Input(term.column, b, s, r)])))

    def absent(self, form: Specification) -> list[int]:
        """Columns that could join: the required ones while any is missing, then the others."""
        present = {term.column for term in form.inputs}
        absent = [column for column in self.inputs if column not in present]
        required = [column for column in absent if self.inputs[column].required]
        return required or (absent if len(present) < _MOST_CHOSEN_DRIVERS else [])

    def _usual_constant(self, d: int) -> bool:
        return d == 0 if len(self.constant) > 1 else bool(self.constant[0])


def _range(fixed: int | None, most: int, least: int = 0) -> range:
    return range(least, max(least, most) + 1) if fixed is None else range(fixed, fixed + 1)


def _input_ranges(
    settings: TransferSettings, names: Sequence[str], longest_delay: int, highest_order: int
) -> dict[int, InputRange]:
    if settings.max_delay < settings.min_delay:
        raise SteelcastError(
            f"max_delay ({settings.max_delay}) is below min_delay ({settings.min_delay}). Raise it."
        )
    delays, numerators, denominators = (
        {resolve(name, names, "driver"): order for name, order in fixed.items()}
        for fixed in (settings.delays, settings.numerators, settings.denominators)
    )
    required = {resolve(name, names, "driver") for name in settings.drivers or ()}
    required.update(delays, numerators, denominators)
    longest_delay = min(longest_delay, settings.max_delay)
    return {
        column: InputRange(
            _range(delays.get(name), longest_delay, settings.min_delay),
            _range(numerators.get(name), highest_order),
            _range(denominators.get(name), highest_order),
            name in required,
        )
        for column, name in enumerate(names)
        if name in required or settings.drivers is None
    }
