"""`handloop models`."""

import argparse
from pathlib import Path

lazy import numpy as np

from handloop.models.landmarks import cache_folder, fetch
from handloop.profiles import PROFILES
from handloop_types import BadInputError
lazy from handloop import Detector, Tracker
lazy from handloop.display.cache import warm_up as warm_up_display
lazy from handloop.tracking.warm_up import warm_up_flow


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "get the pretrained landmark net, or compile every kernel"
    parser.add_argument("action", choices=["fetch", "compile"], help=text)
    parser.add_argument(
        "--to", type=Path, metavar="DIR", help="a folder for --models (default: the user's cache)"
    )


def run(args: argparse.Namespace) -> None:
    if args.action == "fetch":
        print(fetch(args.to or cache_folder()))
    elif args.to:
        raise BadInputError("--to is for `fetch`; NUMBA_CACHE_DIR says where the kernels go")
    else:
        _compile()


def _compile() -> None:
    noise = np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8)
    for profile in PROFILES:
        Tracker(profile).warm_up()
        Detector(profile).detect(noise, min_score=0)
    warm_up_flow()
    warm_up_display()
