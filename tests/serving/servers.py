"""Servers in this process."""

from contextlib import contextmanager

from handloop.serving.server import Server
from handloop.serving.settings import ServerSettings


@contextmanager
def running(**settings):
    with Server(ServerSettings(**{"listen": "127.0.0.1:0"} | settings)) as server:
        server.warm_up()
        yield server


def metric(server, name, **labels):
    return server.metrics.registry.get_sample_value(f"handloop_{name}", labels)
