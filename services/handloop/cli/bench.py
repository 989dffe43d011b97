"""`handloop bench`."""

import argparse
import json
import tempfile
from importlib import import_module
from pathlib import Path

from handloop.cli.options import add_model_options, chosen_profile
from handloop_types import BadInputError
lazy from handloop.evaluation.bench.clips import Bench
lazy from handloop.imaging.threads import use_one_thread

# Each is a function of that name, in that module of handloop.evaluation.bench.
SUITES = {
    "stages": "library",
    "sizes": "library",
    "hands": "library",
    "start": "library",
    "files": "files",
    "render": "files",
    "photos": "photos",
    "training": "photos",
    "agent": "agent",
    "display": "display",
    "overhead": "servers",
    "load": "servers",
    "capacity": "servers",
    "first": "first",
    "failover": "servers",
    "soak": "servers",
}
USUAL = ("stages", "overhead", "load")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = f"some of {', '.join(SUITES)} (default: {', '.join(USUAL)})"
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=text)
    parser.add_argument(
        "--video",
        nargs="+",
        type=Path,
        default=[],
        metavar="FILE",
        help="default: a rendered scene",
    )
    parser.add_argument(
        "--cameras",
        nargs="+",
        type=int,
        default=[1, 10],
        metavar="COUNT",
        help="for `load`; `capacity` starts from the highest",
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=10.0,
        help="for each count of cameras, or of video for `files`, `render` and `agent`",
    )
    parser.add_argument(
        "--workers",
        type=int,
        choices=range(65),
        default=1,
        metavar="COUNT",
        help="as for `serve`, in `overhead`, `load`, `capacity` and `soak`",
    )
    parser.add_argument("--json", action="store_true", help="print a JSON line for each row")
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    if unknown := [name for name in args.suites if name not in SUITES]:
        raise BadInputError(f"there is no suite {unknown[0]!r}; choose from {', '.join(SUITES)}")
    if not (0.1 <= args.seconds <= 3600 and all(1 <= count <= 1000 for count in args.cameras)):
        raise BadInputError("--seconds must be from 0.1 to 3600, and --cameras from 1 to 1000")
    use_one_thread()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        settings = args.models, args.video, args.seconds, args.cameras, args.workers
        bench = Bench(chosen_profile(args), *settings, Path(folder))
        for name in args.suites or USUAL:
            suite = getattr(import_module(f"handloop.evaluation.bench.{SUITES[name]}"), name)
            for row in suite(bench):
                row = {key: round(v, 2) if isinstance(v, float) else v for key, v in row.items()}
                text = ", ".join(f"{key} {value}" for key, value in row.items())
                print(
                    json.dumps({"suite": name} | row) if args.json else f"{name}: {text}",
                    flush=True,
                )
