import cv2
import numpy as np
import pytest

import handloop
from handloop.detection.neural.landmark_net import (
    LargeNet,
    hand_angle,
    large_crop,
    reading_of,
    unmirrored,
    video_crop,
)
from handloop.detection.neural.networks import Reader
from handloop.detection.sighting import Sighting
from handloop.evaluation.synthetic import make_scene
from handloop.imaging.boxes import as_boxes, ious, landmark_box
from handloop.imaging.frame import Frame
from handloop.profiles import PROFILES
from handloop_types import BadInputError


def overlaps(truth, found):
    return ious(as_boxes(truth), as_boxes([one.box for one in found])).max(axis=1, initial=0)


@pytest.mark.parametrize("profile", PROFILES)
def test_the_best_finds_are_the_hands(profile):
    detector, hits = handloop.Detector(profile), []
    for seed in range(6):
        shot = make_scene("wave", seed).render(0.2)
        found = detector.detect(shot.image, min_score=0.01)
        assert [one.score for one in found] == sorted((one.score for one in found), reverse=True)
        hits += list(overlaps([hand.box for hand in shot.hands], found[:2]) > 0.5)
    assert sum(hits) >= (12 if profile == "hybrid" else 9)


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 700), (333, 2, 4), (37, 53, 3), (240, 320, 1)])
def test_a_blank_picture_of_any_shape_has_no_hands(profile, shape):
    assert handloop.Detector(profile).detect(np.full(shape, 90, np.uint8)) == []


def test_bad_settings_are_named():
    with pytest.raises(BadInputError, match="'fast'"):
        handloop.Detector("fast")
    with pytest.raises(BadInputError, match="min_score"):
        handloop.Detector("classic").detect(np.zeros((9, 9, 3), np.uint8), min_score=50)


def test_stills_have_landmarks_and_sides():
    shot = make_scene("wave", 1).render(0.2)
    found = {one.side: one for one in handloop.Detector("hybrid").detect(shot.image)}
    for hand in shot.hands:
        assert np.linalg.norm(found[hand.side].landmarks - hand.landmarks, axis=1).mean() < 7


def test_far_hands_are_found_in_a_large_picture():
    shot = make_scene("wave", 1).render(0.2)
    picture = np.full((1080, 1920, 3), 120, np.uint8)
    picture[700:892, 1400:1656] = cv2.resize(shot.image, (256, 192), interpolation=cv2.INTER_AREA)
    truth = [0.4 * np.array(hand.box) + [1400, 700] * 2 for hand in shot.hands]
    assert (overlaps(truth, handloop.Detector("hybrid").detect(picture)) > 0.5).all()


def test_a_hand_that_fills_the_picture_is_found():
    shot = make_scene("still", 1, size=(1280, 960)).render(0)
    x0, y0, x1, y1 = map(int, shot.hands[0].box)
    picture = cv2.resize(shot.image[y0 - 10 : y1 + 10, x0 - 10 : x1 + 10], None, fx=4, fy=4)
    truth = [40, 40, picture.shape[1] - 40, picture.shape[0] - 40]
    assert overlaps(truth, handloop.Detector("hybrid").detect(picture))[0] > 0.6


def test_a_reading_of_the_mirror_image_agrees_with_the_plain_one():
    shot = make_scene("wave").render(0.2)
    frame, points = Frame(shot.image, 1.0), shot.hands[0].landmarks
    cut = large_crop(frame, Sighting(landmark_box(points), 1, hand_angle(points), points))
    plain, mirrored = map(LargeNet(None).run, (cut.image, cv2.flip(cut.image, 1)))
    plain, mirrored = reading_of(plain, cut), reading_of(unmirrored(mirrored), cut)
    assert np.linalg.norm(plain.landmarks - mirrored.landmarks, axis=1).mean() < 3
    assert np.linalg.norm(plain.solid[1] - mirrored.solid[1], axis=1).mean() < 0.012
    assert mirrored.rightness == pytest.approx(plain.rightness, abs=0.2)


@pytest.mark.parametrize(("zoom", "pixels"), [(0.5, 160), (3, 224)])
def test_video_gives_a_near_hand_to_the_large_net_and_both_nets_read_it(zoom, pixels):
    shot = make_scene("wave").render(0.2)
    frame = Frame(cv2.resize(shot.image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), 1.0)
    points = zoom * shot.hands[0].landmarks
    box = landmark_box(points)
    cut = video_crop(frame, Sighting(box, 1, hand_angle(points), points))
    reading = reading_of(Reader(None).read([cut.image])[0], cut)
    assert len(cut.image) == pixels and reading.score > 0.9
    assert np.linalg.norm(reading.landmarks - points, axis=1).mean() < 0.08 * (box[3] - box[1])
