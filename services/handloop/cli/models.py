"""`handloop models`."""

from __future__ import annotations

import argparse
from pathlib import Path

from handloop.models.landmarks import cache_folder, fetch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["fetch"], help="get the pretrained landmark net")
    parser.add_argument(
        "--to", type=Path, metavar="DIR", help="a folder for --models (default: the user's cache)"
    )


def run(args: argparse.Namespace) -> None:
    print(fetch(args.to or cache_folder()))
