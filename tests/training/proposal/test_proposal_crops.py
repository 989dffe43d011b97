import math
from random import Random

import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from handloop.detection.neural.proposal_net import decode  # noqa: E402
from handloop.imaging.boxes import as_boxes, centres, extents  # noqa: E402
from handloop.training.nets.canvas import Canvas, Place  # noqa: E402
from handloop.training.nets.photos import Photo, Shape, outline  # noqa: E402
from handloop.training.proposal import targets  # noqa: E402
from handloop.training.proposal.crops import CropMaker, Tile  # noqa: E402

BOX = np.array([60, 40, 100, 80], np.float32)


def photo_of(hand):
    image = cv2.circle(np.zeros((160, 200, 3), np.uint8), (80, 60), 20, (255, 255, 255), -1)
    half = cv2.resize(image, (100, 80), interpolation=cv2.INTER_AREA)
    return Photo(image, half, "discs", [hand], [], faces=[outline(BOX + 70, math.nan)])


def with_landmarks():
    turns = np.linspace(0, math.tau, 21)
    points = centres(BOX) + 17 * np.column_stack([np.cos(turns), np.sin(turns)])
    return Shape(points.astype(np.float32), np.array([0, -1], np.float32))


def blank(*hands, ignore=()):
    return Canvas(np.zeros((128, 128, 3), np.uint8), list(hands), list(ignore))


def batch_of(canvas):
    place = Place(3, 0, 0, 2, 0, False)
    return targets.Batch.of([[Tile(canvas, 0, 0, place, place.matrix(0, 0))]], 128)


@pytest.mark.parametrize("scale", [0.5, 1.5])
@pytest.mark.parametrize("angle", [0, math.pi / 4, 2])
def test_a_turned_box_stays_on_the_pixels_and_does_not_swell(scale, angle):
    matrix = Place(0, 70, 70, scale, angle, True).matrix(64, 64)
    canvas = Canvas.cut(photo_of(outline(BOX, math.nan)), matrix, 128, 128, 0)
    x, y, width, height = cv2.boundingRect((canvas.image[..., 0] > 127).astype(np.uint8))
    assert canvas.boxes[0] == pytest.approx([x, y, x + width, y + height], abs=1 + 1.5 * scale)


def test_the_direction_is_mirrored_and_turned_with_the_picture():
    moved = outline(BOX, 0).moved(Place(0, 0, 0, 2, math.pi / 2, True).matrix(0, 0))
    assert moved.direction == pytest.approx([0, -1], abs=1e-6)


@pytest.mark.parametrize(("mirrored", "side"), [(False, 1), (True, -1)])
def test_a_mirror_swaps_left_and_right(mirrored, side):
    right = Shape(with_landmarks().points, np.float32([0, -1]), 1)
    assert right.moved(Place(0, 0, 0, 2, 2.5, mirrored).matrix(0, 0)).side == side


def test_faces_give_a_loss_only_in_photos_whose_faces_are_labelled():
    outputs = torch.full((1, 55, 16, 16), -20.0)
    outputs[0, 8, 7, 10] = 3
    unlabelled, faceless = blank(), blank()
    faceless.faces = as_boxes([])
    assert batch_of(unlabelled).loss(outputs) < 1e-6 < batch_of(faceless).loss(outputs)


def test_a_slanted_hand_gets_a_tight_box_when_turned_level():
    cos, sin = math.cos(0.4), math.sin(0.4)
    slanted = as_boxes([0, 0, 50 * cos + 30 * sin, 50 * sin + 30 * cos])[0]
    level = outline(slanted, 0.4).moved(Place(0, 0, 0, 1, -0.4, False).matrix(0, 0))
    assert extents(level.box) == pytest.approx([50, 30], abs=2)


@pytest.mark.parametrize(("x", "hands", "ignored"), [(0, 1, 0), (-12, 0, 1), (-30, 0, 0)])
def test_a_cut_hand_is_labelled_only_while_a_third_of_it_shows(x, hands, ignored):
    matrix = Place(0, 80, 60, 1, 0, False).matrix(x, 64)
    canvas = Canvas.cut(photo_of(outline(BOX, 0)), matrix, 128, 128, 0)
    assert (len(canvas.hands), len(canvas.ignore)) == (hands, ignored)


def test_a_pasted_hand_is_drawn_where_its_label_is_and_never_buries_another():
    canvas, hand = blank(), with_landmarks()
    for x in (40, 43):
        canvas.paste_hand(photo_of(hand), hand, Place(0, 80, 60, 1, 0, False).matrix(x, 90))
    rows, columns = np.nonzero(canvas.image[..., 0])
    assert centres(canvas.boxes) == pytest.approx(np.array([[40, 90]]), abs=1)
    assert (columns.mean(), rows.mean()) == pytest.approx((40, 90), abs=4)


def test_targets_decode_to_both_of_two_overlapping_hands():
    canvas = blank(outline(BOX, 0), outline(BOX + np.float32([20, 6, 20, 6]), math.pi / 2))
    cells = targets.hand_targets(canvas)[..., [0, 2, 3, 4, 5, 8, 9]]
    found = decode(np.ascontiguousarray(cells.transpose(2, 0, 1)), 0.5)
    assert found.boxes == pytest.approx(canvas.boxes, abs=0.01)
    assert found.angles == pytest.approx([0, math.pi / 2], abs=0.01)


def test_an_alarm_in_an_ignored_region_gives_no_loss_and_is_not_mined():
    outputs = torch.full((1, 55, 16, 16), -20.0)
    outputs[0, 0, 7, 10] = 3
    ignoring, plain = batch_of(blank(ignore=[BOX])), batch_of(blank())
    assert ignoring.loss(outputs) < 1e-6 < plain.loss(outputs)
    assert ignoring.false_alarms(outputs) == []
    assert plain.false_alarms(outputs) == [Place(3, 42, 30, 2, 0, False)]


def test_crops_of_every_kind_give_finite_targets_and_replay_false_alarms():
    maker = CropMaker([photo_of(with_landmarks()), photo_of(outline(BOX, math.nan))])
    maker.false_alarms.extend([Place(0, 150, 20, 1, 0, False)] * 100)
    random = Random(0)
    batch = targets.Batch.of([maker.crop(160, random) for _ in range(100)], 160)
    assert batch.hands.isfinite().all() and batch.faces.isfinite().all()
    replayed = sum(tile.place.y == 20 for tiles in batch.crops for tile in tiles)
    assert 0 < replayed == 100 - len(maker.false_alarms)


def test_big_crops_show_more_large_hands_when_the_photos_hold_few():
    close_up = photo_of(outline(BOX + np.float32([-10, -10, 10, 10]), 0))
    maker = CropMaker([close_up] + [photo_of(outline(BOX, 0))] * 30)

    def large(side):
        tiles = [tile for seed in range(100) for tile in maker.crop(side, Random(seed))]
        return sum(tile.place.photo == 0 and tile.place.scale > 1.5 for tile in tiles)

    assert large(256) > 3 * large(64)
