from dataclasses import replace

import pytest
from acting import bare, film, names, play

from handloop.evaluation.synthetic import Placement

PALM = Placement(160, 132, 50)
EDGE = replace(PALM, pose="flat", yaw=1.2)
GRIP = replace(PALM, pose="pinch", yaw=1.0)
BUNCHED = replace(PALM, pose="fist", roll=-0.4)
LEFT, RIGHT = "swipe_left", "swipe_right"


def across(place, keys):
    """At each second, so many hand sizes to the user's left."""
    return {
        time_s: replace(place, x=place.x + sizes * place.size) for time_s, sizes in keys.items()
    }


def swipes(keys, boxes=False, **options):
    frames = film(keys, until=max(keys) + 1, **options)
    if boxes:
        frames = [(time_s, list(map(bare, hands))) for time_s, hands in frames]
    return [name for name in names(play(frames)[0]) if name.startswith("swipe")]


@pytest.mark.parametrize("boxes", [False, True])
@pytest.mark.parametrize("pose", ["open", "point"])
@pytest.mark.parametrize(
    "keys", [{0.6: 0, 1.2: 1.8}, {0.6: -1.7, 1.6: 1.7}], ids=["to a button", "across the screen"]
)
def test_steering_is_no_swipe(keys, pose, boxes):
    assert swipes(across(replace(PALM, pose=pose), keys), boxes) == []


def test_speed_makes_a_swipe_only_of_a_hand_whose_shape_is_unknown():
    keys = across(PALM, {0.6: 0, 0.9: 1.8})
    assert (swipes(keys), swipes(keys, boxes=True)) == ([], [LEFT])


@pytest.mark.parametrize(
    ("keys", "fired"),
    [
        ({0.6: 0, 2.0: 1.1}, [LEFT]),
        ({0.6: 0, 1.2: 0.6}, []),
        ({0.6: 0, 0.63: 1.2, 0.64: 1.2, 0.66: 0}, []),
        ({0.6: 0, 1.0: -1.1, 1.4: 1.2}, [LEFT]),
        ({0.6: 0, 0.9: 1.2, 1.3: 0}, [LEFT]),
        ({0.6: -1, 1.0: 1, 3.0: 1, 3.7: -1}, [LEFT]),
        ({0.6: -1, 1.0: 1, 2.0: 1, 2.7: -1, 3.1: 1}, [LEFT, LEFT]),
        ({0.6: -1, 1.0: 1, 2.0: 1, 2.4: -1}, [LEFT, RIGHT]),
    ],
    ids=[
        "slow",
        "short",
        "jump",
        "wind-up",
        "straight back",
        "back later",
        "two steps",
        "swipe back",
    ],
)
def test_a_hand_edge_on_swipes_when_it_means_to(keys, fired):
    assert swipes(across(EDGE, keys)) == fired


def test_a_stroke_across_the_last_swipe_is_no_return():
    level = replace(PALM, x=235, y=160, pitch=1.15)
    keys = across(EDGE, {0.6: 0, 0.9: 1.5, 1.3: 1.5})
    keys |= {2.0: level, 2.5: level, 3.2: replace(level, x=225, y=80)}
    assert swipes(keys) == [LEFT, "swipe_up"]


def test_a_swipe_with_a_wobble_in_it_fires_once():
    keys = across(EDGE, {0.6: -1.6, 1.0: 0.1, 1.5: 1.8}) | {1.1: replace(EDGE, x=165, y=112)}
    assert swipes(keys) == [LEFT]


def test_a_track_that_slips_onto_a_larger_hand_does_not_swipe():
    small = replace(EDGE, size=20)
    assert swipes({0.6: small, 0.61: replace(EDGE, x=230, size=55)}) == []


def test_a_flick_of_the_wrist_swipes_with_the_palm_to_the_camera():
    assert swipes({0.6: BUNCHED, 0.8: replace(PALM, x=200, roll=0.9)}) == [LEFT]


@pytest.mark.parametrize("boxes", [False, True])
def test_a_swipe_that_is_lost_on_the_way_fires_once_if_its_shape_was_seen(boxes):
    keys = across(EDGE, {0.6: -1.2, 2.6: 1.2})
    assert swipes(keys, boxes, hidden=(1.1, 2.2)) == ([] if boxes else [LEFT])
    assert swipes(keys, boxes, hidden=(1.7, 9)) == ([] if boxes else [LEFT])


def test_going_back_to_grip_again_is_no_swipe():
    drag = {0.6: EDGE} | across(GRIP, {0.8: 0, 1.0: 0, 1.7: 1.6})
    keys = drag | across(replace(EDGE, pose="open"), {1.9: 1.6, 2.1: 1.6, 2.5: 0})
    assert names(play(film(keys, until=3.2))[0]) == ("pinch_down", "pinch_up")
