"""A command that was told to stop does stop."""

import os
import signal
import socket
import time
from threading import Thread


def exit_if_stuck_after_a_signal(grace_seconds: float = 45) -> None:
    """End the process if it outlives SIGTERM or Ctrl-C by this long. Call on the main thread.

    Both arrive as an exception at any point, which can leave a lock held (Python's import lock,
    for one) and the clean-up waiting for ever. A run may be killed anywhere, so this loses nothing.
    """
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.detach())

    def watch() -> None:
        while (number := heard.recv(1)[0]) not in (signal.SIGTERM, signal.SIGINT):
            pass
        time.sleep(grace_seconds)
        os._exit(128 + number)

    Thread(target=watch, daemon=True).start()
