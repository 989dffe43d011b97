import math
from dataclasses import replace

import pytest
from acting import bare, film, play

from handloop.evaluation.synthetic import Placement
from handloop.gestures.zone import Face
from handloop_types import GestureSettings

HAND = Placement(160, 132, 30)
ADULT, CHILD = Face(170, 50, 28), Face(60, 150, 16)


def states_of(keys, face=None, until=2.2, **options):
    return play(film(keys, until=until), lambda _: {1: face} if face else {}, **options)[1]


@pytest.mark.parametrize(
    ("place", "face"),
    [
        (replace(HAND, y=160, roll=math.pi), ADULT),
        (replace(HAND, y=170, roll=math.pi), None),
        (replace(HAND, y=220), None),
    ],
)
def test_a_hand_that_hangs_gets_no_cursor_until_it_is_raised(place, face):
    states = states_of({1.5: place, 2.0: replace(HAND, y=90)}, face)
    assert not any(state.cursors for state in states[:45])
    assert states[-1].cursors


def test_a_low_box_gets_no_cursor():
    frames = [(t, [bare(hand)]) for t, (hand,) in film({1.5: replace(HAND, y=220), 2.0: HAND})]
    _, states = play(frames)
    assert not states[40].cursors and states[-1].cursors


def test_a_hand_that_is_lowered_in_view_loses_its_cursor():
    states = states_of({0.5: HAND, 1.0: replace(HAND, y=220)}, until=3)
    assert states[40].cursors and not states[-1].cursors


@pytest.mark.parametrize("face", [ADULT, CHILD])
def test_people_of_any_size_and_place_reach_both_corners_by_their_shoulder(face):
    def at(across, down):
        size = face.size
        return Placement(face.x + across * size, face.y + down * size, 1.1 * size)

    keys = {0.3: at(1, 1), 1.0: at(2.6, -0.4), 1.5: at(2.6, -0.4), 2.5: at(-1, 2.7)}
    states = states_of(keys, face, until=3.2)
    assert (states[44].cursors[0].position, states[-1].cursors[0].position) == ((0, 0), (1, 1))


def test_the_zone_ignores_a_sway_and_a_neighbour_but_follows_a_step():
    shifts = 0, 8, 120, 30, 30, 30
    _, states = play(
        film({0: replace(HAND, y=90)}, until=6),
        lambda t: {1: ADULT._replace(x=ADULT.x + shifts[int(t)])},
    )
    assert states[0].zone == states[59].zone == states[89].zone
    assert states[0].zone[0] - states[-1].zone[0] == pytest.approx(30 / 320, abs=0.002)


def test_the_zone_stays_in_view_for_someone_at_its_edge():
    left, top, right, bottom = states_of({0: replace(HAND, x=20)}, Face(30, 215, 25))[-1].zone
    assert 0 < left < right < 0.95 and 0 < top < bottom < 0.95


def test_a_given_zone_wins():
    zone = 0.25, 0.25, 0.75, 0.75
    assert states_of({0: HAND}, ADULT, settings=GestureSettings(zone=zone))[-1].zone == zone
