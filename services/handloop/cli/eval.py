"""`handloop eval`."""

import argparse
import json
import logging
from pathlib import Path

from handloop.cli.extras import require_extra
from handloop.evaluation.labels import coco_pairs, mot_pairs
from handloop.output.destinations import check_destinations, write_file
from handloop_types import BadInputError
lazy from handloop.evaluation.scores import identity_scores, precision_curves

PLOT_ENDINGS = (".png", ".svg", ".pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run", type=Path, metavar="RUN", help="from `track --mot` or `detect --coco`"
    )
    parser.add_argument(
        "labels", type=Path, metavar="LABELS", help="COCO if it ends in .json, else MOTChallenge"
    )
    parser.add_argument("--plot", type=Path, metavar="OUT.png", help="the precision-recall plot")
    parser.add_argument("--json", action="store_true", help="print the scores as one JSON line")


def run(args: argparse.Namespace) -> None:
    require_extra("eval", "eval")
    coco = args.labels.suffix.lower() == ".json"
    if args.run.suffix.lower() == ".jsonl" or (args.run.suffix.lower() == ".json") != coco:
        raise BadInputError(
            "score a run from `track --mot` against MOTChallenge text, "
            "or one from `detect --coco` against COCO, with both names ending in .json"
        )
    if args.plot:
        if args.plot.suffix.lower() not in PLOT_ENDINGS:
            raise BadInputError(f"--plot must end in one of {', '.join(PLOT_ENDINGS)}")
        check_destinations([args.run, args.labels], [], others=[args.plot])
    pairs = (coco_pairs if coco else mot_pairs)(args.run, args.labels)
    labelled = sum(not mark.crowd for _, true in pairs for mark in true)
    if not labelled:
        raise BadInputError(f"{args.labels} labels no hand, so there is nothing to score")
    if not any(found for found, _ in pairs):  # as a run that saw no hand is, but also a wrong file
        logging.getLogger("handloop").warning("%s holds no hand; all count as missed", args.run)
    curves = precision_curves(pairs)
    counts = {"labelled": labelled, "found": sum(len(found) for found, _ in pairs)}
    scores = {**counts, **curves.scores(), **({} if coco else identity_scores(pairs))}
    scores = {name: value and round(value, 4) for name, value in scores.items()}
    lines = [f"{name:12} {json.dumps(value)}" for name, value in scores.items()]
    print(json.dumps(scores) if args.json else "\n".join(lines))
    if args.plot:
        write_file(args.plot, curves.plot(args.plot.suffix[1:].lower()))
