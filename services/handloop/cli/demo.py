"""`handloop demo`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path

from handloop.cli.following import follow, local_results, track_one
from handloop.cli.options import add_mirror_option, add_model_options
from handloop.output.destinations import check_destinations
from handloop.output.recorder import TrackOutputs
from handloop_client import TimedImage
from handloop_client.sources.names import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("video", nargs="?", metavar="VIDEO", help="default: a rendered scene")
    parser.add_argument(
        "--render", type=Path, metavar="OUT.mp4", help="default: out/NAME-tracked.mp4"
    )
    add_model_options(parser)
    add_mirror_option(parser)
    parser.set_defaults(server=None, render_cues=False)


def run(args: argparse.Namespace) -> None:
    name = Path(printable(args.video)).stem if args.video else "demo"
    outputs = TrackOutputs(render=args.render or Path("out", f"{name}-tracked.mp4"))
    if args.video:
        track_one(args.video, args, outputs)
    else:
        check_destinations([], [], outputs.render)
        follow(local_results(_rendered_scene(), args, masks=True), None, outputs)


def _rendered_scene() -> Iterator[TimedImage]:
    from handloop.evaluation.scenes import make_scene  # loads numba, which --help does not need

    for shot in make_scene("wave", 0).shots(fps=30):
        yield TimedImage(shot.image, shot.time_s)
