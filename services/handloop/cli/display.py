"""`handloop display`."""

import argparse
import json
import mimetypes
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

lazy import cv2
lazy from tqdm import tqdm

from handloop.cli.options import add_force_option
from handloop.display.profile import load_profile, shipped_profiles
from handloop.output.destinations import (
    check_destinations,
    check_replaceable,
    open_video,
    write_file,
)
from handloop.output.interrupts import uninterrupted
from handloop_types import BadInputError
lazy from handloop.display.cache import WarpCache
lazy from handloop.display.content import calibration_pattern, letterboxed
lazy from handloop.display.preview import Preview
lazy from handloop.display.report import design_report
lazy from handloop.imaging.arrays import Image
lazy from handloop_client import Video, read_image

_PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".webp")
_ACTIONS = {
    "profile": "print a shipped profile, to copy and edit",
    "report": "print reflectance, ghost image, viewing angle and floating distance",
    "warp": "turn a picture or video into what the panel must show",
    "pattern": "write the calibration pattern, warped for the panel",
    "preview": "simulate what a viewer sees of a picture, a video or the pattern",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choices = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    actions = {
        name: choices.add_parser(name, help=text, description=text)
        for name, text in _ACTIONS.items()
    }
    actions["profile"].add_argument("profile", choices=shipped_profiles())
    for name in "report", "warp", "pattern", "preview":
        text = f"a TOML file, or one of {', '.join(shipped_profiles())}"
        actions[name].add_argument("profile", metavar="PROFILE", help=text)
    actions["report"].add_argument("--json", action="store_true", help="print JSON")
    actions["warp"].add_argument("source", metavar="SOURCE")
    actions["pattern"].set_defaults(source=None)
    actions["preview"].add_argument("source", nargs="?", metavar="SOURCE")
    actions["preview"].add_argument("--viewer", type=int, default=0, help="counts from 0")
    for name in "warp", "pattern", "preview":
        text = f"{', '.join(_PICTURES)}, or .mp4 for a video"
        actions[name].add_argument(
            "-o", "--output", type=Path, required=True, metavar="FILE", help=text
        )
    for name in "warp", "preview":
        add_force_option(actions[name])


def run(args: argparse.Namespace) -> None:
    if args.action == "profile":
        print(shipped_profiles()[args.profile], end="")
    elif args.action == "report":
        _report(args)
    elif args.source is None or _is_picture(args.source):
        _write_picture(args)
    else:
        _write_video(args)


def _is_picture(source: str) -> bool:
    kind = mimetypes.guess_type(source)[0] or ""
    named = kind.startswith("image/") or source.lower().endswith(_PICTURES)
    return named and kind != "image/gif" and Path(source).is_file()


def _report(args: argparse.Namespace) -> None:
    report = design_report(load_profile(args.profile))
    if args.json:
        print(json.dumps(report))
        return
    for title, figures in report.items():
        print(title)
        for name, value in figures.items():
            parts = zip("RGB", value, strict=True) if isinstance(value, list) else [(" ", value)]
            print(f"  {name:24}" + "  ".join(f"{label} {one:7.2f}" for label, one in parts))


def _converter(args: argparse.Namespace) -> Callable[[Image | None], Image]:
    """From a source's frame, or None for the pattern, to the output's."""
    profile, cache = load_profile(args.profile), WarpCache()
    aspect = cache.table(profile).aspect
    preview = Preview(profile, args.viewer) if args.action == "preview" else None

    def convert(image: Image | None) -> Image:
        content = calibration_pattern(aspect) if image is None else letterboxed(image, aspect)
        panel = cache.render(profile, content)
        return preview.see(panel) if preview else panel

    return convert


def _write_picture(args: argparse.Namespace) -> None:
    if (suffix := args.output.suffix.lower()) not in _PICTURES:
        raise BadInputError(f"for a picture, --output must end in one of {', '.join(_PICTURES)}")
    inputs = [Path(name) for name in (args.profile, args.source) if name]
    check_destinations(inputs, [], others=[args.output])
    image = _converter(args)(read_image(args.source) if args.source else None)
    write_file(args.output, cv2.imencode(suffix, image)[1].tobytes())


def _write_video(args: argparse.Namespace) -> None:
    with Video(args.source) as video:
        if args.output.suffix.lower() != ".mp4":
            raise BadInputError("for a video, --output must end in .mp4")
        check_destinations([Path(args.profile), *video.files], [], args.output)
        if not args.force:
            check_replaceable(args.output)
        convert, writer, files = _converter(args), None, ExitStack()
        try:
            for frame in tqdm(video, total=video.frame_count, unit="frame", disable=None):
                image = convert(frame.image)
                with uninterrupted():
                    # Not sooner, so that a run that fails at once leaves an older video alone.
                    writer = writer or files.enter_context(
                        open_video(args.output, force=args.force)
                    )
                    writer.write(image, frame.time_s)
        finally:
            with uninterrupted():
                files.close()
