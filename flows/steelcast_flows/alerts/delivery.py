"""Sending what the channels are owed. What cannot be sent is kept for the next run."""

from collections.abc import Collection

from steelcast_flows.alerts.channels import send, url_in
from steelcast_flows.alerts.episodes import EpisodeStore
from steelcast_flows.alerts.messages import compose
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice
from steelcast_schemas.settings import Settings


def showing_prices(settings: Settings) -> tuple[str, ...]:
    """Targets share series and files, so one that hides its prices hides them in every alert."""
    hiding = any(target.hide_prices for target in settings.targets.values())
    return () if hiding else ("", *settings.targets)


def deliver(store: EpisodeStore, with_prices: Collection[str] = ()) -> list[Notice]:
    """Returns a warning for each channel that failed.

    Prices are left out of every message, except those about the targets in `with_prices`, where
    "" stands for the workspace and its series.

    A message is struck off only once it is sent, so a crash can repeat one but not lose one.
    """
    failed: dict[str, Notice] = {}
    unsaved = None
    for episode in store.episodes():
        for owed in episode.unsent:
            event, channel = owed
            # Skipping the rest after one failure keeps a channel's messages in order.
            if channel in failed or not url_in(channel):
                continue
            try:
                send(channel, compose(episode, event, episode.target not in with_prices))
            except SteelcastError as error:
                failed[channel] = Notice(
                    "alert_kept",
                    "An alert was kept for the next run. {why}",
                    subject=channel,
                    why=str(error),
                )
                continue
            unsent = tuple(other for other in episode.unsent if other != owed)
            episode = episode.model_copy(update={"unsent": unsent})
            try:
                store.save_episode(episode)
            except SteelcastError as error:
                unsaved = error  # The other channels must still hear, above all of a full disk.
    if unsaved:
        raise unsaved
    return list(failed.values())
