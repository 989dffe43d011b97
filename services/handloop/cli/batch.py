"""`handloop track --out`: many sources, each with files of its own."""

import argparse
import logging
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from handloop.cli.following import Maker, check_sides, maker_for, summary, tracked
from handloop.cli.main import FAILED, report
from handloop.cli.options import tracking_options
from handloop.cli.workers import working
from handloop.imaging.cores import usable_cores
from handloop.output.destinations import check_destinations
from handloop.output.receipts import Receipt, receipts_for, recipe_of
from handloop.output.recorder import Recorder, TrackOutputs
from handloop_client import Video
from handloop_types import BadInputError, HandloopError

_log = logging.getLogger("handloop")


@dataclass(frozen=True)
class _Source:
    text: str
    name: str
    files: list[Path]
    frames: int | None


@dataclass(frozen=True)
class _Job:
    source: _Source
    receipt: Receipt
    outputs: TrackOutputs
    args: argparse.Namespace

    def recipe(self, maker: Maker) -> str:
        options = [version("handloop"), maker, tracking_options(self.args), self.args.render_cues]
        options += [self.args.server, os.environ.get("HANDLOOP_PRECISION")]
        return recipe_of(self.source.files, options)


def track_many(args: argparse.Namespace) -> int:
    """A source that fails is reported, and the others are still done."""
    sources, unreadable = _survey(args.sources)
    jobs = _plan(sources, args)
    # An input that cannot be opened must not be overwritten either.
    inputs = [*map(Path, unreadable), *(path for source in sources for path in source.files)]
    texts = [path for job in jobs for path in (*job.outputs.texts, job.receipt.ledger.path)]
    check_destinations(inputs, texts, *(job.outputs.render for job in jobs))

    maker = maker_for(args)
    for job in jobs:
        check_sides(maker, job.outputs)
    due = [
        job
        for job in jobs
        if args.force or not job.receipt.is_finished(job.recipe(maker), job.outputs)
    ]
    done = _run(due, args.jobs or usable_cores())
    failed = len(unreadable) + len(due) - done
    _log.info("Tracked: %d. Already done: %d. Failed: %d.", done, len(jobs) - len(due), failed)
    return FAILED if failed else 0


def _survey(texts: list[str]) -> tuple[list[_Source], list[str]]:
    """The sources that open, each once, and those that do not."""
    sources: dict[tuple[Path, ...], _Source] = {}
    unreadable = []
    for text in texts:
        try:
            with Video(text) as video:
                if not video.files:
                    raise BadInputError(f"{video.name} is not a file; track it without --out")
                source = _Source(text, video.name, list(video.files), video.frame_count)
            sources.setdefault(tuple(path.resolve() for path in source.files), source)
        except (HandloopError, OSError) as error:
            report(error)
            unreadable.append(text)
    return list(sources.values()), unreadable


def _plan(sources: list[_Source], args: argparse.Namespace) -> list[_Job]:
    receipts = receipts_for([Path(source.text) for source in sources], args.out, args.formats)
    return [
        _Job(source, receipt, receipt.outputs(args.formats), args)
        for source, receipt in zip(sources, receipts, strict=True)
    ]


def _run(jobs: list[_Job], workers: int) -> int:
    """Returns how many succeeded."""
    counts = [job.source.frames or 0 for job in jobs]
    total, done = sum(counts) if all(counts) else None, 0
    # The longest first, so that no core is left with a long one at the end.
    jobs = sorted(jobs, key=lambda job: -(job.source.frames or 0))
    with (
        logging_redirect_tqdm([_log]),
        tqdm(total=total, unit="frame", leave=False, disable=None) as progress,
        working(_track, jobs, workers) as news,
    ):
        for job, item in news:
            name = job.source.name
            if item is None:
                progress.update()
            elif isinstance(item, Exception):
                report(item if name in str(item) else HandloopError(f"{name}: {item}"))
            else:
                done += 1
                _log.info("%s: %s Wrote %s", name, item, ", ".join(map(str, job.outputs.paths)))
    return done


def _track(job: _Job, step: Callable[[], None]) -> str:
    started_s = time.perf_counter()
    with (
        Video(job.source.text) as video,
        tracked(video, job.args, job.outputs.render is not None, overlap=False) as (maker, results),
        Recorder(job.outputs, job.receipt.ledger) as recorder,
    ):
        recipe = job.recipe(maker)  # now, in case the source changes while it is read
        for each in results:
            if recorder.frames == 0:
                job.receipt.begin()
            recorder.write(*each)
            step()
    job.receipt.finish(recipe, job.outputs)
    return summary(recorder, started_s)
