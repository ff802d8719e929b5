"""The fitted forecast as users meet it."""

from steelcast.data.history import History
from steelcast.engine.backtesting import Progress
from steelcast.engine.refitting import Cache
from steelcast.fitted import FittedForecast
from steelcast_schemas.model import ModelSettings


class Outlook(FittedForecast):
    pass


def make_outlook(
    history: History,
    settings: ModelSettings,
    cache: Cache | None = None,
    progress: Progress | None = None,
) -> Outlook:
    return Outlook.of(history, settings, cache, progress)
