"""The words of an alert: what happened, the numbers, what to do, and where to look."""

from dataclasses import dataclass, field

from steelcast_schemas.alerts import Episode, Event, Finding, Kind
from steelcast_schemas.notices import Notice

HEADLINES: dict[Kind, str] = {
    "bias": "forecasts keep missing on one side",
    "coverage": "too many prices outside the intervals",
    "losing": "forecasts are losing to no change",
    "forecast_jump": "the forecast moved unusually far",
    "weight_jump": "the weights moved unusually far",
    "failing_member": "a member keeps failing",
    "stale_series": "the series is stale",
    "large_revision": "the series was heavily revised",
    "overdue": "a forecast is overdue",
    "failed_run": "the run failed",
    "overrun": "the budget may be exceeded",
}
ADVICE: dict[Kind, str] = {
    "bias": "Plan nearer {end} end of the range, and look for a cause that no driver carries.",
    "coverage": "Treat the ranges as too narrow for now, and plan on the 95% one.",
    "losing": "Lean on today's price, and try other settings with `steelcast experiment`.",
    "forecast_jump": "Check the newest values for a mistake; if they are right, revisit budgets.",
    "weight_jump": "Check the report for a member that failed or joined, or for revised data.",
    "failing_member": "Put the cause right, or take the member out of `members` in steelcast.toml.",
    "stale_series": "Check the source; if the series has ended, replace it in steelcast.toml.",
    "large_revision": "Check it against the source. To correct an issued forecast, use "
    "`steelcast run --reissue REASON`.",
    "overdue": "Check that the source has published and that the schedule is running.",
    "failed_run": "Put the cause right and run `steelcast run` again; nothing was lost.",
    "overrun": "See what to sign with `steelcast plan`, or approve a new budget.",
}
_CASTING_DOUBT = ("bias", "coverage", "losing", "forecast_jump", "overdue", "failed_run")


@dataclass(frozen=True)
class Message:
    """Plain text. `facts` are extra fields for a webhook that is read by a program."""

    title: str
    body: str
    urgent: bool = False
    facts: dict[str, str] = field(default_factory=dict)


TEST_MESSAGE = Message(
    "steelcast: test alert",
    "This channel works. Alerts will arrive here when they open and when they clear.",
    facts={"event": "test"},
)


def title(finding: Finding) -> str:
    about = ", ".join(name for name in (finding.target, finding.subject) if name)
    return _one_line(f"{about}: {HEADLINES[finding.kind]}" if about else HEADLINES[finding.kind])


def summary(finding: Finding) -> Notice:
    """What happened, since when and what to do, for wherever an open alert is shown."""
    template = "{title}. {what} {advice}"
    since = {"opened": finding.opened} if isinstance(finding, Episode) else {}
    return Notice(
        finding.kind,
        template + " Open since {opened}." * bool(since),
        "serious" if finding.kind in _CASTING_DOUBT else "notable",
        finding.subject or finding.target,
        title=title(finding),
        what=finding.message,
        advice=_advice(finding),
        **since,
    )


def compose(episode: Episode, event: Event, hide_prices: bool) -> Message:
    what = _one_line(episode.message.without_prices() if hide_prices else episode.message)
    if event == "opened":
        lines = [what, f"What to do: {_advice(episode)}", f"Open since {episode.opened}."]
    else:
        lines = [
            f"Open from {episode.opened} to {episode.cleared}. There is nothing more to do.",
            f"It was: {what}",
        ]
    if episode.link:
        lines.append(f"Run: {episode.link}")
    return Message(
        f"steelcast {'alert' if event == 'opened' else 'cleared'}: {title(episode)}",
        "\n".join(lines),
        urgent=event == "opened",
        facts={"event": event, **episode.model_dump(include={"id", "kind", "target", "subject"})},
    )


def _advice(finding: Finding) -> str:
    end = {"above": "the upper", "below": "the lower"}.get(finding.message.values.get("side", ""))
    return ADVICE[finding.kind].format(end=end or "that")


def _one_line(text: str) -> str:
    """Keep a name's line breaks and escape codes out of mail headers and terminals."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
