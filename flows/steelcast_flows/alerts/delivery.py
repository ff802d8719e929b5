"""Sending what the channels are owed. What cannot be sent is kept for the next run."""

from steelcast_flows.alerts.channels import send, url_in
from steelcast_flows.alerts.episodes import EpisodeStore
from steelcast_flows.alerts.messages import compose
from steelcast_schemas.errors import SteelcastError


def deliver(store: EpisodeStore) -> list[str]:
    """Returns a warning for each channel that failed.

    A message is struck off only once it is sent, so a crash can repeat one but not lose one.
    """
    failed: dict[str, str] = {}
    for episode in store.episodes():
        for owed in episode.unsent:
            event, channel = owed
            # Skipping the rest after one failure keeps a channel's messages in order.
            if channel in failed or not url_in(channel):
                continue
            try:
                send(channel, compose(episode, event))
            except SteelcastError as error:
                failed[channel] = f"An alert was kept for the next run. {error}"
                continue
            unsent = tuple(other for other in episode.unsent if other != owed)
            episode = episode.model_copy(update={"unsent": unsent})
            store.save_episode(episode)
    return list(failed.values())
