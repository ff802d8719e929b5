"""The base of every block of settings."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import suggest


class Section(BaseModel):
    """Immutable settings in which a misspelt key is an error with a suggestion."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in known:
                    raise ValueError(f"unknown key '{key}'. {suggest(str(key), known)}")
        return given

    @classmethod
    def parse(cls, given: Mapping[str, Any], *, as_options: bool = False) -> Self:
        """Validate, and turn the first problem into one line that names a key or its option."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            problem = error.errors(include_input=False)[0]
            place = ".".join(map(str, problem["loc"]))
            reason = problem["msg"].removeprefix("Value error, ")
            name = f"--{place.replace('_', '-')}" if as_options else f"Setting {place}"
            raise SteelcastError(f"{name}: {reason}" if place else reason) from None
