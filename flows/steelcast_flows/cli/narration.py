"""Progress for work that takes a while."""

import logging


def narrate() -> None:
    """Print a line on standard error as each stage begins."""
    log = logging.getLogger("steelcast_flows")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    log.propagate = False
