"""A `steelcast` command that starts at once, by forking a process that has the libraries loaded.

Each command is still a process of its own, with its caller's arguments, folder, variables and
streams, and it imports steelcast and Prefect afresh. Importing the rest took most of its time.
"""

import json
import os
import socket
import sys
from contextlib import contextmanager

_LIBRARIES = (
    *("pandas", "pandera.pandas", "scipy.stats", "scipy.signal", "scipy.optimize", "lightgbm"),
    *("arch.unitroot", "matplotlib.figure", "xlsxwriter", "jinja2", "typer", "babel", "bs4"),
    *("sqlalchemy", "alembic.command", "httpx", "mlflow.pyfunc"),
    "mlflow.store.tracking.sqlalchemy_store",
)


@contextmanager
def warm_command(folder, env):
    """Put the command in `folder`, and serve it for the length of the block."""
    import subprocess

    command, address = folder / "steelcast", f"\0steelcast-test-{os.getpid()}"
    command.write_text(
        f"#!{sys.executable} -S\nimport runpy\nrunpy.run_path({__file__!r})['call']({address!r})\n"
    )
    command.chmod(0o755)
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        server = subprocess.Popen(
            [sys.executable, "-P", __file__, str(listener.fileno())],
            pass_fds=[listener.fileno()],
            env={**os.environ, **env},
        )
    try:
        yield command
    finally:
        server.kill()
        server.wait()


def call(address):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b" "], [0, 1, 2])
        server.sendall(json.dumps([sys.argv, os.getcwd(), dict(os.environ)]).encode())  # noqa: PTH109
        server.shutdown(socket.SHUT_WR)
        sys.exit(int(server.recv(8)))


def _serve(listener):
    """Returns only in a process that is to be the command."""
    import gc
    import signal
    from importlib import import_module

    for library in _LIBRARIES:
        import_module(library)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        caller = listener.accept()[0]
        if not os.fork():
            break
        caller.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    streams = socket.recv_fds(caller, 1, 3)[1]
    sys.argv, folder, variables = json.load(caller.makefile("rb"))
    if child := os.fork():
        caller.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        os._exit(0)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdout, sys.stderr = (os.fdopen(n, "w", 1 if n == 2 else -1, closefd=False) for n in (1, 2))
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
    from steelcast_flows.cli.app import main

    main()
