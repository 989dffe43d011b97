import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from handloop.evaluation.synthetic import (
    POSES,
    Person,
    Placement,
    Post,
    Scene,
    ScriptedHand,
    keyframes,
    make_scene,
)
from handloop_types import BadInputError

HELD = Placement(200, 220, 90)


def alone(path=HELD, side="right", magazine=False, **looks):
    """One hand in a noiseless room, its owner out of the picture."""
    person = Person((ScriptedHand(side, path, magazine),), x=200, y=700, **looks)
    return Scene(width=400, height=400, people=(person,), noise=0)


def changed(scene, other):
    return cv2.absdiff(scene.render(0).image, other.render(0).image).max(axis=2) > 12


def skin_mask(place=HELD, **settings):
    return changed(alone(place, skin=0, **settings), alone(place, skin=1, **settings))


def true_hand(scene, time_s=0):
    return scene.render(time_s).hands[0]


def test_a_frame_depends_only_on_seed_and_time():
    slow = list(make_scene("wave", 3, duration_s=0.3).shots(10))
    fast = list(make_scene("wave", 3, duration_s=0.3).shots(30))
    assert (len(slow), len(fast)) == (3, 9)
    for one, other in zip(slow, fast[::3], strict=True):
        assert np.array_equal(one.image, other.image)
    assert cv2.absdiff(make_scene("wave", 4).render(0).image, slow[0].image).mean() > 10


def test_drawing_on_a_shot_does_not_change_the_next():
    scene = alone()
    first = scene.render(0).image
    kept = first.copy()
    first[:] = 0
    assert np.array_equal(scene.render(0).image, kept)


def test_sensor_noise_has_its_strength_and_is_new_each_frame():
    scene = Scene(width=160, height=120, noise=3)
    difference = scene.render(0).image.astype(float) - scene.render(1 / 30).image
    assert difference.std() / math.sqrt(2) == pytest.approx(3, rel=0.1)


@pytest.mark.parametrize("pose", POSES)
def test_every_landmark_lies_on_the_drawn_hand(pose):
    place = replace(HELD, pose=pose, roll=1.0, yaw=0.4)
    x, y = np.rint(true_hand(alone(place)).landmarks).astype(int).T
    assert skin_mask(place)[y, x].all()


def test_the_box_fits_the_drawn_fingers():
    hand = true_hand(alone())
    y, x = np.nonzero(skin_mask()[: int(hand.landmarks[0, 1])])
    slack = np.array([x.min(), y.min(), -x.max()]) - np.array(hand.box[:3]) * (1, 1, -1)
    assert ((slack >= 0) & (slack < 8)).all()


def test_size_is_the_hands_length_and_roll_turns_it_clockwise():
    marks = true_hand(alone(replace(HELD, roll=math.pi / 2))).landmarks
    assert marks[12] - marks[0] == pytest.approx((90, 0), abs=4)


def test_a_right_palm_has_its_thumb_on_the_pictures_right():
    right, left = (true_hand(alone(side=side)).landmarks for side in ("right", "left"))
    assert right[4, 0] > HELD.x > right[20, 0]
    assert left[:, 0] == pytest.approx(2 * HELD.x - right[:, 0], abs=0.01)


@pytest.mark.parametrize("yaw", [0, 0.6, -0.6])
def test_only_a_pinch_brings_thumb_and_index_together(yaw):
    def gap(pose):
        marks = true_hand(alone(replace(HELD, pose=pose, yaw=yaw))).landmarks
        return np.linalg.norm(marks[4] - marks[8]) / HELD.size

    assert gap("pinch") < 0.08
    assert min(gap("unpinch"), gap("open"), gap("point")) > 0.25


@pytest.mark.parametrize("roll", [0, 1.2, -1.2, 2.5])
def test_the_arm_is_drawn_in_the_direction_reported(roll):
    place = replace(HELD, roll=roll)
    hand = true_hand(alone(place))
    y, x = np.nonzero(skin_mask(place, sleeve="short"))
    offsets = (x - hand.landmarks[0, 0]) + 1j * (y - hand.landmarks[0, 1])
    away_from_fingers = (offsets * np.exp(-1j * (roll + math.pi / 2))).real > 10
    forearm = offsets[away_from_fingers & (abs(offsets) < 45)]
    assert abs(np.angle(forearm.mean() * np.exp(-1j * hand.arm))) < 0.12


def test_a_sleeve_covers_the_forearm_and_a_magazine_leaves_the_hand_in_view():
    assert skin_mask(sleeve="short").sum() > 1.5 * skin_mask(sleeve="long").sum()
    assert changed(alone(), alone(magazine=True)).sum() > HELD.size**2
    assert true_hand(alone(magazine=True)).visible > 0.97


@pytest.mark.parametrize("edge", [100, 190, 205, 300])
def test_visible_is_the_share_of_the_hand_that_a_post_leaves(edge):
    hand = true_hand(replace(alone(), occluders=(Post(edge / 2, edge),)))
    drawn = skin_mask()[: int(hand.landmarks[0, 1])]
    assert hand.visible == pytest.approx(drawn[:, edge:].sum() / drawn.sum(), abs=0.08)


@pytest.mark.parametrize(("x", "share"), [(0, 0.55), (-100, 0), (1e5, 0)])
def test_what_is_outside_the_picture_is_not_visible(x, share):
    assert true_hand(alone(replace(HELD, x=x))).visible == pytest.approx(share, abs=0.1)


@pytest.mark.parametrize("shift", [(0.5, 0), (-7.25, 3.75)])
@pytest.mark.parametrize("part", ["room", "person"])
def test_drift_moves_things_by_fractions_of_a_pixel(part, shift):
    def drift(time_s):
        return time_s * shift[0], time_s * shift[1]

    people = (Person(drift=drift if part == "person" else None),)
    scene = Scene(people=people, background_motion=drift if part == "room" else None, noise=0)
    before, after = (scene.render(t).image[..., 1] for t in (0, 1))
    box = (20, 20, 180, 400) if part == "room" else (300, 130, 40, 60)
    x, y, width, height = box
    warp = np.array([[1, 0, x + round(shift[0])], [0, 1, y + round(shift[1])]], np.float32)
    cv2.findTransformECC(before[y : y + height, x : x + width], after, warp, cv2.MOTION_TRANSLATION)
    assert warp[:, 2] - (x, y) == pytest.approx(shift, abs=0.15)


def test_keyframes_pass_through_their_placements_and_rest_at_the_ends():
    path = keyframes({2: Placement(300, 100, pose="fist"), 1: Placement(100, 100)})
    assert [path(t).x for t in (0, 1, 1.5, 2, 9)] == [100, 100, 200, 300, 300]
    assert path(1.5).pose == POSES["open"].towards(POSES["fist"], 0.5)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: make_scene("juggling"), "no scene 'juggling'"),
        (lambda: make_scene("wave", size=(0, 480)), "0x480"),
        (lambda: make_scene("wave", -1), "seed"),
        (lambda: Scene(duration_s=0), "seconds"),
        (lambda: Scene().shots(0), "frame rate"),
        (lambda: Scene().render(math.nan), "finite"),
        (lambda: Placement(0, 0, pose="claw"), "no pose 'claw'"),
        (lambda: Placement(0, 0, size=0), "size"),
        (lambda: Placement(math.nan, 0), "finite"),
        (lambda: ScriptedHand("middle", HELD), "side"),
        (lambda: Person(skin=2), "skin tone"),
        (lambda: Post(0, width=0), "width"),
        (lambda: keyframes({}), "keyframe"),
    ],
)
def test_a_bad_script_is_refused_with_its_cause(build, cause):
    with pytest.raises(BadInputError, match=cause):
        build()
