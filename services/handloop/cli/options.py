"""Options that several commands share."""

from __future__ import annotations

import argparse
from pathlib import Path

from handloop.profiles import DEFAULT_PROFILE, PROFILES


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


def add_force_option(parser: argparse.ArgumentParser, also: str = "") -> None:
    text = f"replace a video that handloop did not write{also}"
    parser.add_argument("--force", action="store_true", help=text)


def chosen_profile(args: argparse.Namespace) -> str:
    return args.profile or DEFAULT_PROFILE
