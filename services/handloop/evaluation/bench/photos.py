"""The real `handloop detect` and `handloop train`, on folders of photos."""

import json
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import cv2

from handloop.evaluation.bench import Row
from handloop.evaluation.bench.clips import Bench
from handloop.evaluation.bench.commands import run_command
from handloop.evaluation.synthetic import make_scene
from handloop_client.stills import encode_jpeg

FOLDERS = {(640, 480): 200, (4000, 3000): 30}  # how many photos of each size
LABELLED_PHOTOS, VIEWS, STEPS = 60, 600, 100
CLASSIC_PARTS = "skin", "forest", "second-stage"  # the temporal tree learns from clips


def photos(bench: Bench) -> Iterator[Row]:
    """Frames of the clips as JPEG photos. The time includes the start of the process."""
    frames, lines = list(chain(*bench.clips())), bench.folder / "photos.jsonl"
    for size, count in FOLDERS.items():
        (folder := bench.folder / "photos-{}x{}".format(*size)).mkdir(exist_ok=True)
        for index in range(count):
            photo = cv2.resize(frames[index * len(frames) // count], size)
            (folder / f"{index}.jpg").write_bytes(encode_jpeg(photo))
        options = f"--jsonl={lines}", *bench.options
        run_command(bench, "detect", folder / "0.jpg", *options)  # so that the kernels are compiled
        cost = run_command(bench, "detect", folder, *options)
        found = [len(json.loads(line)["hands"]) for line in lines.read_text().splitlines()]
        yield {
            "size": "{}x{}".format(*size),
            "photos": len(found),
            "hands": sum(found) / len(found),
            "photos_per_s": len(found) / cost.wall_s,
            "cpu_ms": 1e3 * cost.cpu_s / len(found),
            "mb_peak": max(cost.memory_mb),
        }


def training(bench: Bench) -> Iterator[Row]:
    """A short run of each part that learns from photos, on rendered ones, which have labels."""
    data, out = _labelled_photos(bench.folder / "labelled"), bench.folder / "models"
    runs = dict.fromkeys(CLASSIC_PARTS, f"--views={VIEWS}")
    if bench.profile == "hybrid" and find_spec("torch"):
        runs["proposal-net"] = f"--steps={STEPS}"
    command = "train", data, f"--out={out}", "--overwrite"
    run_command(bench, *command, "--views=100", "--only", *CLASSIC_PARTS)  # to compile the kernels
    for part, length in runs.items():
        cost = run_command(bench, *command, length, "--only", part)
        yield {
            "part": part,
            "photos": LABELLED_PHOTOS,
            "wall_s": cost.wall_s,
            "cpu_s": cost.cpu_s,
            "mb_peak": max(cost.memory_mb),
        }


def _labelled_photos(folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    with (folder / "labels.jsonl").open("w") as labels:
        for seed in range(LABELLED_PHOTOS):
            shot = make_scene("wave", seed, size=(384, 288)).render(0.5)
            (folder / f"{seed}.jpg").write_bytes(encode_jpeg(shot.image))
            hands = [{"box": hand.box, "landmarks": hand.landmarks.tolist()} for hand in shot.hands]
            print(json.dumps({"image": f"{seed}.jpg", "hands": hands}), file=labels)
    return folder
