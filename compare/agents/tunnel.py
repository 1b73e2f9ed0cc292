"""The one way out of a network namespace: its loopback port leads to the gateway's.

Inside, a short program listens on the port, hands the listening socket out, and becomes the agent.
Outside, threads carry each connection to the gateway.
"""

import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread

INSIDE = """\
import os, socket, sys
listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
door = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
door.connect("../tunnel")
socket.send_fds(door, [b"."], [listener.fileno()])
os.execv(sys.argv[2], sys.argv[2:])
"""


@contextmanager
def opened(port: int, folder: Path) -> Iterator[list[str]]:
    """Yields the words to put before a command that runs in the workspace, as this process does."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as door:
        door.bind("../tunnel")  # Relative, since a socket's path has room for only 108 bytes.
        Thread(target=accept, args=(door, port), daemon=True).start()
        try:
            yield [sys.executable, "-ISc", INSIDE, str(port)]
        finally:
            (folder / "tunnel").unlink(missing_ok=True)


def accept(door: socket.socket, port: int) -> None:
    with suppress(OSError):
        listener = socket.socket(fileno=socket.recv_fds(door, 1, 1)[1][0])
        while True:
            agent, _ = listener.accept()
            gateway = socket.create_connection(("127.0.0.1", port))
            for source, sink in ((agent, gateway), (gateway, agent)):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                Thread(target=carry, args=(source, sink), daemon=True).start()


def carry(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)
