"""Open alerts in MLflow. A run shows those of its day; its experiment shows today's."""

from collections.abc import Mapping, Sequence

from steelcast_flows.alerts.messages import title
from steelcast_flows.tracking.tracker import Tracker, own_experiments
from steelcast_schemas.alerts import Finding

_TAG = "open_alerts"
_LONGEST_TAG = 5000


def show_open_alerts(tracker: Tracker, by_target: Mapping[str, Sequence[Finding]]) -> None:
    """Tag each target's experiment, which also covers alerts that come with no new forecast."""
    with tracker.connect() as client:
        for experiment in own_experiments(client):
            if experiment.name in by_target:
                text = "; ".join(map(title, by_target[experiment.name]))[:_LONGEST_TAG] or "none"
                if experiment.tags.get(_TAG) != text:
                    client.set_experiment_tag(experiment.experiment_id, _TAG, text)
