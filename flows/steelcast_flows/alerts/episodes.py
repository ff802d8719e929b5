"""Turning each run's findings into episodes that open once and clear once."""

from collections.abc import Collection, Iterable
from datetime import date
from typing import Protocol

from steelcast_flows.alerts.channels import configured
from steelcast_schemas.alerts import AlertSettings, Episode, Finding, Kind


class EpisodeStore(Protocol):
    def episodes(self) -> list[Episode]:
        """Every episode, oldest first."""

    def save_episode(self, episode: Episode) -> None:
        """Add an episode, or replace the one with its id."""


def open_episodes(store: EpisodeStore) -> list[Episode]:
    return [episode for episode in store.episodes() if episode.cleared is None]


def record(
    store: EpisodeStore,
    settings: AlertSettings,
    findings: Iterable[Finding],
    *,
    kinds: Collection[Kind],
    target: str = "",
    today: date,
    link: str = "",
) -> list[Episode]:
    """Open an episode for each new finding, and clear those that the checks no longer find.

    `kinds` and `target` say which checks ran: other episodes stay as they are. Returns the
    episodes that opened or cleared.
    """
    ongoing = {episode.key: episode for episode in open_episodes(store)}
    found = {finding.key: finding for finding in findings}
    changed = []
    for key, finding in found.items():
        episode = ongoing.get(key) or Episode(**finding.model_dump(), opened=today)
        # A channel set up during an episode still hears of it.
        wanted = [] if finding.kind in settings.mute else configured(settings)
        joining = [channel for channel in wanted if channel not in episode.channels]
        episode = episode.model_copy(
            update={
                "message": finding.message,
                "link": link or episode.link,
                "channels": (*episode.channels, *joining),
                "unsent": (*episode.unsent, *(("opened", channel) for channel in joining)),
            }
        )
        if episode != ongoing.get(key):
            store.save_episode(episode)
        if key not in ongoing:
            changed.append(episode)
    for key, episode in ongoing.items():
        if key not in found and episode.kind in kinds and episode.target == target:
            unsent = (*episode.unsent, *(("cleared", channel) for channel in episode.channels))
            episode = episode.model_copy(
                update={"cleared": today, "link": link or episode.link, "unsent": unsent}
            )
            store.save_episode(episode)
            changed.append(episode)
    return changed
