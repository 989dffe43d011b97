"""Options that several commands share."""

import argparse
from pathlib import Path
from typing import Any

from handloop.profiles import DEFAULT_PROFILE, PROFILES
from handloop_types.selection import USUAL_FOV_DEG, Selection, checked_fov


def add_model_options(parser: argparse.ArgumentParser) -> list[argparse.Action]:
    """`--profile` is None when it is not given, so that a command can tell."""
    return [
        parser.add_argument(
            "--profile", choices=list(PROFILES), help=f"what to run (default: {DEFAULT_PROFILE})"
        ),
        parser.add_argument(
            "--models", type=Path, metavar="DIR", help="a folder from `train` or `models fetch`"
        ),
    ]


def add_mirror_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--mirror", action="store_true", help="the video is mirrored, as a selfie preview is"
    )


def add_fov_option(parser: argparse.ArgumentParser) -> None:
    text = f"the field of view across the longer side, for distance_m (default: {USUAL_FOV_DEG:g})"
    parser.add_argument(
        "--fov-deg", type=float, default=USUAL_FOV_DEG, metavar="DEGREES", help=text
    )


def add_selection_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("which hands", "BOX is X0,Y0,X1,Y1 in pixels.")
    group.add_argument("--max-hands", type=int, metavar="COUNT", help="report at most so many")
    group.add_argument("--min-score", type=float, default=0.0, metavar="SCORE", help="from 0 to 1")
    group.add_argument("--region", type=_box, metavar="BOX", help="only hands centred in it")
    text = "no hand centred in it; may be repeated"
    group.add_argument("--ignore", type=_box, action="append", default=[], metavar="BOX", help=text)


def tracking_options(args: argparse.Namespace) -> dict[str, Any]:
    """The checked arguments that `Tracker` and `Client.session` share."""
    if "max_hands" not in args:  # `demo` has only this one
        return {"mirror": args.mirror}
    selection = Selection(args.max_hands, args.min_score, args.region, args.ignore)
    return {"mirror": args.mirror, "fov_deg": checked_fov(args.fov_deg), **vars(selection)}


def add_force_option(parser: argparse.ArgumentParser, also: str = "", what: str = "video") -> None:
    text = f"replace a {what} that handloop did not write{also}"
    parser.add_argument("--force", action="store_true", help=text)


def chosen_profile(args: argparse.Namespace) -> str:
    return args.profile or DEFAULT_PROFILE


def _box(text: str) -> tuple[float, ...]:
    try:
        x0, y0, x1, y1 = map(float, text.strip("()[]").replace(",", " ").split())
    except ValueError:
        raise argparse.ArgumentTypeError(f"a box is like 0,0,320,240, not {text!r}") from None
    return x0, y0, x1, y1
