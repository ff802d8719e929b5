"""Matching the names that people type against the names that exist."""

import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Quoted

_MOST_LISTED = 12


def fold(name: object) -> str:
    """Drop case, accents, spacing and separators, so that `İç_Fiyat` equals `ic fiyat`."""
    text = unicodedata.normalize("NFKD", str(name).replace("ı", "i")).casefold()
    return "".join(c for c in text if not (c.isspace() or c in "_-." or unicodedata.combining(c)))


def as_names(given: str | Iterable[str] | None) -> list[str]:
    """A list of names, also from a single name or from none."""
    return [] if given is None else [given] if isinstance(given, str) else list(given)


def suggest(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or lists the choices."""
    folded = {fold(choice): choice for choice in choices}
    if close := get_close_matches(fold(name), folded, n=1):
        return f"Did you mean '{folded[close[0]]}'?"
    if not folded:
        return "There are none to choose from."
    listed = ", ".join(list(folded.values())[:_MOST_LISTED])
    return f"Choose from: {listed}{', ...' if len(folded) > _MOST_LISTED else ''}."


def resolve(name: str, choices: Iterable[str], kind: str = "column") -> str:
    """The one choice that `name` means."""
    choices = list(choices)
    if name in choices:
        return name
    wanted = fold(name)
    matches = [choice for choice in choices if fold(choice) == wanted]
    if len(matches) > 1:
        template = "'{name}' could be any of {matches}. Spell the {what} exactly."
        listed = [f"'{match}'" for match in matches]
        raise SteelcastError(
            Notice("ambiguous_name", template, name=name, matches=listed, what=kind)
        )
    if not matches:
        template, advice = "There is no {what} '{name}'. {advice}", suggest(name, choices)
        # In a file that has lost its header, the choices are prices.
        raise SteelcastError(
            Notice("unknown_name", template, what=kind, name=name, advice=Quoted(advice))
        )
    return matches[0]
