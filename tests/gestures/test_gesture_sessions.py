import math
from functools import cache

import pytest
from acting import is_right, names, track
from photos import pinch_readings

import handloop
from handloop.evaluation.synthetic.acts import make_act
from handloop.tracking.memory import Progress
from handloop_client import Client
from handloop_protos.gestures import gesture_settings_from_message
from handloop_protos.v1 import tracking_pb2
from handloop_types import BadInputError, GestureSettings


@cache
def shots_of(act):
    return list(make_act(act, 0).shots(15))


@pytest.mark.parametrize(
    ("profile", "act"),
    [("hybrid", act) for act in ("pinch", "lost_pinch", "zoom", "dwell", "swipe_up", "leave")]
    + [("classic", act) for act in ("swipe_left", "swipe_up", "swipe_down", "leave")],
)
def test_rendered_acts_fire_through_the_tracker(profile, act):
    events = [event for result in track(shots_of(act), profile) for event in result.events]
    assert is_right(act, events), names(events)


@pytest.mark.parametrize(("act", "ending"), [("pinch", "pinch_cancel"), ("zoom", "zoom_end")])
@pytest.mark.parametrize("cause", ["forget", "gap"])
def test_an_interruption_ends_the_gesture_and_the_numbers_go_on(act, ending, cause):
    tracker = handloop.Tracker()
    tracker.advance(Progress(0, 40, 0))
    for shot in shots_of(act):
        before = tracker.update(shot.image, shot.time_s)
        if any(event.kind == f"{act}_move" for event in before.events):
            break
    if cause == "forget":
        tracker.forget()
    after = tracker.update(shot.image, shot.time_s + (0.6 if cause == "gap" else 0.06))
    assert names(after.events) == (ending,)
    assert after.events[0].number == before.gestures.last_event + 1 > 42
    assert after.gestures.last_event == tracker.memory().progress.event == after.events[-1].number
    assert not after.gestures.zooming and not any(c.pinching for c in after.gestures.cursors)
    assert "gestures" in tracker.stopwatch.seconds


def test_a_server_follows_the_sessions_settings(server):
    settings = GestureSettings(zone=(0.1, 0.1, 0.9, 0.95), dwell_s=0.5)
    tracker, events = handloop.Tracker(gestures=settings), []
    with Client(str(server.address)) as client, client.session(gestures=settings) as session:
        for shot in shots_of("dwell")[:38]:
            remote, local = (one.update(shot.image, shot.time_s) for one in (session, tracker))
            assert (remote.events, remote.gestures) == (local.events, local.gestures)
            events += remote.events
    assert names(events) == ("dwell",)


def test_settings_left_out_of_a_message_take_their_defaults():
    message = tracking_pb2.GestureSettings(dwell_s=0)
    assert gesture_settings_from_message(message) == GestureSettings(dwell_s=0)


@pytest.mark.parametrize(
    "bad",
    [
        {"zone": (0, 0, 1)},
        {"zone": (0, 0, 640, 480)},
        {"zone": (0.8, 0, 0.2, 1)},
        {"zone": 0.5},
        {"dwell_s": math.nan},
        {"dwell_s": 0.1},
        {"dwell_s": "1"},
        {"swipe_length": 0},
    ],
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(BadInputError, match=f"^{next(iter(bad))} must"):
        GestureSettings(**bad)


def test_settings_of_another_type_are_refused():
    with pytest.raises(BadInputError, match="GestureSettings"):
        handloop.Tracker(gestures={"dwell_s": 1})


def test_only_ok_signs_read_as_pinches_in_photos(data):
    readings = pinch_readings(data, "train", most=10)
    assert sum(readings.pop("ok")) >= 8
    assert len(readings) == 3 and sum(map(sum, readings.values())) <= 1
