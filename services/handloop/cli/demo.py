"""`handloop demo`."""

import argparse
import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path

from handloop.cli.following import follow, local_results, track_one
from handloop.cli.options import (
    add_force_option,
    add_mirror_option,
    add_model_options,
    chosen_profile,
)
from handloop.output.destinations import check_destinations, check_replaceable
from handloop.output.recorder import TrackOutputs
from handloop.output.screen import has_screen
from handloop_client import TimedImage, Video
from handloop_client.sources.names import kind_of
from handloop_types import HandloopError
lazy from handloop.cli.demo_scene import film, visitor
lazy from handloop.evaluation.synthetic import make_scene
lazy from handloop.imaging.threads import use_one_thread
lazy from handloop.serving.server import Server
lazy from handloop.serving.settings import ServerSettings
lazy from handloop_client.kiosk import command as kiosk

_CAMERA, _CAMERA_WAIT_S = "0", 3.0

_log = logging.getLogger("handloop")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "video", nargs="?", metavar="VIDEO", help="default: a camera, or a rendered scene"
    )
    parser.add_argument(
        "--render", type=Path, metavar="OUT.mp4", help="write a video, and open no page"
    )
    add_force_option(parser)
    add_model_options(parser)
    add_mirror_option(parser)
    parser.set_defaults(server=None, render_cues=False)


def run(args: argparse.Namespace) -> None:
    if args.render or not has_screen():
        _write_video(args)
    else:
        _open_kiosk(args)


def _open_kiosk(args: argparse.Namespace) -> None:
    use_one_thread()
    if args.video:
        Video(args.video).close()  # so that a bad one fails before the server's slow start
    settings = ServerSettings(
        listen="127.0.0.1:0", profile=chosen_profile(args), models=args.models
    )
    with Server(settings) as server, tempfile.TemporaryDirectory() as folder:
        options = kiosk.parse([f"--server={server.address}", "--port=0", "--open"])
        options.source, options.mirror = args.video or _working_camera(), args.mirror
        if options.source is None:
            _log.info("There is no camera, so a rendered visitor will make the gestures.")
            options.source, options.mirror = (
                str(film(visitor(), Path(folder, "visitor.mp4"))),
                False,
            )
        server.warm_up()
        kiosk.run(options)


def _working_camera() -> str | None:
    try:
        with Video(_CAMERA, timeout_s=_CAMERA_WAIT_S) as video:
            return _CAMERA if next(iter(video), None) else None
    except HandloopError:
        return None


def _write_video(args: argparse.Namespace) -> None:
    name = Path(args.video).stem if args.video else "demo"
    if args.video and kind_of(args.video) == "url":  # any part of its path may be a key
        name = "stream"
    outputs = TrackOutputs(render=args.render or Path("out", f"{name}-tracked.mp4"))
    if args.video:
        track_one(args.video, args, outputs)
    else:
        check_destinations([], [], outputs.render)
        if not args.force:
            check_replaceable(args.render)
        follow(local_results(_rendered_scene(), args, masks=True), None, outputs, args.force)


def _rendered_scene() -> Iterator[TimedImage]:
    for shot in make_scene("wave", 0).shots(fps=30):
        yield TimedImage(shot.image, shot.time_s)
