"""Drawing is half of a small run, and most tests of a run never look at its page."""

from markupsafe import Markup

from steelcast_flows.report import drawing


def leave_out_pictures(set_attribute=setattr):
    set_attribute(drawing, "_svg", lambda *_: Markup("<svg></svg>"))
