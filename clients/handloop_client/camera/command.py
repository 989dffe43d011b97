"""`handloop camera` and `handloop-client camera`."""

from __future__ import annotations

import argparse
import signal
import time
from contextlib import suppress
from pathlib import Path

import cv2

from handloop_client.camera.agent import client_for, running_agent
from handloop_client.camera.settings import AgentSettings
from handloop_client.config import load_config
from handloop_client.sources.names import printable
from handloop_types import BadInputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="FILE.toml", help="names the server and the cameras")
    parser.add_argument("--check", action="store_true", help="check the file; connect to nothing")


def run(args: argparse.Namespace) -> None:
    if (shown := printable(args.config)) != args.config:
        raise BadInputError(f"{shown} is not a TOML file; name it in one, as a camera's `source`")
    settings = load_config(Path(args.config), AgentSettings)
    if args.check:
        client_for(settings).close()
        for camera in settings.camera:
            print(f"{camera.name}: {printable(str(camera.source))} -> {settings.server}")
        return
    cv2.setNumThreads(1)  # the cameras already run side by side
    # A service manager's stop is the usual end, and no failure.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), running_agent(settings):
        while True:
            time.sleep(3600)
