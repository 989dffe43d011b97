"""`handloop demo`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path

from handloop.cli.options import add_mirror_option, add_model_options
from handloop.cli.track import local_tracker, track_frames
from handloop.output.destinations import check_destinations
from handloop.output.recorder import TrackOutputs
from handloop_client import TimedImage, Video


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "video", nargs="?", type=Path, metavar="VIDEO", help="default: a rendered scene"
    )
    parser.add_argument(
        "--render", type=Path, metavar="OUT.mp4", help="default: out/NAME-tracked.mp4"
    )
    add_model_options(parser)
    add_mirror_option(parser)


def run(args: argparse.Namespace) -> None:
    name = args.video.stem if args.video else "demo"
    outputs = TrackOutputs(render=args.render or Path("out", f"{name}-tracked.mp4"))
    check_destinations([args.video] if args.video else [], [], outputs.render)
    if args.video:
        with Video(args.video) as video:
            track_frames(video, video.frame_count, local_tracker(args), outputs)
    else:
        track_frames(_rendered_scene(), None, local_tracker(args), outputs)


def _rendered_scene() -> Iterator[TimedImage]:
    from handloop.evaluation.scenes import make_scene  # loads numba, which --help does not need

    for shot in make_scene("wave", 0).shots(fps=30):
        yield TimedImage(shot.image, shot.time_s)
