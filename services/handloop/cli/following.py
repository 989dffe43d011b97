"""One source on its way from frames to results to files."""

from __future__ import annotations

import argparse
import logging
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

import handloop
from handloop.cli.options import chosen_profile
from handloop.imaging.arrays import Image
from handloop.imaging.threads import use_one_thread
from handloop.output.destinations import STDOUT, check_destinations
from handloop.output.recorder import Recorder, TrackOutputs
from handloop_client import ServerError, Session, TimedImage, Video
from handloop_client.client import Output
from handloop_client.options import connect
from handloop_types import FrameResult

if TYPE_CHECKING:
    from handloop.tracking.cues import CueMaps

FRAMES_AHEAD = 4  # enough to ride out a key frame, and only 100 MB of 4K

_log = logging.getLogger("handloop")


class Tracked(NamedTuple):
    image: Image
    result: FrameResult
    cues: CueMaps | None = None


def track_one(source: str, args: argparse.Namespace, outputs: TrackOutputs) -> None:
    use_one_thread()  # the other cores are better spent on decoding
    with Video(source) as video:
        check_destinations(video.files, outputs.texts, outputs.render)
        with tracked(video, args, masks=outputs.render is not None) as results:
            follow(results, video.frame_count, outputs)


@contextmanager
def tracked(
    video: Video, args: argparse.Namespace, masks: bool, overlap: bool = True
) -> Iterator[Iterator[Tracked]]:
    """Every frame with its result, from this process or `--server`."""
    with ExitStack() as stack:
        frames: Iterable[TimedImage] = video
        if overlap and not video.live:  # a live source would only gain lag
            frames = stack.enter_context(read_ahead(video))
        if args.server is None:
            yield local_results(frames, args, masks, args.render_cues)
            return
        wanted: list[Output] = ["landmarks", "contour"]
        if masks:
            wanted.append("context")
        client = stack.enter_context(connect(args))
        session = stack.enter_context(client.session(mirror=args.mirror, outputs=wanted))
        if video.live:
            yield (Tracked(f.image, session.update(f.image, f.time_s)) for f in frames)
        else:
            yield _pipelined(frames, session)


def local_results(
    frames: Iterable[TimedImage], args: argparse.Namespace, masks: bool, cues: bool = False
) -> Iterator[Tracked]:
    tracker = handloop.Tracker(
        chosen_profile(args), models=args.models, mirror=args.mirror, context_masks=masks
    )
    for frame in frames:
        result = tracker.update(frame.image, frame.time_s)
        yield Tracked(frame.image, result, tracker.cue_maps() if cues else None)


@contextmanager
def read_ahead(frames: Iterable[TimedImage]) -> Iterator[Iterator[TimedImage]]:
    """Decode in another thread, which has left the source alone by the time this exits."""
    source = iter(frames)

    def take() -> TimedImage | None:
        return next(source, None)

    def in_order() -> Iterator[TimedImage]:
        coming = deque(decoder.submit(take) for _ in range(FRAMES_AHEAD))
        while (frame := coming.popleft().result()) is not None:
            coming.append(decoder.submit(take))
            yield frame

    with ThreadPoolExecutor(1, "decoder") as decoder:
        yield in_order()


def follow(results: Iterable[Tracked], count: int | None, outputs: TrackOutputs) -> None:
    """Write every result, with a progress bar and a closing summary."""
    # None shows the bar on a terminal only. It would garble results that go to the same one.
    hide_bar = (STDOUT in outputs.paths and sys.stdout.isatty()) or None
    started_s = time.perf_counter()
    with (
        Recorder(outputs) as recorder,
        logging_redirect_tqdm([_log]),
        tqdm(results, total=count, unit="frame", leave=False, disable=hide_bar) as progress,
    ):
        for each in progress:
            recorder.write(*each)
    _log.info("%s", summary(recorder, started_s))
    for path in outputs.paths:
        if path != STDOUT:
            _log.info("Wrote %s", path)


def summary(recorder: Recorder, started_s: float) -> str:
    seconds = time.perf_counter() - started_s
    return f"Frames: {recorder.frames}. Hands: {len(recorder.hand_ids)}. Time: {seconds:.1f} s."


def _pipelined(frames: Iterable[TimedImage], session: Session) -> Iterator[Tracked]:
    waiting: deque[Image] = deque()  # `itertools.tee` would keep dozens of pictures alive

    def sent() -> Iterator[TimedImage]:
        for frame in frames:
            waiting.append(frame.image)
            yield frame

    for result in session.track(sent()):
        yield Tracked(waiting.popleft(), result)
    if waiting:
        raise ServerError(f"{session.address} gave no result for {len(waiting)} frames")
