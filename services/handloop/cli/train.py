"""`handloop train`."""

import argparse
import logging
from pathlib import Path

from handloop.cli.extras import require_extra
from handloop.cli.options import chosen_profile
from handloop.profiles import DEFAULT_PROFILE, PARTS, PROFILES
from handloop_types import BadInputError
lazy from handloop.training.calibration import Trial
lazy from handloop.training.pipeline import FILES, Plan, train_models

POSES = "poses"

_log = logging.getLogger("handloop")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "a labels.jsonl or COCO file, or a folder of them; for poses, a folder for each in one"
    parser.add_argument("data", type=Path, nargs="?", metavar="DATA", help=text)
    text = "for the models (default for poses: DATA-models)"
    parser.add_argument("--out", type=Path, metavar="DIR", help=text)
    parser.add_argument(
        "--profile", choices=PROFILES, help=f"train what it needs (default: {DEFAULT_PROFILE})"
    )
    text = f"train just these: some of {', '.join(PARTS['hybrid'])}; or {POSES}"
    parser.add_argument("--only", nargs="+", metavar="PART", help=text)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--views", type=int, metavar="N", help="photos shown in each round (default: 1000 to 12000)"
    )
    text = "give the second stage the thesis's linear classifier, which is far less accurate"
    parser.add_argument("--linear", action="store_true", help=text)
    parser.add_argument("--steps", type=int, metavar="N", help="of the proposal net's training")
    parser.add_argument(
        "--from",
        dest="start",
        metavar="NET",
        help="go on from this proposal.onnx, or from `shipped`, in place of random weights",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace models that are in DIR")
    parser.set_defaults(misused=parser.error)


def run(args: argparse.Namespace) -> None:
    _settle_arguments(args)
    for name, least in (("seed", 0), ("views", 1), ("steps", 1)):
        if (value := getattr(args, name)) is not None and value < least:
            raise BadInputError(f"--{name} must be at least {least}, not {value}")
    require_extra("train-light", "train")
    if args.only == [POSES]:
        _train_poses(args)
        return
    from handloop.models.store import SHIPPED

    parts = args.only or PARTS[chosen_profile(args)]
    start = SHIPPED / FILES["proposal-net"] if args.start == "shipped" else args.start
    start = start and Path(start)
    plan = Plan(parts, args.seed, args.views, args.steps, args.overwrite, start, args.linear)
    trial = train_models(args.data, args.out, plan)
    own_net, own_forest = ((args.out / FILES[part]).exists() for part in ("proposal-net", "forest"))
    classic = " --profile classic" if own_forest and not own_net else ""
    if trial:
        _report(trial)
    _log.info("Use the models with `--models %s%s`.", args.out, classic)


def _report(trial: Trial) -> None:
    print(
        f"Held-out photos: {trial.photos}, with {trial.objects} objects. AP {trial.ap:.2f}; "
        f"at the default threshold, recall {trial.recall:.2f} and precision {trial.precision:.2f}."
    )
    if trial.is_poor:
        _log.warning(
            "This is too little data for this object: `classic` will often miss it or take other "
            "things for it. Label several times as many photos, and every instance in each."
        )
    elif trial.is_rough:
        _log.warning(
            "So few objects give only rough figures and a rough threshold. Label more photos."
        )


def _settle_arguments(args: argparse.Namespace) -> None:
    if args.data is None and len(args.only or ()) > 1:  # `--only` took it for a part
        args.data = Path(args.only.pop())
    if args.data is None:
        args.misused("the following arguments are required: DATA")
    known = (*PARTS["hybrid"], POSES)
    if unknown := [part for part in args.only or () if part not in known]:
        args.misused(f"there is no part {unknown[0]!r}; choose from {', '.join(known)}")
    if POSES in (args.only or ()):
        if (
            len(args.only) > 1
            or args.views
            or args.steps
            or args.start
            or args.linear
            or args.profile == "classic"
        ):
            args.misused("poses are trained alone, and take only --out, --seed and --overwrite")
        args.out = args.out or Path(f"{args.data.resolve().name}-models")
    elif args.out is None:
        args.misused("the following arguments are required: --out")


def _train_poses(args: argparse.Namespace) -> None:
    from handloop.imaging.threads import use_one_thread
    from handloop.training.poses.own import train_poses

    use_one_thread()  # the matrices are too small to share out
    tallies = train_poses(args.data, args.out, args.seed, args.overwrite)
    for tally in tallies:
        wrong = [f"{n} taken for {p}" for p, n in tally.answers.most_common() if p != tally.pose]
        print(", ".join([f"{tally.pose}: {tally.right} of {tally.answers.total()} right", *wrong]))
    accuracy = sum(t.right for t in tallies) / sum(t.answers.total() for t in tallies)
    print(f"Held-out accuracy: {accuracy:.2f}")
    _log.info("Done. Use the poses with `--models %s`.", args.out)
