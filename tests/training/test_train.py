import json

import cv2
import numpy as np
import pytest

import handloop
from handloop.cli.main import main
from handloop.detection.forest.descriptors import STRIDE
from handloop.detection.forest.trees import VOTE_UNIT
from handloop.imaging.boxes import as_boxes, ious
from handloop.training.dataset import load_examples
from handloop.training.tree import Patches, grow_tree
from handloop_types import BadInputError


def target_photo(seed):
    """A blue and white target among other shapes: nothing like a hand."""
    rng = np.random.default_rng(seed)
    image = cv2.resize(rng.integers(0, 256, (6, 6, 3), np.uint8), (200, 200))
    for _ in range(8):
        corner = rng.integers(0, 180, 2)
        colour = rng.integers(0, 256, 3).tolist()
        cv2.rectangle(image, corner, corner + rng.integers(8, 50, 2), colour, cv2.FILLED)
    radius, (x, y) = int(rng.integers(18, 30)), rng.integers(40, 160, 2).tolist()
    for ring, colour in enumerate([(200, 40, 20), (250, 250, 250), (200, 40, 20)]):
        cv2.circle(image, (x, y), radius * (3 - ring) // 3, colour, cv2.FILLED, cv2.LINE_AA)
    return image, [x - radius, y - radius, 2 * radius, 2 * radius]


@pytest.fixture(scope="module")
def coco(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my targets")
    document = {"images": [], "annotations": []}
    for seed in range(40):
        image, box = target_photo(seed)
        cv2.imwrite(str(folder / f"{seed}.png"), image)
        document["images"].append({"id": seed, "file_name": f"{seed}.png"})
        document["annotations"].append({"image_id": seed, "bbox": box})
    (folder / "labels.json").write_text(json.dumps(document, indent=1), "utf-8-sig", newline="\r\n")
    return folder


def train(data, out, *options):
    return main(["train", str(data), "--out", str(out), "--profile=classic", *options])


def test_a_user_trains_a_detector_for_another_object(coco, tmp_path):
    assert train(coco, tmp_path, "--views=200") == 0
    detector, hits = handloop.Detector("classic", models=tmp_path), 0
    for seed in range(100, 110):
        image, (x, y, width, height) = target_photo(seed)
        found = as_boxes([one.box for one in detector.detect(image)])
        hits += ious(found[:1], as_boxes([x, y, x + width, y + height])).max(initial=0) > 0.7
    assert hits >= 9

    tracker = handloop.Tracker("classic", models=tmp_path)
    results = [tracker.update(np.roll(image, i, axis=1), i / 30) for i in range(15)]
    followed = as_boxes([hand.box for hand in results[-1].hands])
    assert ious(followed, as_boxes([x + 14, y, x + width + 14, y + height])).max() > 0.7


def test_the_seed_decides_the_models_and_old_ones_are_not_lost(coco, tmp_path, caplog):
    def forest(name, seed):
        assert train(coco, tmp_path / name, "--only", "forest", "--views=15", f"--seed={seed}") == 0
        return np.load(tmp_path / name / "forest.npz")["tests"].tobytes()

    assert forest("a", 1) == forest("b", 1) != forest("c", 2)
    assert train(coco, tmp_path / "a") == 1
    assert "--overwrite" in caplog.text


def test_a_tree_parts_the_classes_and_the_offsets():
    rng = np.random.default_rng(0)
    values = rng.integers(0, 30, (3000, STRIDE), np.uint8)
    values[:, 763:] = 0
    positive, left = rng.random((2, 3000)) < 0.5
    values[:, :40] += 60 * positive[:, None].astype(np.uint8)
    values[:, 100:140] += 60 * left[:, None].astype(np.uint8)
    targets = np.column_stack([np.where(left, -2, 2), np.zeros((3000, 2))]).astype(np.float32)
    tree = grow_tree(Patches(values[:2000], positive[:2000], targets[:2000]), rng)
    leaves, positive = tree.leaves(values[2000:])[0], positive[2000:]
    assert ((tree.probabilities[leaves] > 127) == positive).mean() > 0.9
    right = np.isclose(tree.votes[leaves, 0, 0] * VOTE_UNIT, targets[2000:, 0], atol=0.2)
    assert right[positive].mean() > 0.9


def test_test_splits_are_never_read(coco, tmp_path):
    entry = {"image": str(coco / "0.png"), "hands": [{"box": [1, 1, 30, 30]}]}
    lines = [json.dumps(entry | {"split": split}) for split in ("train", "test")]
    (tmp_path / "labels.jsonl").write_text("\n".join(lines))
    assert len(load_examples(tmp_path)) == 1

    (tmp_path / "labels.jsonl").unlink()
    document = {
        "images": [{"id": 1, "file_name": str(coco / "0.png")}],
        "annotations": [{"image_id": 1, "bbox": [1, 2, 30, 40]}],
    }
    for name in ("instances_train.json", "instances_test.json", "test-set.json"):
        (tmp_path / name).write_text(json.dumps(document))
    assert [e.boxes.tolist() for e in load_examples(tmp_path)] == [[[1, 2, 31, 42]]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "line 1"),
        ('{"image": "a.png"}', "hands"),
        ('{"image": "a.png", "hands": [{"box": [9, 9, 2, 2]}]}', "x0 < x1"),
        ('{"image": "a.png", "hands": [{"box": [1, 1, 9, 9]}]}', "a.png, which does not exist"),
        ('{"image": "b.png", "hands": []}', "no training boxes"),
    ],
)
def test_bad_labels_are_named(tmp_path, line, cause):
    (tmp_path / "b.png").touch()
    (tmp_path / "labels.jsonl").write_text(line)
    with pytest.raises(BadInputError, match=cause):
        load_examples(tmp_path)
