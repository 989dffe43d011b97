"""`handloop track`."""

import argparse
import signal
from pathlib import Path

from handloop.cli.batch import track_many
from handloop.cli.following import track_one
from handloop.cli.options import (
    add_force_option,
    add_fov_option,
    add_mirror_option,
    add_model_options,
    add_selection_options,
    tracking_options,
)
from handloop.output.destinations import STDOUT
from handloop.output.interrupts import handled
from handloop.output.receipts import ENDINGS
from handloop.output.recorder import TrackOutputs
from handloop_client.options import add_server_options
from handloop_protos.limits import LONGEST_WAIT_S
from handloop_types import BadInputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "a video file, a folder or glob of frames, a webcam or a URL"
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help=text)
    outputs = parser.add_argument_group(
        "one source",
        "With none of these, JSON lines go to standard output. FILE may be - for that.",
    )
    outputs.add_argument("--jsonl", type=Path, metavar="FILE", help="a JSON line for each frame")
    outputs.add_argument("--mot", type=Path, metavar="FILE", help="MOTChallenge text")
    outputs.add_argument("--csv", type=Path, metavar="FILE", help="a row for each hand and frame")
    text = "numpy arrays of the left and the right hand in each frame"
    outputs.add_argument("--npz", type=Path, metavar="OUT.npz", help=text)
    outputs.add_argument("--render", type=Path, metavar="OUT.mp4", help="an annotated video")
    outputs.add_argument("--show", action="store_true", help="a live preview in the browser")
    many = parser.add_argument_group("many sources", "A rerun skips those that are finished.")
    many.add_argument("--out", type=Path, metavar="DIR", help="where each source's files go")
    text = f"some of {','.join(ENDINGS)} (default: jsonl)"
    many.add_argument("--formats", type=lambda names: names.split(","), metavar="LIST", help=text)
    many.add_argument("--jobs", type=int, metavar="COUNT", help="processes (default: one a core)")
    add_force_option(parser, also="; with --out, only track finished sources again")
    parser.add_argument(
        "--render-cues", action="store_true", help="add the vote, skin, flow and context maps"
    )
    add_selection_options(parser)
    add_server_options(parser)
    parser.add_argument(
        "--wait-s",
        type=float,
        default=30.0,
        metavar="SECONDS",
        help="how long a recording waits for a server's detection or flow (default: 30)",
    )
    add_model_options(parser)
    add_mirror_option(parser)
    add_fov_option(parser)


def run(args: argparse.Namespace) -> int:
    outputs = TrackOutputs(args.jsonl, args.mot, args.csv, args.render, args.npz)
    _check(args, outputs)
    with handled(signal.SIGTERM, signal.default_int_handler):  # so that the files are closed
        if args.out:
            args.formats = args.formats or ["jsonl"]
            return track_many(args)
        if not (outputs.paths or args.show):
            outputs = TrackOutputs(jsonl=STDOUT)
        track_one(args.sources[0], args, outputs, args.show)
    return 0


def _check(args: argparse.Namespace, outputs: TrackOutputs) -> None:
    tracking_options(args)
    if args.npz and args.npz.suffix.lower() != ".npz":
        raise BadInputError(f"the name after --npz must end in .npz, not {args.npz}")
    if args.show and args.out:
        raise BadInputError("--show is for one source; leave out --out")
    if args.server is not None and (args.profile or args.models):
        raise BadInputError("a server has its own --profile and --models; leave them out here")
    if args.render_cues and args.server is not None:
        raise BadInputError("--render-cues needs the tracker in this process; leave out --server")
    if args.render_cues and not (args.render or "render" in (args.formats or ())):
        raise BadInputError("--render-cues needs --render OUT.mp4, or render among the --formats")
    if args.out is None:
        if len(args.sources) > 1:
            raise BadInputError("several sources need --out DIR, where each gets its own files")
        if args.formats or args.jobs is not None:
            raise BadInputError("--formats and --jobs need --out DIR")
    elif outputs.paths:
        raise BadInputError("with --out, choose the outputs with --formats, such as jsonl,render")
    elif args.out.exists() and not args.out.is_dir():
        raise BadInputError(f"--out must be a folder, and {args.out} is a file")
    if unknown := [name for name in args.formats or () if name not in ENDINGS]:
        raise BadInputError(f"there is no format {unknown[0]!r}; choose from {', '.join(ENDINGS)}")
    if not 0 < args.wait_s <= LONGEST_WAIT_S:
        raise BadInputError(
            f"--wait-s must be above 0 and at most {LONGEST_WAIT_S:g}, not {args.wait_s}"
        )
    if args.jobs is not None and args.jobs < 1:
        raise BadInputError(f"--jobs must be 1 or more, not {args.jobs}")
