"""The training loop: seeded, on one thread, and resumable without changing its result."""

import copy
import io
import logging
import pickle
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from random import Random

import cv2
import torch
from torch.optim.swa_utils import update_bn
from tqdm import tqdm

from handloop.detection.neural.proposal_net import ProposalNet
from handloop.models.store import write_atomically
from handloop.training.dataset import Example
from handloop.training.nets.canvas import Place
from handloop.training.nets.learning_rate import rate_share
from handloop.training.nets.photos import load_photo
from handloop.training.proposal.crops import CropMaker
from handloop.training.proposal.export import export
from handloop.training.proposal.muon import Muon
from handloop.training.proposal.network import Network
from handloop.training.proposal.targets import Batch
from handloop.training.proposal.validation import average_precisions
from handloop.training.proposal.warm_start import warm_start
from handloop_types import BadInputError

log = logging.getLogger(__name__)

DEFAULT_STEPS = 36_000
SAVE_EVERY_STEPS = 5000
# (side, crops), in turn. Small crops teach most for their cost; large ones hold large hands, and
# keep the net from leaning on the borders that every cell of a small crop can see.
BATCH_SHAPES = ((128, 26), (160, 16), (96, 40), (192, 12), (128, 26), (160, 16), (256, 7))
MINE_EVERY_STEPS, MINING_SHAPE = 5, (224, 12)
LEARNING_RATE, WEIGHT_DECAY = 1.4e-3, 0.04
AVERAGE_OVER_STEPS = 300
NORM_BATCHES = 4 * len(BATCH_SHAPES)


def train_proposal_net(
    examples: Sequence[Example],
    out_file: Path,
    *,
    seed: int = 0,
    steps: int = DEFAULT_STEPS,
    checkpoint: Path | None = None,
    start: Path | None = None,
) -> dict[str, float]:
    """Train the net, and return its held-out AP for each data set.

    Args:
        out_file: the ONNX file, replaced by the net so far whenever the checkpoint is.
        checkpoint: where progress is kept. If the file exists, training goes on from it.
        start: an exported net to begin from, in place of random weights.
    """
    if steps < 1:
        raise BadInputError(f"steps must be at least 1, not {steps}")
    usable = [example for example in examples if example.mask is None]
    if not any(len(example.boxes) for example in usable if not example.held_out):
        raise BadInputError("no labelled box is left to train on once some photos are held out")
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    run = _Run(seed, len(usable))
    if checkpoint is not None and checkpoint.exists():
        run.restore(checkpoint)
    photos = [(load_photo(e), e.held_out) for e in tqdm(usable, "reading photos", disable=None)]
    held_out = [photo for photo, held in photos if held]
    crops = CropMaker([photo for photo, held in photos if not held])
    crops.false_alarms.extend(run.false_alarms)
    if start is not None and run.step == 0:
        run.begin_from(start, crops)

    def publish() -> dict[str, float]:
        if checkpoint is not None:
            run.save(checkpoint, crops)
        run.export(crops, out_file)
        scores = average_precisions(ProposalNet(out_file), held_out)
        summary = ", ".join(f"{group} {score:.3f}" for group, score in scores.items())
        log.info("step %d of %d: loss %.3f; held-out AP: %s", run.step, steps, run.loss, summary)
        return scores

    with tqdm(desc="proposal net", total=steps, initial=run.step, disable=None) as progress:
        while run.step < steps:
            run.advance(crops, rate_share(run.step, steps))
            progress.update()
            if run.step % SAVE_EVERY_STEPS == 0 and run.step < steps:
                publish()
    return publish()


class _Run:
    """Everything that training changes."""

    def __init__(self, seed: int, photo_count: int) -> None:
        torch.manual_seed(seed)
        self.seed, self.photo_count = seed, photo_count
        self.step, self.loss = 0, 0.0
        self.false_alarms: list[Place] = []
        self.network = Network().to(memory_format=torch.channels_last)
        self.average = copy.deepcopy(self.network)
        named = dict(self.network.named_parameters())
        inner = [named.pop(name) for name in list(named) if name.endswith("conv.weight")]
        self.optimisers = [
            Muon(inner, LEARNING_RATE, WEIGHT_DECAY),
            torch.optim.AdamW(
                named.values(), LEARNING_RATE, (0.9, 0.99), weight_decay=0, fused=True
            ),
        ]

    def begin_from(self, exported: Path, crops: CropMaker) -> None:
        warm_start(self.network, exported, self._batch(crops, 0).images)
        self.average.load_state_dict(self.network.state_dict())

    def advance(self, crops: CropMaker, rate: float) -> None:
        batch = self._batch(crops, self.step)
        with _quick_precision():
            outputs = self.network(batch.images)
        loss = batch.loss(outputs)
        loss.backward()
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * rate
            optimiser.step()
            optimiser.zero_grad()
        crops.false_alarms.extend(batch.false_alarms(outputs))
        if self.step % MINE_EVERY_STEPS == 0:
            self._mine(crops)
        self.step += 1
        share = 1 / min(1 + self.step / 10, AVERAGE_OVER_STEPS)
        self.loss += share * (loss.item() - self.loss)
        with torch.no_grad():
            for mean, now in zip(self.average.parameters(), self.network.parameters(), strict=True):
                mean.lerp_(now, share)

    def export(self, crops: CropMaker, path: Path) -> None:
        """Averaged weights need batch statistics of their own."""
        crops = copy.copy(crops)
        crops.false_alarms = crops.false_alarms.copy()  # looking must not change the run
        count = min(NORM_BATCHES, self.step)
        batches = [self._batch(crops, step).images for step in range(count)]
        update_bn(batches, self.average)
        export(self.average, path, (picture for batch in batches for picture in batch[:4]))

    def save(self, path: Path, crops: CropMaker) -> None:
        buffer = io.BytesIO()
        state = {
            "run": (self.seed, self.photo_count),
            "progress": (self.step, self.loss),
            "false_alarms": [astuple(place) for place in crops.false_alarms],
            "parts": [part.state_dict() for part in (self.network, self.average, *self.optimisers)],
        }
        torch.save(state, buffer)
        write_atomically(path, buffer.getvalue())

    def restore(self, path: Path) -> None:
        try:
            state = torch.load(path, weights_only=True)
            seed, photo_count = state["run"]
            self.step, self.loss = state["progress"]
            self.false_alarms = [Place(*fields) for fields in state["false_alarms"]]
            parts = (self.network, self.average, *self.optimisers)
            for part, saved in zip(parts, state["parts"], strict=True):
                part.load_state_dict(saved)
        except (
            OSError,
            EOFError,
            RuntimeError,
            LookupError,
            ValueError,
            pickle.PickleError,
        ) as error:
            raise BadInputError(f"{path} is not a checkpoint of this net, or is damaged") from error
        if (seed, photo_count) != (self.seed, self.photo_count):
            raise BadInputError(
                f"{path} is from a run with seed {seed} on {photo_count} photos, "
                f"not seed {self.seed} on {self.photo_count}"
            )

    def _mine(self, crops: CropMaker) -> None:
        """Look for false alarms in plain views, at a third of the cost of training on them."""
        random = Random(f"{self.seed}/{self.step}/mining")
        side, count = MINING_SHAPE
        batch = Batch.of([crops.background(side, random) for _ in range(count)], side)
        with torch.no_grad(), _quick_precision():
            crops.false_alarms.extend(batch.false_alarms(self.network.eval()(batch.images)))
        self.network.train()

    def _batch(self, crops: CropMaker, step: int) -> Batch:
        random = Random(f"{self.seed}/{step}")
        side, count = BATCH_SHAPES[step % len(BATCH_SHAPES)]
        return Batch.of([crops.crop(side, random) for _ in range(count)], side)


def _quick_precision() -> torch.autocast:
    """bfloat16 on a CPU that computes in it; on any other it is slower than float32."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())
