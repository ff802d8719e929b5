"""Monthly steel price forecasts. Start with `fit`; the public names are in `__init__.pyi`."""

from importlib.metadata import version as _version

import lazy_loader

from steelcast_schemas.digest import SteelcastWarning
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice

__version__ = _version("steelcast")
__getattr__, _, _lazy = lazy_loader.attach_stub(__name__, __file__)
__all__ = ["Notice", "SteelcastError", "SteelcastWarning"]
__all__ += _lazy


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
