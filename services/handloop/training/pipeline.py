"""Train a folder of models, part by part."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from handloop.detection.forest.second_stage import SecondStage
from handloop.detection.forest.trees import Forest
from handloop.detection.neural.networks import PROPOSAL_FILE
from handloop.detection.neural.proposal_net import ProposalNet
from handloop.imaging.skin import SkinModel
from handloop.tracking.classic.history import TemporalTree
from handloop.tracking.hybrid.judge import Judge
from handloop.training.calibration import ENOUGH_OBJECTS, Trial, calibrated, look_like_hands
from handloop.training.clips import training_clips
from handloop.training.dataset import Example, load_examples
from handloop.training.forest import train_forest
from handloop.training.judge import train_judge
from handloop.training.second_stage import train_second_stage
from handloop.training.skin import train_skin
from handloop.training.temporal_tree import train_temporal_tree, tree_by_score
from handloop_types import BadInputError

FEWEST_VIEWS, MOST_VIEWS = 1000, 12_000  # for each round
VIEWS_PER_PHOTO = 12

CLIP_PARTS = ("temporal-tree", "judge")
CHECKPOINT = "proposal.checkpoint"
FILES = {
    "skin": SkinModel.FILE,
    "forest": Forest.FILE,
    "second-stage": SecondStage.FILE,
    "temporal-tree": TemporalTree.FILE,
    "proposal-net": PROPOSAL_FILE,
    "judge": Judge.FILE,
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    parts: Collection[str]
    """Keys of FILES."""
    seed: int = 0
    views: int | None = None
    steps: int | None = None
    overwrite: bool = False
    start: Path | None = None
    """A proposal net to go on from."""
    linear: bool = False
    """Whether the second stage has no hidden layers, as in the thesis."""


def train_models(data: Path, out: Path, plan: Plan) -> Trial | None:
    """Write each part to `out` as soon as it is done. Later parts read the earlier ones there.

    Each part has its own random stream, so that it comes out the same alone or with the rest.
    Returns the `classic` detector's results, if its second stage was trained.
    """
    _check(out, plan)
    on_clips = [part for part in plan.parts if part in CLIP_PARTS]
    clips = training_clips(data) if on_clips else []
    if len(on_clips) == len(plan.parts) and len(clips) < 2:
        raise BadInputError(f"the {on_clips[0]} needs labelled clips in {data / 'video'}")
    examples = [] if set(plan.parts) == {"temporal-tree"} else load_examples(data)
    trial = _train_on_photos(examples, out, plan)
    if len(clips) < 2:
        for part in on_clips:
            if part == "temporal-tree" and _detects_other_objects(out, examples):
                log.info(
                    "These are not bare hands, so tracks will be judged by their scores alone."
                )
                tree_by_score().save(out)
            else:
                log.warning("%s has no clips, so the shipped %s will be used.", data, part)
        return trial
    if "temporal-tree" in plan.parts:
        train_temporal_tree(clips, out, plan.seed).save(out)
    if "judge" in plan.parts:
        unseen = [example for example in examples if example.held_out and not example.mask]
        train_judge(clips, unseen, _if_used(out), plan.seed).save(out)
    return trial


def _train_on_photos(examples: list[Example], out: Path, plan: Plan) -> Trial | None:
    parts, seed, trial = plan.parts, plan.seed, None
    boxed = [example for example in examples if not example.mask]
    held_out = [example for example in boxed if example.held_out]
    photos = [example for example in boxed if not example.held_out]
    if sum(len(example.boxes) for example in held_out) < ENOUGH_OBJECTS:  # a small data set
        held_out = boxed[::5]
        photos = [example for index, example in enumerate(boxed) if index % 5] or boxed
    views = plan.views or min(max(VIEWS_PER_PHOTO * len(photos), FEWEST_VIEWS), MOST_VIEWS)
    out.mkdir(parents=True, exist_ok=True)

    def rng(stream: int) -> np.random.Generator:
        return np.random.default_rng([seed, stream])

    if "skin" in parts:
        train_skin(photos + [example for example in examples if example.mask], rng(0)).save(out)
    if "forest" in parts:
        train_forest(photos, SkinModel.load(_if_used(out)), views, rng(1)).save(out)
    if "second-stage" in parts:
        skin, forest = SkinModel.load(_if_used(out)), Forest.load(_if_used(out))
        stage = train_second_stage(photos, skin, forest, views, plan.linear, rng(2))
        stage, trial = calibrated(stage, held_out, skin, forest)
        stage.save(out)
    if "proposal-net" in parts:
        from handloop.training.proposal.trainer import DEFAULT_STEPS, train_proposal_net

        steps, checkpoint = plan.steps or DEFAULT_STEPS, out / CHECKPOINT
        net = out / PROPOSAL_FILE
        train_proposal_net(
            examples, net, seed=seed, steps=steps, checkpoint=checkpoint, start=plan.start
        )
        checkpoint.unlink()
    return trial


def _detects_other_objects(out: Path, examples: list[Example]) -> bool:
    """The shipped temporal tree doubts whatever lacks a hand's colour and movement."""
    return (out / SecondStage.FILE).exists() and not look_like_hands(examples)


def _check(out: Path, plan: Plan) -> None:
    """Refuse now what would otherwise fail, or lose a model, after an hour's work."""
    if "proposal-net" in plan.parts and not (find_spec("torch") and find_spec("onnx")):
        raise BadInputError(
            "the proposal net needs the train extra, `pip install '.[train]'`; "
            "`--profile classic` trains the rest without it"
        )
    if plan.start:
        if "proposal-net" not in plan.parts:
            raise BadInputError("--from is for the proposal net, which is not being trained")
        ProposalNet(plan.start)
    if plan.linear and "second-stage" not in plan.parts:
        raise BadInputError("--linear is for the second stage, which is not being trained")
    for part in plan.parts:
        resuming = part == "proposal-net" and (out / CHECKPOINT).exists()
        if (out / FILES[part]).exists() and not (plan.overwrite or resuming):
            raise BadInputError(
                f"{out / FILES[part]} exists; pass --overwrite, or name the other parts with --only"
            )


def _if_used(out: Path) -> Path | None:
    """A part trained alone into an empty folder builds on the shipped ones."""
    return out if any(out.glob("*.npz")) or (out / PROPOSAL_FILE).exists() else None
