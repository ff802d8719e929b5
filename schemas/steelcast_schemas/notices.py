"""Something that a reader should know about a result, kept as data until it is shown."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from string import Formatter
from typing import Any, Literal, Self, get_args

Severity = Literal["serious", "notable", "routine"]
"""A serious notice casts doubt on the result. A routine one tells of ordinary handling."""

_LEFT_OUT = "…"
_UNSTRUCTURED = "text"


@dataclass(frozen=True)
class Quoted:
    """Text from the user's data, which may hold a price."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Option:
    """An option, by its key. The command line spells `date_order` as `--date-order`."""

    key: str

    def __str__(self) -> str:
        return f"--{self.key.replace('_', '-')}"


class Notice(str):
    """A kind, a severity, a subject and values, with the template that puts them in words.

    Code reads the fields and never the words. It is also a string, in English and with nothing
    left out, so that it prints, joins and goes into `DataFrame.attrs` as text does.

    The template is a constant in the style of `str.format`. A value is a name, a month, a count,
    a float, `Quoted`, an `Option`, another notice or a tuple of these. Floats count as prices
    unless the template shows them as percentages.
    """

    kind: str
    template: str
    severity: Severity
    subject: str
    values: Mapping[str, Any]

    def __new__(
        cls,
        kind: str,
        template: str,
        /,
        severity: Severity = "notable",
        subject: str = "",
        **values: object,
    ) -> Self:
        plain = {name: _plain(value) for name, value in values.items()}
        self = super().__new__(cls, _WORDS.format(template, subject=subject, **plain))
        self.kind, self.template, self.severity = kind, template, severity
        self.subject, self.values = subject, plain
        return self

    @classmethod
    def of(cls, given: "str | Mapping[str, Any]", severity: Severity = "notable") -> "Notice":
        """A notice as it is, from its `record`, or around text whose parts are unknown."""
        if isinstance(given, Notice):
            return given
        if isinstance(given, str):
            return Notice(_UNSTRUCTURED, "{text}", severity, text=Quoted(given))
        values = {name: _restored(value) for name, value in given["values"].items()}
        fields = given["severity"], given["subject"]
        return Notice(given["kind"], given["template"], *fields, **values)

    def record(self) -> dict[str, Any]:
        """The notice as JSON holds it."""
        fields = {name: getattr(self, name) for name in ("kind", "template", "severity", "subject")}
        return {**fields, "values": {name: _recorded(one) for name, one in self.values.items()}}

    def but(self, **changes: Any) -> "Notice":
        """The same notice with another severity, subject or values."""
        fields = {"severity": self.severity, "subject": self.subject, **self.values}
        return Notice(self.kind, self.template, **(fields | changes))

    def without_prices(self) -> "Notice":
        """For readers who may not see prices."""
        if self.kind == _UNSTRUCTURED:
            words = "The details may quote a price, so they are left out here."
            return Notice("withheld", words, self.severity, self.subject)
        specs = [(name, spec or "") for _, name, spec, _ in _WORDS.parse(self.template)]
        shares = {name for name, spec in specs if spec.endswith("%")}
        others = {name: one for name, one in self.values.items() if name not in shares}
        return self.but(**{name: _each(one, _withheld) for name, one in others.items()})

    def with_options(self, spelt: Callable[[str], str]) -> "Notice":
        """With each option spelt as another interface has it, such as a key of the settings."""

        def respelt(value: object) -> object:
            if isinstance(value, Notice):
                return value.with_options(spelt)
            return spelt(value.key) if isinstance(value, Option) else value

        return self.but(**{name: _each(one, respelt) for name, one in self.values.items()})

    def __reduce__(self) -> tuple[Callable[..., "Notice"], tuple[dict[str, Any]]]:
        return Notice.of, (self.record(),)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> Any:
        from pydantic_core import core_schema

        stored = core_schema.plain_serializer_function_ser_schema(cls.record)
        return core_schema.no_info_plain_validator_function(cls.of, serialization=stored)


def by_severity(notices: Iterable[str]) -> list[Notice]:
    """Each notice once, the serious ones first."""
    distinct = dict.fromkeys(map(Notice.of, notices))
    return sorted(distinct, key=lambda notice: get_args(Severity).index(notice.severity))


class _Words(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, tuple):
            joint = " " if value and isinstance(value[0], Notice) else ", "
            return joint.join(self.format_field(one, format_spec) for one in value)
        # A number's format does not apply to what stands in its place.
        return format(value, format_spec) if isinstance(value, Real) else str(value)


_WORDS = _Words()


def _each(value: object, change: Callable[[object], object]) -> object:
    return tuple(_each(one, change) for one in value) if isinstance(value, tuple) else change(value)


def _plain(value: object) -> object:
    if isinstance(value, tuple | list):
        return tuple(map(_plain, value))
    if isinstance(value, Notice | Quoted | Option):
        return value
    if isinstance(value, Integral):
        return int(value)
    return float(value) if isinstance(value, Real) else str(value)


def _withheld(value: object) -> object:
    if isinstance(value, Notice):
        return value.without_prices()
    return _LEFT_OUT if isinstance(value, float | Quoted) else value


def _recorded(value: object) -> object:
    match value:
        case tuple():
            return [_recorded(one) for one in value]
        case Notice():
            return value.record()
        case Quoted(text):
            return {"quoted": text}
        case Option(key):
            return {"option": key}
        case float():
            return {"float": repr(value)}  # JSON has no NaN or infinity.
    return value


def _restored(value: Any) -> Any:
    match value:
        case list():
            return tuple(map(_restored, value))
        case {"quoted": text}:
            return Quoted(text)
        case {"option": key}:
            return Option(key)
        case {"float": digits}:
            return float(digits)
        case dict():
            return Notice.of(value)
    return value
