import cmath
import math
from dataclasses import replace

import pytest
from acting import bare, film, is_right, names, noisy_frames, play

from handloop.evaluation.synthetic import POSES, Placement, Pose
from handloop.evaluation.synthetic.acts import ACTS, make_act
from handloop.evaluation.synthetic.exact import as_hand
from handloop_types import GestureSettings

OPEN = Placement(160, 132, 50, pose="unpinch", yaw=0.4)
SHUT = replace(OPEN, pose="pinch")
EDGE = replace(OPEN, pose="flat", yaw=1.2)
PRESS = {0.5: OPEN, 0.7: SHUT}
CLICK = PRESS | {1.5: SHUT, 1.7: OPEN}


def changed(keys, **changes):
    return {time_s: replace(place, **changes) for time_s, place in keys.items()}


@pytest.mark.parametrize("fps", [15, 30])
def test_noisy_paths_fire_what_was_acted(fps):
    wrong = [
        act
        for act in ACTS
        for seed in (100, 101)
        if not is_right(act, play(noisy_frames(make_act(act, seed), fps, seed))[0])
    ]
    assert len(wrong) <= 1 and all(ACTS[act] for act in wrong)


@pytest.mark.parametrize(("roll", "size"), [(0, 20), (1.6, 50), (math.pi, 90), (-2, 35)])
def test_a_pinch_clicks_where_it_pointed_at_any_roll_and_distance(roll, size):
    events, states = play(film(changed(CLICK, roll=roll, size=size)))
    assert names(events) == ("pinch_down", "pinch_up")
    assert [event.number for event in events] == list(range(1, states[-1].last_event + 1))
    assert max(math.dist(e.position, states[0].cursors[0].position) for e in events) < 0.002


def test_a_jolt_as_the_fingers_close_hardly_moves_the_click():
    events, states = play(film({0.5: OPEN, 0.7: replace(SHUT, y=137)}))
    start, end = states[0].cursors[0].position, states[-1].cursors[0].position
    assert math.dist(events[0].position, start) < 0.4 * math.dist(end, start)


@pytest.mark.parametrize("speed", [1, 3])  # hand sizes a second
def test_the_cursor_keeps_up_with_a_moving_hand(speed):
    frames = [
        (step / 30, [as_hand(1, "right", replace(OPEN, x=100 + 50 * speed * step / 30), 0, True)])
        for step in range(16)
    ]
    first, *_, before, last = (state.cursors[0].position[0] for state in play(frames)[1])
    frames_behind = 15 - (last - first) / (last - before)
    assert 0 <= frames_behind < 0.3


def test_fingers_that_hover_at_the_threshold_press_once():
    loose, tight = SHUT.towards(OPEN, 0.68), SHUT
    wavering = {1 + 0.3 * n: (loose, tight)[n % 2] for n in range(6)}
    assert names(play(film({0.5: OPEN, 0.7: loose}))[0]) == ()
    assert names(play(film(PRESS | wavering, until=3))[0]) == ("pinch_down",)


@pytest.mark.parametrize(
    ("after", "ending"),
    [
        (OPEN, "pinch_up"),
        (SHUT.towards(OPEN, 0.8), "pinch_cancel"),
        (replace(OPEN, yaw=1.2), "pinch_cancel"),
    ],
)
def test_a_very_brief_pinch_clicks_only_if_the_fingers_part_clearly(after, ending):
    keys = {0.68: OPEN, 0.69: SHUT, 0.78: SHUT, 0.79: after}
    assert names(play(film(keys))[0]) == ("pinch_down", ending)


def test_a_fist_is_no_pinch():
    assert play(film({0.5: OPEN, 0.7: replace(OPEN, pose="fist")}))[0] == []


def test_a_fist_that_loosens_into_a_pinch_presses_nothing():
    tight = Pose(POSES["pinch"].thumb, (POSES["pinch"].fingers[0], *POSES["fist"].fingers[1:]))
    frames = film({0.5: OPEN, 0.51: replace(OPEN, pose="fist"), 1.0: replace(OPEN, pose="fist")})
    fists = [(t, [replace(hand, pinch=1.0) if t > 0.5 else hand]) for t, (hand,) in frames[:30]]
    assert play(fists + film({0: replace(OPEN, pose=tight)})[30:])[0] == []


@pytest.mark.parametrize(("yaw", "fired"), [(0.4, ("pinch_down",)), (1.4, ())])
def test_a_pinch_whose_finger_seems_straight_counts_only_from_the_front(yaw, fired):
    frames = film(changed(PRESS, yaw=yaw))
    straight = [(t, [replace(hand, fingers=(True,) * 5)]) for t, (hand,) in frames]
    assert names(play(straight)[0]) == fired


def test_the_other_fingers_may_be_curled():
    pose = Pose(POSES["pinch"].thumb, (POSES["pinch"].fingers[0], *POSES["fist"].fingers[1:]))
    assert names(play(film({0.5: OPEN, 0.7: replace(OPEN, pose=pose)}))[0]) == ("pinch_down",)


def test_a_hand_that_arrives_pinching_presses_nothing():
    assert play(film({1.0: SHUT, 1.2: OPEN}))[0] == []


@pytest.mark.parametrize(
    ("hidden", "fired"),
    [
        ((0.4, 1.9), ()),
        ((1.0, 1.2), ("pinch_down", "pinch_up")),
        ((1.3, 1.9), ("pinch_down", "pinch_cancel")),
        ((1.3, 9), ("pinch_down", "pinch_cancel")),
    ],
)
def test_a_predicted_hand_neither_starts_nor_completes_a_pinch(hidden, fired):
    assert names(play(film(CLICK, hidden=hidden))[0]) == fired


@pytest.mark.parametrize(
    "going",
    [
        {1.5: replace(SHUT, x=220), 1.55: replace(OPEN, x=235), 1.8: replace(OPEN, x=280)},
        {1.2: replace(SHUT, y=228), 1.3: replace(OPEN, y=228)},
        {1.1: replace(OPEN, size=25, pose="open")},
    ],
    ids=["behind something", "at the edge", "shrunken"],
)
def test_fingers_that_seem_to_part_as_the_hand_is_lost_do_not_click(going):
    lost_s = max(going) + (0.2 if len(going) < 3 else -0.1)
    frames = film(PRESS | {1.0: SHUT} | going, hidden=(lost_s, 9))
    assert names(play(frames)[0]) == ("pinch_down", "pinch_cancel")


def test_a_swipe_of_bare_boxes_outlives_a_change_of_id():
    frames = [
        (t, [replace(bare(hand), id=1 + (t > 0.65))])
        for t, (hand,) in film({0.5: OPEN, 0.8: replace(OPEN, x=70)})
    ]
    events, _ = play(frames)
    assert names(events) == ("swipe_right",) and events[0].hand_id == 2


@pytest.mark.parametrize(("mirror", "way"), [(False, "right"), (True, "left")])
def test_positions_directions_and_edges_are_the_users(mirror, way):
    keys = {0.5: EDGE, 0.8: replace(EDGE, x=70), 1.2: replace(EDGE, x=70), 2: replace(OPEN, x=25)}
    events, states = play(film(keys), mirror=mirror)
    first, last = states[0].cursors[0], states[-1].cursors[0]
    assert names(events) == (f"swipe_{way}",)
    assert (first.edges, last.edges) == ((), (way,))
    assert last.position[0] == (0 if mirror else 1)


def test_two_swipes_the_same_way_both_count_and_the_returns_do_not():
    end = replace(EDGE, x=240)
    keys = {0.5: EDGE, 0.8: end, 1.1: EDGE, 1.3: EDGE, 1.6: end, 1.9: EDGE}
    assert names(play(film(keys, until=4))[0]) == ("swipe_left", "swipe_left")
    assert play(film(keys), settings=GestureSettings(swipe_length=2))[0] == []


def test_a_hand_that_drops_to_rest_in_view_does_not_swipe():
    assert play(film({0.5: OPEN, 0.85: replace(OPEN, y=215)}))[0] == []


def test_a_small_zone_reaches_the_whole_screen():
    keys = {0.3: replace(OPEN, x=190, y=140), 1.5: replace(OPEN, x=130, y=190)}
    _, states = play(film(keys), settings=GestureSettings(zone=(0.45, 0.65, 0.55, 0.75)))
    assert (states[0].cursors[0].position, states[-1].cursors[0].position) == ((0, 0), (1, 1))


@pytest.mark.parametrize("dwell_s", [0.6, 2.0])
def test_a_dwell_fills_up_and_clicks_once(dwell_s):
    frames = film({0.6: OPEN, 1.2: replace(OPEN, x=200)}, until=6)
    events, states = play(frames, settings=GestureSettings(dwell_s=dwell_s))
    assert names(events) == ("dwell",)
    click = [state.last_event for state in states].index(1)
    progress = [state.cursors[0].dwell for state in states]
    assert click / 30 == pytest.approx(1.1 + dwell_s, abs=0.2)
    assert progress[:click] == sorted(progress[:click]) and progress[click - 1] > 0.9
    assert not any(progress[click:])
    assert play(frames, settings=GestureSettings(dwell_s=0))[0] == []


def two_hands(line):
    """Pinching 80 px apart, and then at the ends of `line`."""
    scripts = []
    for sign, late_s in ((-1, 0), (1, 0.2)):
        end = complex(160, 132) + sign * line / 2
        start = changed({0.5 + late_s: OPEN, 0.7 + late_s: SHUT, 1.1: SHUT}, x=160 + sign * 40)
        scripts.append(start | changed({1.6: SHUT, 2.6: SHUT, 2.8: OPEN}, x=end.real, y=end.imag))
    return scripts


def test_two_hands_zoom_and_turn_without_a_click():
    events, states = play(film(*two_hands(cmath.rect(160, 0.5)), until=3.2))
    assert names(events) == ("pinch_down", "pinch_cancel", "zoom_start", "zoom_end")
    assert events[-1].scale == pytest.approx(2, rel=0.1)
    assert events[-1].rotation == pytest.approx(-0.5, abs=0.05)  # the picture is not mirrored
    assert states[70].zooming and not states[-1].zooming


def test_losing_the_hands_ends_a_zoom():
    events, states = play(film(*two_hands(120), hidden=(1.5, 9)))
    assert names(events)[-2:] == ("zoom_start", "zoom_end") and not states[-1].zooming


def test_a_passer_by_cannot_take_the_pointer():
    larger = changed(CLICK, x=230, size=85)
    frames = [(t, hands[: 1 + (t > 0.1)]) for t, hands in film({0: OPEN}, larger, until=4)]
    events, states = play(frames)
    assert events == []
    assert {tuple(cursor.hand_id for cursor in state.cursors) for state in states} == {(1,)}


def test_a_lowered_hand_gives_way():
    lowered = {0.5: OPEN, 1.5: replace(OPEN, y=225)}
    _, states = play(film(lowered, {0: replace(OPEN, x=230, size=45)}, until=3.5))
    assert [states[n].cursors[0].hand_id for n in (50, -1)] == [1, 2]
