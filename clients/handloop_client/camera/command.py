"""`handloop camera` and `handloop-client camera`."""

import argparse
import logging
from pathlib import Path

from handloop_client.camera.agent import client_for, running_agent
from handloop_client.camera.settings import AgentSettings, CameraSettings
from handloop_client.commands import FAILED, TAKEN_OVER
from handloop_client.config import load_config
from handloop_client.sources.names import kind_of, printable, webcam_of
from handloop_client.sources.trust import load_trust
from handloop_client.sources.webcams import find_webcam
from handloop_client.stopping import StopSignals
from handloop_client.video import Video
from handloop_types import BadInputError, HandloopError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="FILE.toml", help="names the server and the cameras")
    text = "check the file and the sources on this machine; connect to nothing"
    parser.add_argument("--check", action="store_true", help=text)


def run(args: argparse.Namespace) -> int:
    if (shown := printable(args.config)) != args.config:
        raise BadInputError(f"{shown} is not a TOML file; name it in one, as a camera's `source`")
    settings = load_config(Path(args.config), AgentSettings)
    if args.check:
        return _check(settings)
    with StopSignals() as signals, running_agent(settings) as cameras:
        stopped = signals.wait(or_until=lambda: all(camera.taken_over for camera in cameras))
    return 0 if stopped else TAKEN_OVER  # a service manager's stop is the usual end, and no failure


def _check(settings: AgentSettings) -> int:
    client_for(settings).close()
    status = 0
    for camera in settings.camera:
        try:
            print(f"{camera.name}: {_checked_source(camera)} -> {settings.server}")
        except HandloopError as error:
            logging.getLogger("handloop").error("%s: error: %s", camera.name, error)
            status = FAILED
    return status


def _checked_source(camera: CameraSettings) -> str:
    """A webcam is only looked for, since a running agent would have it open."""
    source = str(camera.source)
    load_trust(camera.ca_file)
    if kind_of(source) == "url":
        return f"{printable(source)} (not contacted)"
    if webcam := webcam_of(source):
        find_webcam(webcam)
    else:
        with Video(source, timeout_s=camera.timeout_s) as video:
            next(iter(video))
    return source
