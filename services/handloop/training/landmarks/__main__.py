"""Rebuilds the shipped `landmarks.onnx`.

python -m handloop.training.landmarks --out DIR DATA [--clips CLIP...]
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from handloop.detection.neural.landmark_net import LargeNet
from handloop.detection.neural.networks import LANDMARK_FILE, proposal_net_path
from handloop.detection.neural.proposal_net import ProposalNet
from handloop.training.dataset import load_examples
from handloop.training.landmarks.extra_hands import hands_in_clip, rendered_hands
from handloop.training.landmarks.subjects import Subjects, subjects_of
from handloop.training.landmarks.trainer import train_landmark_net
from handloop.training.nets.photos import load_photo

STEPS, SCENES = 7000, 170


def _subjects(data: Path, clips: list[Path], scenes: int) -> Iterator[Subjects]:
    teacher, proposals = LargeNet(None), ProposalNet(proposal_net_path(None))
    for example in load_examples(data):
        if not (example.held_out or example.mask):
            yield subjects_of(load_photo(example), teacher, proposals)
    for cuttings in (*map(hands_in_clip, clips), *map(rendered_hands, range(scenes))):
        yield from (subjects_of(cutting, teacher, None) for cutting in cuttings)


def main() -> None:
    parser = argparse.ArgumentParser(description=f"Rebuild {LANDMARK_FILE}.")
    parser.add_argument("data", type=Path, help="labelled photos, as for `handloop train`")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--clips", type=Path, nargs="+", default=[], help="videos with no labels")
    parser.add_argument("--scenes", type=int, default=SCENES, help="of 12 rendered hands each")
    parser.add_argument("--steps", type=int, default=STEPS)
    args = parser.parse_args()
    if (path := args.out / LANDMARK_FILE).exists():
        parser.error(f"{path} exists")
    subjects = list(tqdm(_subjects(args.data, args.clips, args.scenes), "labelling", disable=None))
    train_landmark_net(subjects, path, args.steps)


if __name__ == "__main__":
    main()
