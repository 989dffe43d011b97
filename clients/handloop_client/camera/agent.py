"""All the cameras of one file, from start to stop."""

import argparse
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict

from handloop_client.camera.feed import Feed
from handloop_client.camera.metrics import CameraStatus, serving_metrics
from handloop_client.camera.settings import AgentSettings
from handloop_client.client import Client
from handloop_client.options import connect

_STOP_WAIT_S = 3.0


def client_for(settings: AgentSettings) -> Client:
    """The file's keys for the server are named as every command's options are."""
    return connect(argparse.Namespace(**asdict(settings)))


@contextmanager
def running_agent(settings: AgentSettings) -> Iterator[list[CameraStatus]]:
    stops = {camera.name: threading.Event() for camera in settings.camera}
    with ExitStack() as stack:
        client = stack.enter_context(client_for(settings))
        feeds = [Feed(camera, client, stops[camera.name]) for camera in settings.camera]
        statuses = [feed.status for feed in feeds]
        if address := settings.metrics_address:
            stack.enter_context(serving_metrics(statuses, address))
        threads = [thread for feed in feeds for thread in feed.threads]
        for thread in threads:
            thread.start()
        try:
            yield statuses
        finally:
            for stop in stops.values():
                stop.set()
            until_s = time.monotonic() + _STOP_WAIT_S
            for thread in threads:
                thread.join(until_s - time.monotonic())
