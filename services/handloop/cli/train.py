"""`handloop train`."""

from __future__ import annotations

import argparse
import logging
from pathlib import Path

from handloop.cli.options import chosen_profile
from handloop.profiles import DEFAULT_PROFILE, PARTS, PROFILES
from handloop_types import BadInputError

_log = logging.getLogger("handloop")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", type=Path, metavar="DATA", help="a labels.jsonl or COCO file, or a folder of them"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the models")
    parser.add_argument(
        "--profile", choices=PROFILES, help=f"train what it needs (default: {DEFAULT_PROFILE})"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS["hybrid"], help="train just these parts")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--views", type=int, metavar="N", help="photos shown in each round (default: up to 10000)"
    )
    parser.add_argument("--steps", type=int, metavar="N", help="of the proposal net's training")
    parser.add_argument(
        "--from",
        dest="start",
        metavar="NET",
        help="go on from this proposal.onnx, or from `shipped`, in place of random weights",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace models that are in DIR")


def run(args: argparse.Namespace) -> None:
    for name, least in (("seed", 0), ("views", 1), ("steps", 1)):
        if (value := getattr(args, name)) is not None and value < least:
            raise BadInputError(f"--{name} must be at least {least}, not {value}")
    from handloop.models.store import SHIPPED
    from handloop.training.pipeline import FILES, Plan, train_models

    parts = args.only or PARTS[chosen_profile(args)]
    start = SHIPPED / FILES["proposal-net"] if args.start == "shipped" else args.start
    plan = Plan(parts, args.seed, args.views, args.steps, args.overwrite, start and Path(start))
    train_models(args.data, args.out, plan)
    own_net, own_forest = ((args.out / FILES[part]).exists() for part in ("proposal-net", "forest"))
    classic = " --profile classic" if own_forest and not own_net else ""
    _log.info("Done. Use the models with `--models %s%s`.", args.out, classic)
