from random import Random

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from handloop.detection.neural.landmark_net import (  # noqa: E402
    PIXELS,
    LandmarkNet,
    LargeNet,
)
from handloop.imaging.boxes import extents  # noqa: E402
from handloop.imaging.frame import Frame  # noqa: E402
from handloop.training.landmarks import targets, trainer  # noqa: E402
from handloop.training.landmarks.crops import CropMaker  # noqa: E402
from handloop.training.landmarks.extra_hands import rendered_hands  # noqa: E402
from handloop.training.landmarks.subjects import subjects_of  # noqa: E402
from handloop.training.landmarks.teacher import annotate  # noqa: E402
from handloop.training.nets.photos import outline  # noqa: E402


@pytest.fixture(scope="module")
def subjects():
    teacher = LargeNet(None)
    return [subjects_of(photo, teacher, None) for photo in rendered_hands(3)]


def test_the_teachers_mirrored_and_turned_readings_agree_on_the_true_hand(subjects):
    read = [(one.photo.hands[0], one.annotations[0]) for one in subjects if one.annotations[0]]
    assert len(read) >= 10
    errors = [
        np.linalg.norm(label.points[:, :2] - hand.points, axis=1).mean() / extents(hand.box).max()
        for hand, label in read
    ]
    assert np.median(errors) < 0.07
    assert np.median([label.rightness for _, label in read]) < 0.1  # odd seeds are left hands


def test_the_teacher_labels_no_empty_place():
    frame = Frame(np.full((200, 200, 3), 120, np.uint8), 1.0)
    assert annotate(LargeNet(None), frame, outline(np.float32([60, 60, 140, 140]), 0)) is None


def test_a_mirrored_target_is_of_the_other_hand():
    points = np.tile(np.float32([0.7, 0.2, 0.1]), (21, 1))
    target = targets.Target(points, points / 10, 1, 0.9, 1, 0, 1, 1).mirrored()
    assert target.points[0] == pytest.approx([0.3, 0.2, 0.1])
    assert target.world[0] == pytest.approx([-0.07, 0.02, 0.01])
    assert target.rightness == pytest.approx(0.1)


def test_most_crops_frame_a_hand_upright_and_some_show_none(subjects):
    maker, random = CropMaker(subjects), Random(0)
    made = [maker.crop(random)[1] for _ in range(300)]
    assert 0.1 < np.mean([not target.present for target in made]) < 0.35
    hands = np.array([target.points[:, :2] for target in made if target.shape_weight])
    assert np.median(hands.mean(axis=1), axis=0) == pytest.approx([0.5, 0.5], abs=0.06)
    assert (hands[:, 0, 1] > hands[:, 9, 1]).mean() > 0.9


def test_a_short_run_learns_and_its_file_gives_the_answers(subjects, tmp_path, monkeypatch):
    for name, value in {"PRUNING_CROPS": 48, "RANGE_CROPS": 16, "PARTS": 1}.items():
        monkeypatch.setattr(trainer, name, value)
    maker, random = CropMaker(subjects), Random(1)
    shown = [pair for _ in range(60) if (pair := maker.crop(random))[1].shape_weight]

    def error(steps):
        trainer.train_landmark_net(subjects, path := tmp_path / f"{steps}.onnx", steps)
        found = np.array([LandmarkNet(path).run(image)[:63] for image, _ in shown]) / PIXELS
        missed = found.reshape(-1, 21, 3) - [target.points for _, target in shown]
        return np.linalg.norm(missed[..., :2], axis=2).mean()

    assert error(30) < 0.8 * error(1)
