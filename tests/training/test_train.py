import io
import json
import re
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

import handloop
from handloop.cli.main import main
from handloop.detection.forest.descriptors import STRIDE
from handloop.detection.forest.look import HAND
from handloop.detection.forest.perceptron import Perceptron, packed
from handloop.detection.forest.second_stage import FOR_STILLS, THRESHOLD, SecondStage
from handloop.detection.forest.stills import search_still
from handloop.detection.forest.trees import VOTE_UNIT, Forest
from handloop.imaging.boxes import as_boxes, ious
from handloop.imaging.skin import SkinModel
from handloop.sessions.encoding import decode, encode
from handloop.tracking.classic.history import FEATURES, TemporalTree
from handloop.tracking.classic.verdict import Thresholds
from handloop.training.calibration import calibrated, look_like_hands
from handloop.training.dataset import load_examples
from handloop.training.perceptron import Trainer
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


@pytest.fixture(scope="module")
def own_models(coco, tmp_path_factory):
    """The folder, and what the command printed."""
    folder = tmp_path_factory.mktemp("models")
    with redirect_stdout(io.StringIO()) as printed:
        assert train(coco, folder, "--views=150") == 0
    return folder, printed.getvalue()


def test_a_user_trains_a_detector_for_another_object(own_models):
    folder, printed = own_models
    figures = re.search(r"photos: 8, with 8 objects. AP ([\d.]+).* recall ([\d.]+)", printed)
    assert min(map(float, figures.groups())) > 0.8
    detector, hits = handloop.Detector("classic", models=folder), 0
    for seed in range(100, 110):
        image, (x, y, width, height) = target_photo(seed)
        found = as_boxes([one.box for one in detector.detect(image)])
        hits += ious(found[:1], as_boxes([x, y, x + width, y + height])).max(initial=0) > 0.7
    assert hits >= 9

    tracker = handloop.Tracker("classic", models=folder)
    results = [tracker.update(np.roll(image, i, axis=1), i / 30) for i in range(15)]
    followed = as_boxes([hand.box for hand in results[-1].hands])
    assert ious(followed, as_boxes([x + 14, y, x + width + 14, y + height])).max() > 0.7


def test_another_object_need_not_move_or_stand_out_by_its_colour(own_models):
    """Such as a raccoon at rest, which the tree for hands never confirms."""

    def belief(models, score):
        track = {"consistency": score, "spread": 0.005, "fill": 0.7, "size": 0.3}
        features = np.array([track.get(name, 0) for name in FEATURES])
        return TemporalTree.load(models).belief(features)

    bar = Thresholds()
    assert belief(own_models[0], 0.5) > bar.confirm + bar.still_margin > belief(None, 0.5)
    assert belief(own_models[0], 0.1) < bar.doubt


def test_photos_of_hands_are_told_from_those_of_other_objects(coco, data):
    assert look_like_hands(load_examples(data / "stills" / "close-ups")[::20])
    assert not look_like_hands(load_examples(coco)[:10])


def test_a_stored_session_goes_on_with_a_retrained_forest_and_back(own_models):
    stored = (Path(__file__).parents[1] / "sessions" / "format-1.bin").read_bytes()
    shipped, retrained = Forest.load(), Forest.load(own_models[0])
    before, (memory, aside) = decode(stored, shipped)[0], decode(stored, retrained)
    assert memory.learning.slow.any() and not memory.learning.seconds.any()
    tracker, image = handloop.Tracker("classic", models=own_models[0]), target_photo(100)[0]
    tracker.recall(memory)
    *_, last = (tracker.update(np.roll(image, i, axis=1), i / 30) for i in range(15))
    assert last.hands[0].id > before.progress.hand_id
    assert tracker.memory().learning.seconds.any()
    back = decode(encode(tracker.memory(), retrained, aside), shipped)[0]
    np.testing.assert_equal(back.learning.seconds, before.learning.seconds)


def test_the_threshold_follows_the_held_out_photos(coco, own_models):
    """Or a classifier that is right but never sure would find nothing."""
    stage, skin, forest = (kind.load(own_models[0]) for kind in (SecondStage, SkinModel, Forest))
    *hidden, last = stage.turned.classifier.layers
    last = last.copy()
    last[-1, HAND] -= 25
    timid = replace(stage, turned=replace(stage.turned, classifier=Perceptron((*hidden, last))))
    candidates = search_still(target_photo(100)[0], skin, forest, timid)
    assert not timid.sightings(candidates, FOR_STILLS, THRESHOLD)
    fitted = calibrated(timid, load_examples(coco)[::5], skin, forest)[0]
    assert len(fitted.sightings(candidates, FOR_STILLS, THRESHOLD)) == 1


def test_labels_that_teach_too_little_are_said_to(coco, tmp_path, caplog):
    """The boxes lie anywhere but on the targets."""
    corners = np.random.default_rng(0).integers(0, 160, (40, 2)).tolist()
    lines = [
        json.dumps({"image": str(coco / f"{n}.png"), "hands": [{"box": [x, y, x + 35, y + 35]}]})
        for n, (x, y) in enumerate(corners)
    ]
    (tmp_path / "labels.jsonl").write_text("\n".join(lines))
    assert train(tmp_path, tmp_path / "out", "--views=10", "--linear") == 0
    assert "too little data" in caplog.text
    assert len(SecondStage.load(tmp_path / "out").turned.classifier.layers) == 1


def test_a_perceptron_learns_what_no_plane_parts():
    rng = np.random.default_rng(0)
    features = rng.choice([-1, 1], (2000, 16)).astype(np.float32)
    wanted = features[:, :8].sum(axis=1, keepdims=True) * features[:, 8:].sum(axis=1)[:, None]
    wanted = np.sign(wanted)

    def agreement(*widths):
        trainer = Trainer(widths, np.subtract, rng)
        net = trainer.fit(packed(features), wanted, 600, "")
        return (np.sign(net.outputs(features)) == wanted)[wanted != 0].mean()

    assert agreement(16, 32, 1) > 0.9 > 0.6 > agreement(16, 1)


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
