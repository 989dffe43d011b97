"""Seeded, generated inputs: whatever comes, the answer is finite or a clear refusal."""

import contextlib
import dataclasses
import json
import os
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import handloop
from handloop.detection.forest.trees import Forest
from handloop.evaluation.synthetic import make_scene
from handloop.profiles import PROFILES
from handloop.serving.server import Server
from handloop.serving.settings import ServerSettings
from handloop.sessions.encoding import CorruptRecordError, decode, encode, open_record
from handloop_client import BadInputError, Client
from handloop_client.connection import Call, Connection
from handloop_protos.v1.detection_pb2 import SurveyRequest
from handloop_protos.v1.detection_pb2_grpc import DetectionServiceStub
from handloop_protos.v1.storage_pb2 import SessionRecord

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)
HANDS = make_scene("wave", 0, size=(320, 240)).render(0).image
NUMBERS = st.one_of(st.floats(-50, 400), st.floats(-1e5, 1e5), st.floats())
BOXES = st.one_of(
    st.tuples(NUMBERS, NUMBERS, NUMBERS, NUMBERS),
    st.builds(
        lambda x, y, w, h: (x, y, x + w, y + h),
        *[st.floats(-400, 700)] * 2,
        *[st.sampled_from([1e-4, 0.5, 3, 40, 900, 9e4])] * 2,
    ),
)


@st.composite
def frames(draw):
    width, height = (draw(st.sampled_from([1, 2, 7, 33, 240, 320, 320, 1301])) for _ in range(2))
    match draw(st.sampled_from(["hands", "hands", "moved", "noise", "flat"])):
        case "hands":
            return draw(st.sampled_from([HANDS, HANDS[::-1], cv2.resize(HANDS, (width, height))]))
        case "moved":
            return np.roll(HANDS, draw(st.integers(-90, 90)), axis=draw(st.integers(0, 1)))
        case "noise":
            channels = draw(st.sampled_from([1, 3, 4]))
            return np.random.default_rng(0).integers(0, 256, (height, width, channels), np.uint8)
    return np.full((height, width), draw(st.sampled_from([0, 128, 255])), np.uint8)


def assert_finite(result):
    json.dumps(dataclasses.asdict(result), default=np.ndarray.tolist, allow_nan=False)
    assert len({hand.id for hand in result.hands}) == len(result.hands)
    for x0, y0, x1, y1 in (hand.box for hand in result.hands):
        assert 0 <= x0 < x1 <= result.width and 0 <= y0 < y1 <= result.height


@pytest.mark.parametrize("profile", PROFILES)
@seeded
@given(st.lists(st.tuples(frames(), st.floats(-0.1, 0.9) | st.floats()), max_size=10))
def test_any_frames_at_any_times(profile, steps):
    tracker = handloop.Tracker(profile, context_masks=True)
    for index in range(3):
        tracker.update(HANDS, time_s := index / 10)
    for frame, step_s in steps:
        if np.isfinite(time_s + step_s):
            assert_finite(tracker.update(frame, time_s := time_s + step_s))
        else:
            with pytest.raises(BadInputError):
                tracker.update(frame, time_s + step_s)


@pytest.mark.parametrize("profile", PROFILES)
@settings(seeded, max_examples=15)
@given(frames())
def test_any_photo(profile, photo):
    for found in handloop.Detector(profile).detect(photo, 0.01):
        assert np.isfinite(found.box).all() and 0 <= found.score <= 1


@pytest.mark.filterwarnings("ignore:overflow")
@seeded
@given(frames(), st.lists(BOXES, max_size=3))
def test_flow_in_any_boxes(frame, boxes):
    with contextlib.suppress(BadInputError):
        field = handloop.sparse_flow(frame, np.roll(frame, 2, axis=1), boxes)
        assert np.isfinite([field.points, field.vectors]).all()


def as_message(box):
    return dict(zip(("x0", "y0", "x1", "y1"), box, strict=True))


@pytest.fixture(scope="module")
def classic_server():
    settings = ServerSettings(listen="127.0.0.1:0", profile="classic")
    with Server(settings) as running:
        running.warm_up()
        yield running


@settings(seeded, max_examples=120)
@given(BOXES, st.sampled_from([(320, 240), (240, 320), (7, 9)]), st.booleans(), st.data())
def test_detection_answers_or_refuses_any_question(server, classic_server, box, size, search, data):
    image = {"png": cv2.imencode(".png", cv2.resize(HANDS, size))[1].tobytes()}
    for_forest = {"image": image, "expected": [{"box": as_message(box)}], "search": search}
    request = data.draw(st.sampled_from([for_forest, for_forest, {"view": image}]))
    server = data.draw(st.sampled_from([server, classic_server]))
    with contextlib.closing(Connection(str(server.address))) as connection:
        call = Call(connection, DetectionServiceStub(connection.channel).Survey)
        call.send(SurveyRequest(**request, use_priors=True))
        if (response := call.receive(60)) is None:
            assert isinstance(call.error(), BadInputError)
        else:
            assert all(0 <= found.score <= 1 for found in response.sightings)
    with Client(str(server.address)) as client:
        client.list_sessions()


@pytest.fixture(scope="module")
def state():
    tracker = handloop.Tracker()
    for index in range(5):
        tracker.update(HANDS, index / 10)
    return open_record(encode(tracker.memory(), Forest.load()))


@settings(seeded, max_examples=80)
@given(st.data())
def test_any_stored_state_with_a_good_checksum(state, data):
    changed = type(state)()
    changed.CopyFrom(state)
    changed.saved_s = 1e18
    changes = {
        "colour_trust": (changed, NUMBERS),
        "width": (changed, st.integers(0, 2**32 - 1)),
        "fast_colours": (changed, st.binary(max_size=16)),
        "seconds": (changed.priors[0], st.binary(max_size=16)),
        "x1": (changed.hands[0].box, NUMBERS),
        "rightness": (changed.hands[0], NUMBERS),
    }
    owner, values = changes[name := data.draw(st.sampled_from(sorted(changes)))]
    setattr(owner, name, data.draw(values))
    inner = changed.SerializeToString()
    record = SessionRecord(format=1, state=inner, checksum=zlib.crc32(inner)).SerializeToString()
    with contextlib.suppress(CorruptRecordError):
        tracker = handloop.Tracker()
        tracker.recall(decode(record, Forest.load())[0])
        for index in range(2):
            assert_finite(result := tracker.update(HANDS, index / 10))
        assert len(result.hands) == 2


def test_kernels_run_where_no_cache_can_be_written():
    """numba is left one place to look for a cache folder, and that is not given."""
    variables = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    variables.pop("NUMBA_CACHE_DIR", None)
    code = "from handloop.imaging.boxes import ious; print(ious([0, 0, 2, 2], [0, 0, 2, 1]))"
    run = subprocess.run(
        [sys.executable, "-c", code], env=variables, capture_output=True, text=True
    )
    assert run.stdout.strip() == "[[0.5]]", run.stderr
