"""`steelcast test-alert`."""

from pathlib import Path

from steelcast_flows.cli import options
from steelcast_schemas.errors import SteelcastError


def test_alert(workspace: options.Workspace = Path()) -> None:
    """Send a test message to every alert channel.

    \b
    Example:
      export STEELCAST_WEBHOOK_URL=https://example.com/hooks/steel
      steelcast test-alert --workspace ws
    """
    from steelcast_flows.alerts.channels import configured, send
    from steelcast_flows.alerts.messages import TEST_MESSAGE
    from steelcast_flows.export.terminal import say
    from steelcast_flows.workspace import Workspace

    settings = Workspace.open(workspace).settings.alerts
    if not (channels := configured(settings)):
        variables = " or ".join(settings.channels) or "a variable, and list it under [alerts]"
        raise SteelcastError(f"No alert channel is set up. Put a URL in {variables}.")
    failures = []
    for channel in channels:
        try:
            send(channel, TEST_MESSAGE)
            say(f"Sent to the channel in {channel}.")
        except SteelcastError as error:
            failures.append(str(error))
    if failures:
        raise SteelcastError(" ".join(failures))
