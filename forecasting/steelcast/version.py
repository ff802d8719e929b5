"""Which code made a number."""

import hashlib
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from importlib.resources.abc import Traversable

_NUMERICAL_LIBRARIES = ("numpy", "scipy", "lightgbm")


@cache
def code_version() -> str:
    """The release, and a hash of the numerical source and the libraries' versions."""
    libraries = [version(name) for name in _NUMERICAL_LIBRARIES]
    digest = hashlib.sha256(repr(libraries).encode() + _source(files("steelcast")))
    return f"{version('steelcast')}+{digest.hexdigest()[:12]}"


def _source(entry: Traversable) -> bytes:
    if entry.is_dir():
        return b"".join(map(_source, sorted(entry.iterdir(), key=lambda child: child.name)))
    return entry.read_bytes() if entry.name.endswith(".py") else b""
