"""One source on its way from frames to results to files."""

import argparse
import logging
import sys
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from typing import NamedTuple

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

import handloop
from handloop.cli.options import chosen_profile, tracking_options
from handloop.imaging.arrays import Image
from handloop.imaging.threads import use_one_thread
from handloop.models.store import models_fingerprint
from handloop.output.destinations import STDOUT, check_destinations, check_replaceable
from handloop.output.recorder import Recorder, TrackOutputs
from handloop_client import ServerError, Session, TimedImage, Video
from handloop_client.client import Output
from handloop_client.options import connect
from handloop_types import BadInputError, FrameResult
lazy from handloop.tracking.cues.maps import CueMaps

FRAMES_AHEAD = 4  # enough to ride out a key frame, and only 100 MB of 4K

_log = logging.getLogger("handloop")


class Maker(NamedTuple):
    """What a tracker runs."""

    profile: str
    models: str
    """A fingerprint."""


type _Cues = CueMaps | None  # a field's own annotation would load numba


class Tracked(NamedTuple):
    image: Image
    result: FrameResult
    cues: _Cues = None


def track_one(
    source: str, args: argparse.Namespace, outputs: TrackOutputs, show: bool = False
) -> None:
    use_one_thread()  # the other cores are better spent on decoding
    with Video(source) as video:
        check_destinations(video.files, outputs.texts, outputs.render)
        if not args.force:
            check_replaceable(args.render)
        with tracked(video, args, masks=outputs.render is not None) as (maker, results):
            check_sides(maker, outputs)
            with handloop.Preview(live=video.live) if show else nullcontext() as preview:
                passing = _shown(results, preview) if preview else results
                follow(passing, video.frame_count, outputs, args.force)


def check_sides(maker: Maker, outputs: TrackOutputs) -> None:
    if outputs.npz and maker.profile == "classic":
        raise BadInputError("npz is for left and right hands, which `classic` cannot tell apart")


def maker_for(args: argparse.Namespace) -> Maker:
    """What would track a source now."""
    if args.server is None:
        return Maker(chosen_profile(args), models_fingerprint(args.models))
    with connect(args) as client, client.session(wait_s=args.wait_s) as session:
        return _maker_of(session)


@contextmanager
def tracked(
    video: Video, args: argparse.Namespace, masks: bool, overlap: bool = True
) -> Iterator[tuple[Maker, Iterator[Tracked]]]:
    """Every frame with its result, from this process or `--server`, and what makes them.

    With `overlap`, other cores decode.
    """
    with ExitStack() as stack:
        frames: Iterable[TimedImage] = video
        if overlap and not video.live:  # a live source would only gain lag
            frames = stack.enter_context(read_ahead(video))
        if args.server is None:
            yield maker_for(args), local_results(frames, args, masks, args.render_cues)
            return
        wanted: list[Output] = ["landmarks", "contour"]
        if masks:
            wanted.append("context")
        client = stack.enter_context(connect(args))
        wait_s = 0 if video.live else args.wait_s
        session = client.session(outputs=wanted, wait_s=wait_s, **tracking_options(args))
        maker = _maker_of(stack.enter_context(session))
        yield maker, _live(frames, session) if video.live else _recorded(frames, session, maker)


def local_results(
    frames: Iterable[TimedImage], args: argparse.Namespace, masks: bool, cues: bool = False
) -> Iterator[Tracked]:
    tracker = handloop.Tracker(
        chosen_profile(args), models=args.models, context_masks=masks, **tracking_options(args)
    )
    for number, frame in _numbered(frames):
        result = replace(tracker.update(frame.image, frame.time_s), frame=number)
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


def follow(
    results: Iterable[Tracked], count: int | None, outputs: TrackOutputs, force: bool
) -> None:
    """Write every result, with a progress bar and a closing summary."""
    # None shows the bar on a terminal only. It would garble results that go to the same one.
    hide_bar = (STDOUT in outputs.paths and sys.stdout.isatty()) or None
    tqdm.set_lock(threading.RLock())  # its own is for processes, and starts one more
    started_s = time.perf_counter()
    with (
        Recorder(outputs, force=force) as recorder,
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
    frames = f"{recorder.frames}" + (
        f" ({recorder.degraded} degraded)" if recorder.degraded else ""
    )
    return f"Frames: {frames}. Hands: {len(recorder.hand_ids)}. Time: {seconds:.1f} s."


def _numbered(frames: Iterable[TimedImage]) -> Iterator[tuple[int, TimedImage]]:
    """As in the source, and so in its labels: a frame that was lost keeps its number."""
    number = -1
    for frame in frames:
        number += 1 + frame.lost
        yield number, frame


def _shown(results: Iterable[Tracked], preview: handloop.Preview) -> Iterator[Tracked]:
    for each in results:
        preview.show(each.image, each.result)
        yield each


def _maker_of(session: Session) -> Maker:
    return Maker(session.profile, session.models)


def _live(frames: Iterable[TimedImage], session: Session) -> Iterator[Tracked]:
    """A camera cannot wait for a service, so its results go on, marked as degraded."""
    missed: set[str] = set()
    for frame in frames:
        result = session.update(frame.image, frame.time_s)
        for service in set(result.degraded) - missed:
            _log.warning("The server's %s service is not answering; results are degraded", service)
            missed.add(service)
        yield Tracked(frame.image, result)


def _recorded(frames: Iterable[TimedImage], session: Session, maker: Maker) -> Iterator[Tracked]:
    """Every result is whole and from one maker, or there is an error."""
    waiting: deque[tuple[int, Image]] = deque()  # `itertools.tee` would keep dozens of pictures

    def sent() -> Iterator[TimedImage]:
        for number, frame in _numbered(frames):
            waiting.append((number, frame.image))
            yield frame

    for result in session.track(sent()):
        number, image = waiting.popleft()
        if result.degraded:  # from a server that does not know how to wait
            lacking = " and ".join(result.degraded)
            raise ServerError(f"{session.address} tracked frame {number} without {lacking}")
        if _maker_of(session) != maker:
            raise ServerError(
                f"the session moved to {session.address}, which has another profile or other models"
            )
        yield Tracked(image, replace(result, frame=number))
    if waiting:
        raise ServerError(f"{session.address} gave no result for {len(waiting)} frames")
