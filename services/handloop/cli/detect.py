"""`handloop detect`."""

import argparse
import json
import logging
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

import handloop
from handloop.cli.main import FAILED, report
from handloop.cli.options import add_force_option, add_fov_option, add_model_options, chosen_profile
from handloop.imaging.cores import usable_cores
from handloop.imaging.threads import use_one_thread
from handloop.output.coco import coco_document
from handloop.output.destinations import (
    STDOUT,
    check_destinations,
    check_replaceable,
    open_text,
    write_file,
)
from handloop.output.interrupts import uninterrupted
from handloop.output.photos import render_paths, rendered
from handloop.output.records import PhotoResult, photo_record
from handloop_client import read_image
from handloop_client.sources.names import kind_of, printable
from handloop_client.sources.photos import find_photos
from handloop_types import BadInputError

USUAL_MOST_JOBS = 8  # each holds a decoded photo, of up to 200 MB

_log = logging.getLogger("handloop")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "images", nargs="+", metavar="IMAGE", help="a photo, or a folder or glob of them"
    )
    outputs = parser.add_argument_group(
        "outputs", "With none, JSON lines go to standard output. FILE may be - for that."
    )
    outputs.add_argument("--jsonl", type=Path, metavar="FILE", help="a JSON line for each photo")
    outputs.add_argument("--coco", type=Path, metavar="FILE", help="a COCO data set")
    text = "an annotated copy of one photo, such as OUT.jpg, or a folder for a copy of each"
    outputs.add_argument("--render", type=Path, metavar="PATH", help=text)
    add_force_option(parser, what="picture")
    parser.add_argument(
        "--min-score", type=float, metavar="SCORE", help="from 0 to 1 (default: the profile's)"
    )
    text = f"photos at a time (default: one a core, up to {USUAL_MOST_JOBS})"
    parser.add_argument("--jobs", type=int, metavar="COUNT", help=text)
    add_model_options(parser)
    add_fov_option(parser)


def run(args: argparse.Namespace) -> int:
    """A photo that cannot be read is reported, and the others are still done."""
    if args.min_score is not None and not 0 <= args.min_score <= 1:
        raise BadInputError(f"--min-score must be from 0 to 1, not {args.min_score}")
    if args.jobs is not None and args.jobs < 1:
        raise BadInputError(f"--jobs must be 1 or more, not {args.jobs}")
    jsonl = args.jsonl or (None if args.coco or args.render else STDOUT)
    outputs = [path for path in (jsonl, args.coco) if path]
    photos, complete = _photos(args.images)
    copies = render_paths(args.render, photos) if args.render else {}
    check_destinations(photos, outputs, others=list(copies.values()))
    for copy in () if args.force else copies.values():
        check_replaceable(copy)

    results = _detect(photos, copies, args, hide_bar=STDOUT in outputs and sys.stdout.isatty())
    first = next(results, None)
    if first is None:  # older outputs are left alone
        return FAILED
    done: list[PhotoResult] = []

    def write_coco() -> None:
        with uninterrupted():
            coco.write(json.dumps(coco_document(done, args.coco.parent)))

    with ExitStack() as files:
        lines = files.enter_context(open_text(jsonl)) if jsonl else None
        if args.coco:
            coco = files.enter_context(open_text(args.coco))
            # On the way out, so that an interrupted run keeps what it found.
            files.callback(write_coco)
        for result in chain([first], results):
            done.append(result)
            if lines:
                lines.write(json.dumps(photo_record(result)) + "\n")
    _log.info("Photos: %d. Hands: %d.", len(done), sum(len(result.hands) for result in done))
    return 0 if complete and len(done) == len(photos) else FAILED


def _photos(sources: list[str]) -> tuple[list[Path], bool]:
    """Each photo once, and whether every source gave some."""
    photos: list[Path] = []
    complete = True
    for source in sources:
        try:
            kind = kind_of(source)
            if kind == "url":
                raise BadInputError(f"{printable(source)} is not a file; download it first")
            photos += find_photos(source, printable(source)) if kind == "photos" else [Path(source)]
        except (BadInputError, OSError) as error:
            report(error)
            complete = False
    return list(dict.fromkeys(photos)), complete


def _detect(
    photos: list[Path], copies: dict[Path, Path], args: argparse.Namespace, hide_bar: bool
) -> Iterator[PhotoResult]:
    """In the order of the photos, whichever is finished first."""
    own, jobs = threading.local(), args.jobs or min(usable_cores(), USUAL_MOST_JOBS)

    def examine(path: Path) -> tuple[PhotoResult, bytes | None] | BadInputError:
        if not hasattr(own, "detector"):
            own.detector = handloop.Detector(chosen_profile(args), models=args.models)
        try:
            image = read_image(path)
        except BadInputError as error:  # raised, it would end the whole map
            return error
        height, width = image.shape[:2]
        hands = own.detector.detect(image, args.min_score, fov_deg=args.fov_deg)
        picture = rendered(image, hands, copies[path]) if path in copies else None
        return PhotoResult(path, width, height, hands), picture

    use_one_thread()
    # Decoding and the networks release the GIL, so threads are enough.
    with logging_redirect_tqdm([_log]), ThreadPoolExecutor(jobs, "detect") as pool:
        outcomes = pool.map(examine, photos, buffersize=jobs)
        bar = tqdm(outcomes, total=len(photos), unit="photo", leave=False, disable=hide_bar or None)
        for outcome in bar:
            if isinstance(outcome, BadInputError):
                report(outcome)
                continue
            result, picture = outcome
            if picture:
                write_file(copies[result.path], picture, force=args.force)
            yield result
