"""The embedded Prefect server, run as a child process.

It prints its port, and lives only while its standard input is open. The system closes that pipe
however the parent ends, so even SIGKILL leaves no orphan.
"""

import gc
import os
import socket
import sys
import threading


def main(port: int) -> None:
    """On a given port, be a whole server with a scheduler and a UI; on port 0, just the API."""
    threading.Thread(target=_end_with_parent, daemon=True).start()
    listener = socket.create_server(("127.0.0.1", port))
    print(listener.getsockname()[1], flush=True)

    gc.disable()  # Collecting during these imports finds nothing, and takes a sixth of the time.
    import uvicorn
    from prefect.server.api.server import create_app

    from steelcast_flows.runtime.loopback import own_pages_only

    app = own_pages_only(create_app(ephemeral=not port, final=True))
    gc.freeze()
    gc.enable()
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run(sockets=[listener])
    os._exit(0)  # Tidying up the interpreter would only make the parent wait.


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]))
