"""Small kiosks for tests."""

import socket
import time
from contextlib import contextmanager

from handloop_client.kiosk.command import parse, running_kiosk

MONITOR = """\
# By the north door.
format = 1

[panel]
width_px = 160  # software WebGL is slow
height_px = 90
diagonal_in = 24
"""


@contextmanager
def kiosk(server, folder, *words, profile=MONITOR):
    (path := folder / "display.toml").write_text(profile)
    usual = [f"--server={server.address}", "--port=0", f"--display={path}"]
    with running_kiosk(parse([*usual, *map(str, words)])) as (url, _):
        yield url


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def until(check, patience_s=120):
    give_up_s = time.monotonic() + patience_s
    while not (found := check()):
        assert time.monotonic() < give_up_s, "it never happened"
        time.sleep(0.05)
    return found
