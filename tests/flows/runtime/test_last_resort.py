import subprocess
import sys
from signal import SIGTERM

STUCK = """
import signal, threading
from steelcast_flows.runtime.last_resort import exit_if_stuck_after_a_signal
exit_if_stuck_after_a_signal(0.1)
signal.signal(signal.SIGTERM, lambda *_: threading.Event().wait())
signal.raise_signal(signal.SIGTERM)
"""


def test_a_clean_up_that_hangs_is_cut_short():
    done = subprocess.run([sys.executable, "-c", STUCK], timeout=120)
    assert done.returncode == 128 + SIGTERM
