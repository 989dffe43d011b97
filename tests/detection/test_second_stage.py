import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from handloop.detection.forest.finder import ForestFinder
from handloop.detection.forest.perceptron import UNIT, Perceptron
from handloop.detection.forest.rotated import corrected, corrections_between, enclosing, upright
from handloop.detection.forest.second_stage import FOR_STILLS, SecondStage
from handloop.detection.forest.stills import search_still
from handloop.detection.forest.survey import Query
from handloop.detection.forest.trees import Forest
from handloop.detection.forest.window import window_features
from handloop.imaging.boxes import as_boxes, ious
from handloop.imaging.frame import Frame
from handloop.imaging.pyramid import Pyramid
from handloop.imaging.skin import SkinModel
from handloop.training.calibration import _centred, calibrated
from handloop.training.dataset import load_examples
from handloop_types import ModelError

PICTURE = cv2.resize(np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8), (128, 128))


def pyramid_of(image):
    return Pyramid(np.ascontiguousarray(image), SkinModel.load())


def features(image, x, y, angle, mirrored=False):
    box = np.array([[x, y, 40, 30, angle]], np.float32)
    return window_features(pyramid_of(image), box, (1.3, 2.0), mirrored)


def test_a_window_turns_with_its_box():
    plain, turned = features(PICTURE, 50, 70, 0.4), np.rot90(PICTURE, -1)
    assert np.abs(features(turned, 58, 50, 0.4 + math.pi / 2) - plain).mean() < 0.003
    assert np.abs(features(turned, 58, 50, 0.4) - plain).mean() > 0.05


def test_a_mirrored_window_is_that_of_the_mirrored_picture():
    in_mirror = features(PICTURE[:, ::-1], 78, 70, math.pi - 0.4)
    assert np.abs(features(PICTURE, 50, 70, 0.4, mirrored=True) - in_mirror).mean() < 0.003


@pytest.mark.parametrize("x", [-1e6, 0, 128, 1e6, math.nan])
def test_a_window_anywhere_reads_only_the_picture(x):
    assert np.isfinite(features(PICTURE, x, x, 1)).all()


def test_a_correction_leads_to_the_right_box():
    boxes = np.array([[50, 60, 30, 20, 1], [10, 20, 40, 40, -2]], np.float32)
    right = np.array([[55, 48, 36, 15, 2.5], [0, 31, 25, 50, 0]], np.float32)
    assert corrected(boxes, corrections_between(boxes, right)) == pytest.approx(right, abs=1e-3)


def test_an_upright_box_encloses_itself():
    boxes = as_boxes([10, 20, 40, 90])
    assert enclosing(upright(boxes)) == pytest.approx(boxes, abs=1e-2)


def test_a_perceptron_in_bytes_answers_as_in_floats():
    rng = np.random.default_rng(0)
    first, second = (rng.normal(0, 0.1, s).astype(np.float32) for s in ((201, 12), (13, 5)))
    inputs = (rng.integers(-80, 80, (7, 200)) / UNIT).astype(np.float32)
    plain = np.maximum(inputs @ first[:-1] + first[-1], 0) @ second[:-1] + second[-1]
    assert Perceptron((first, second)).outputs(inputs) == pytest.approx(plain, abs=0.01)


@pytest.mark.parametrize(
    "name", ["calibration", "upright_layer_0", "turned_layer_1", "turned_spans"]
)
def test_a_misshapen_second_stage_is_refused(tmp_path, name):
    arrays = SecondStage.load().arrays()
    np.savez(tmp_path / SecondStage.FILE, format=2, **arrays | {name: arrays[name][1:]})
    with pytest.raises(ModelError, match="second_stage"):
        SecondStage.load(tmp_path)


@pytest.mark.parametrize("quarters", range(4))
def test_a_hand_and_its_direction_are_found_at_any_turn(wave_shots, quarters):
    shot = wave_shots[6]
    image, points = shot.image, shot.hands[0].landmarks
    for _ in range(quarters):
        points = np.column_stack([len(image) - points[:, 1], points[:, 0]])
        image = np.rot90(image, -1)
    best = ForestFinder(None).in_still(np.ascontiguousarray(image), 0.01)[:3]
    hull = as_boxes([*points.min(axis=0), *points.max(axis=0)])
    overlaps = ious(hull, as_boxes([one.box for one in best]))[0]
    assert overlaps.max() > 0.4
    x, y = points[9] - points[0]
    assert math.cos(best[overlaps.argmax()].angle - math.atan2(y, x)) > 0.8


def held_out(data, name):
    return [photo for photo in load_examples(data / "stills" / name) if photo.held_out]


def test_ap_on_real_photos(data):
    models = SkinModel.load(), Forest.load()
    assert calibrated(SecondStage.load(), held_out(data, "hagrid")[:80], *models)[1].ap > 0.74


def test_clues_raise_the_ap_on_busy_photos(data):
    stage, skin, forest = SecondStage.load(), SkinModel.load(), Forest.load()
    photos = [photo for photo in held_out(data, "oxford-train") if len(photo.boxes)][:100]
    found = [(photo, search_still(photo.read(), skin, forest, stage)) for photo in photos]
    plain = [(photo, replace(own, clues=None)) for photo, own in found]
    with_clues, without = (_centred(stage, FOR_STILLS, one)[1].ap for one in (found, plain))
    assert with_clues > without + 0.01


def test_a_search_finds_real_faces(data):
    photos = [photo for photo in held_out(data, "hagrid") if photo.face is not None][:60]
    found = wrong = 0
    for photo in photos:
        finder, frame = ForestFinder(None), Frame(photo.read())
        for _ in range(2):
            faces = finder.survey(frame, Query(as_boxes([]), search=True)).faces
        hits = ious(faces * np.tile(frame.to_source, 2), photo.faces).max(axis=1) > 0.4
        found, wrong = found + hits.any(), wrong + (~hits).sum()
    assert found > 0.7 * len(photos)
    assert wrong < 0.15 * len(photos)
