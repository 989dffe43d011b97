"""A run against its labels: precision and recall by pycocotools, identities by motmetrics."""

import io
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass

import motmetrics
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from pycocotools import mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from handloop.evaluation.labels import Pair
from handloop.evaluation.marks import Mark

MATCH_IOU = 0.5
_IDENTITY_METRICS = {
    "mota": "mota",
    "idf1": "idf1",
    "precision": "precision",
    "recall": "recall",
    "num_false_positives": "false_hands",
    "num_misses": "misses",
    "num_switches": "id_switches",
}


@dataclass(frozen=True, eq=False)
class Curves:
    precision: NDArray[np.float64]
    """(10, 101): for an IoU of 0.5, 0.55 to 0.95, at a recall of 0, 0.01 to 1."""

    def scores(self) -> dict[str, float]:
        means = self.precision.mean(axis=1).tolist()
        return {"ap": float(np.mean(means)), "ap50": means[0], "ap75": means[5]}

    def plot(self, form: str) -> bytes:
        """The content of a picture file of that format, such as "png"."""
        figure = Figure(figsize=(5, 4), dpi=150, layout="constrained")
        axes = figure.subplots()
        for iou, curve, style in ((0.5, self.precision[0], "-"), (0.75, self.precision[5], "--")):
            label = f"IoU {iou}: AP {curve.mean():.3f}"
            axes.step(np.linspace(0, 1, len(curve)), curve, style, label=label)
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
        axes.grid(alpha=0.3)
        axes.legend(loc="best")
        figure.savefig(file := io.BytesIO(), format=form)
        return file.getvalue()


def precision_curves(pairs: Sequence[Pair]) -> Curves:
    with redirect_stdout(io.StringIO()):  # pycocotools narrates
        found, true = (_data_set(side) for side in zip(*pairs, strict=True))
        judge = COCOeval(true, found, "bbox")
        judge.params.areaRng, judge.params.maxDets = judge.params.areaRng[:1], [100]
        judge.evaluate()
        judge.accumulate()
    return Curves(judge.eval["precision"][:, :, 0, 0, 0])


def identity_scores(pairs: Sequence[Pair]) -> dict[str, float | None]:
    """None for a ratio with nothing to divide by."""
    events = motmetrics.MOTAccumulator(auto_id=True)
    for found, true in pairs:
        # motmetrics 1.4's own IoU calls a function that numpy 2 has dropped.
        overlaps = mask.iou(_boxes(true), _boxes(found), [0] * len(found))
        overlaps = np.reshape(overlaps, (len(true), len(found)))
        distances = np.where(overlaps >= MATCH_IOU, 1 - overlaps, np.nan)
        events.update([mark.id for mark in true], [mark.id for mark in found], distances)
    values = motmetrics.metrics.create().compute(
        events, metrics=list(_IDENTITY_METRICS), return_dataframe=False
    )
    return {
        ours: None if np.isnan(values[theirs]) else np.asarray(values[theirs]).item()
        for theirs, ours in _IDENTITY_METRICS.items()
    }


def _boxes(marks: list[Mark]) -> NDArray[np.float64]:
    return np.array([mark.box for mark in marks], np.float64).reshape(-1, 4)


def _data_set(pictures: Sequence[list[Mark]]) -> COCO:
    marks = [(index, mark) for index, picture in enumerate(pictures) for mark in picture]
    coco = COCO()
    coco.dataset = {
        "images": [{"id": index} for index in range(len(pictures))],
        "categories": [{"id": 1}],
        "annotations": [
            {
                "id": number,
                "image_id": index,
                "category_id": 1,
                "bbox": list(mark.box),
                "area": mark.box[2] * mark.box[3],
                "iscrowd": int(mark.crowd),
                "score": mark.score,
            }
            for number, (index, mark) in enumerate(marks, 1)  # pycocotools takes 0 for "no match"
        ],
    }
    coco.createIndex()
    return coco
