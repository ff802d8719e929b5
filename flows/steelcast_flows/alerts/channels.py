"""Sending one message to one channel, through Apprise."""

import html
import logging
import os
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from steelcast_flows.alerts.messages import Message
from steelcast_schemas.alerts import AlertSettings
from steelcast_schemas.errors import SteelcastError

if TYPE_CHECKING:
    from apprise import NotifyBase


def url_in(channel: str) -> str:
    """A channel is named by the environment variable that holds its URL."""
    return os.environ.get(channel, "").strip()


def configured(settings: AlertSettings) -> list[str]:
    """The channels' variables that are set."""
    return [name for name in dict.fromkeys(settings.channels) if url_in(name)]


def send(channel: str, message: Message) -> None:
    """An error names the channel's variable, never the URL."""
    import apprise

    # Apprise's log quotes URLs, and with them their tokens.
    logging.getLogger("apprise").disabled = True
    service = _service(url_in(channel), message)
    if service is None:
        raise SteelcastError(
            f"{channel} does not hold a usable URL. Give a webhook's https:// address or an "
            "Apprise URL such as mailtos://user:password@host?to=you@example.com."
        )
    sent = apprise.Apprise(service).notify(
        title=message.title,
        body=message.body,
        body_format=apprise.NotifyFormat.TEXT,
        notify_type=apprise.NotifyType.WARNING if message.urgent else apprise.NotifyType.SUCCESS,
    )
    if not sent:
        raise SteelcastError(
            f"The channel in {channel} could not be reached or refused the message. "
            "Check its address and credentials, then try `steelcast test-alert`."
        )


def _service(url: str, message: Message) -> "NotifyBase | None":
    """The service that Apprise recognises in the URL, or else a plain JSON webhook."""
    from apprise import Apprise
    from apprise.plugins.custom_json import NotifyJSON

    try:
        if service := Apprise.instantiate(url):
            return service
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            return None
        return NotifyJSON(  # type: ignore[no-untyped-call]
            secure=parts.scheme == "https",
            host=parts.netloc.rpartition("@")[2],
            user=unquote(parts.username or "") or None,
            password=unquote(parts.password or "") or None,
            fullpath=parts._replace(scheme="", netloc="", fragment="").geturl(),
            redirect=False,  # Following one drops the body, and a login page then answers 200.
            payload={
                # An empty value removes one of Apprise's own fields.
                **dict.fromkeys(("version", "type", "attachments"), ""),
                **message.facts,
                # The field that Slack's imitators show, escaped as they expect.
                "text": html.escape(f"{message.title}\n{message.body}", quote=False),
            },
        )
    except ValueError:
        return None
