"""`handloop track`."""

from __future__ import annotations

import argparse
import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

import handloop
from handloop.cli.options import add_mirror_option, add_model_options, chosen_profile
from handloop.imaging.arrays import Image
from handloop.output.destinations import STDOUT, check_destinations
from handloop.output.recorder import Recorder, TrackOutputs
from handloop_client import TimedImage, Video
from handloop_client.options import add_server_options, connect
from handloop_types import BadInputError, FrameResult

Update = Callable[[Image, float], FrameResult]

_log = logging.getLogger("handloop")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE", help="a video file")
    outputs = parser.add_argument_group(
        "outputs", "With none of these, JSON lines go to standard output. FILE may be - for that."
    )
    outputs.add_argument("--jsonl", type=Path, metavar="FILE", help="a JSON line for each frame")
    outputs.add_argument("--mot", type=Path, metavar="FILE", help="MOTChallenge text")
    outputs.add_argument("--csv", type=Path, metavar="FILE", help="a row for each hand and frame")
    outputs.add_argument("--render", type=Path, metavar="OUT.mp4", help="an annotated video")
    add_server_options(parser)
    add_model_options(parser)
    add_mirror_option(parser)


def run(args: argparse.Namespace) -> None:
    outputs = TrackOutputs(args.jsonl, args.mot, args.csv, args.render)
    if outputs == TrackOutputs():
        outputs = TrackOutputs(jsonl=STDOUT)
    if args.server is not None and (args.profile or args.models):
        raise BadInputError("a server has its own --profile and --models; leave them out here")
    check_destinations([args.source], [path for path, _ in outputs.tables], outputs.render)
    with Video(args.source) as video, _tracker(args) as update:
        track_frames(video, video.frame_count, update, outputs)


def local_tracker(args: argparse.Namespace) -> Update:
    return handloop.Tracker(chosen_profile(args), models=args.models, mirror=args.mirror).update


def track_frames(
    frames: Iterable[TimedImage], count: int | None, update: Update, outputs: TrackOutputs
) -> None:
    """Track and write every frame, with a progress bar and a closing summary."""
    paths = [path for path, _ in outputs.tables] + ([outputs.render] if outputs.render else [])
    # None shows the bar on a terminal only. It would garble results that go to the same one.
    hide_bar = (STDOUT in paths and sys.stdout.isatty()) or None
    started_s = time.perf_counter()
    with (
        Recorder(outputs) as recorder,
        logging_redirect_tqdm([_log]),
        tqdm(frames, total=count, unit="frame", leave=False, disable=hide_bar) as progress,
    ):
        for frame in progress:
            recorder.write(frame.image, update(frame.image, frame.time_s))
    seconds = time.perf_counter() - started_s
    hands = len(recorder.hand_ids)
    _log.info("Frames: %d. Hands: %d. Time: %.1f s.", recorder.frames, hands, seconds)
    for path in paths:
        if path != STDOUT:
            _log.info("Wrote %s", path)


@contextmanager
def _tracker(args: argparse.Namespace) -> Iterator[Update]:
    if args.server is None:
        yield local_tracker(args)
    else:
        with connect(args) as client, client.session(mirror=args.mirror) as session:
            yield session.update
