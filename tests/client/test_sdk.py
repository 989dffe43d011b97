import dataclasses
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import handloop
from handloop.serving.server import Server
from handloop.serving.settings import ServerSettings
from handloop_client import BadInputError, Client, ServerError

BLANK = np.zeros((48, 64, 3), np.uint8)


@pytest.fixture
def client(server):
    with Client(str(server.address)) as connected:
        yield connected


def run(tracker, shots):
    return [dataclasses.asdict(tracker.update(shot.image, shot.time_s)) for shot in shots]


@pytest.fixture(scope="module")
def from_library(wave_shots):
    results = run(handloop.Tracker(), wave_shots)
    assert any(result["hands"] for result in results), "comparing empty results proves nothing"
    return results


def test_sessions_side_by_side_each_give_exactly_the_librarys_result(
    client, wave_shots, from_library
):
    with client.session("left") as left, client.session() as right, ThreadPoolExecutor() as pool:
        for results in pool.map(run, [left, right], [wave_shots] * 2):
            np.testing.assert_equal(results, from_library)


def test_seed_and_mirror_reach_the_tracker(client, wave_shots):
    expected = run(handloop.Tracker(seed=5, mirror=True), wave_shots)
    with client.session(seed=5, mirror=True) as session:
        np.testing.assert_equal(run(session, wave_shots), expected)


def test_a_named_session_goes_on_with_its_hands_and_its_count(client, wave_shots, from_library):
    with client.session("lobby") as first:
        run(first, wave_shots[:25])
    with client.session("lobby") as second:
        results = run(second, wave_shots[25:])
    assert (first.resumed, second.resumed) == (False, True)
    for result, expected in zip(results, from_library[25:], strict=True):
        assert result["frame"] == expected["frame"]
        for hand, same in zip(result["hands"], expected["hands"], strict=True):
            assert (hand["id"], hand["box"]) == (same["id"], pytest.approx(same["box"], abs=12))


def test_frames_sent_ahead_give_the_same_results(client, wave_shots, from_library):
    with client.session() as session:
        results = [dataclasses.asdict(result) for result in session.track(wave_shots)]
    np.testing.assert_equal(results, from_library)


def test_outputs_can_be_chosen(client, wave_shots):
    with client.session(outputs=["context"]) as session:
        *_, result = session.track(wave_shots)
    assert {(hand.landmarks, hand.contour) for hand in result.hands} == {(None, None)}
    assert result.hands[0].context.values.shape == (15, 15)


def test_detect_and_flow_equal_the_librarys(client, wave_shots):
    before, after = wave_shots[10].image, wave_shots[12].image
    expected = [dataclasses.asdict(found) for found in handloop.Detector().detect(before)]
    assert expected
    np.testing.assert_equal(list(map(dataclasses.asdict, client.detect(before))), expected)
    for regions in ([], [wave_shots[10].hands[0].box]):
        field = handloop.sparse_flow(before, after, regions or None)
        assert len(field.points)
        np.testing.assert_equal(vars(client.flow(before, after, regions)), vars(field))
    with pytest.raises(BadInputError, match="one size"):
        client.flow(before, BLANK)
    with pytest.raises(BadInputError, match="min_score"):
        client.detect(before, 2)


def test_jpeg_frames_are_tracked_too(client, wave_shots):
    with client.session(jpeg_quality=90) as session:
        assert any(result["hands"] for result in run(session, wave_shots))


def test_bad_frames_are_refused_and_change_nothing(client, wave_shots, from_library):
    bad = [
        (None, 1.0, "NoneType"),
        (BLANK.astype(np.float32), 1.0, "float32"),
        (BLANK[:0], 1.0, "empty"),
        (BLANK[..., :2], 1.0, "48, 64, 2"),
        (np.zeros((4001, 4000), np.uint8), 1.0, "limit"),
        (BLANK, float("nan"), "nan"),
        (BLANK, "noon", "time_s"),
    ]
    with client.session() as session:
        results = run(session, wave_shots[:25])
        for frame, time_s, cause in bad:
            with pytest.raises(BadInputError, match=cause):
                session.update(frame, time_s)
        results += run(session, wave_shots[25:])
    np.testing.assert_equal(results, from_library)


def test_frames_may_change_size_and_kind_up_to_4k(client):
    with client.session() as session:
        for index, shape in enumerate([(1, 1, 3), (33, 47), (2160, 3840, 3), (31, 17, 4)]):
            result = session.update(np.zeros(shape, np.uint8), index / 30)
            assert (result.frame, result.height, result.width) == (index, *shape[:2])


def test_a_newer_stream_takes_a_session_over(client):
    with client.session("gate") as old:
        old.update(BLANK, 0.0)
        with client.session("gate") as new:
            with pytest.raises(ServerError, match="took the session over"):
                old.update(BLANK, 0.1)
            assert new.update(BLANK, 0.1).frame == 1


def test_a_closed_session_says_so(client):
    with client.session() as session:
        pass
    with pytest.raises(ServerError, match="closed"):
        session.update(BLANK, 0.0)


@pytest.mark.parametrize(
    "options",
    [
        {"name": ""},
        {"name": "a b"},
        {"name": "a" * 65},
        {"seed": -1},
        {"jpeg_quality": 0},
        {"outputs": ["arms"]},
    ],
)
def test_bad_session_options_are_refused(client, options):
    with pytest.raises(BadInputError, match=next(iter(options))):
        client.session(**options)


@pytest.mark.parametrize("address", ["", "localhost", "http://localhost:1", "localhost:70000"])
def test_an_address_needs_a_host_and_a_port(address):
    with pytest.raises(BadInputError, match="HOST:PORT"):
        Client(address)


def test_an_absent_server_is_named_in_the_error():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswered.getsockname()[1]}"
        client = Client(address, connect_timeout_s=0.2)
        with client, pytest.raises(ServerError, match=f"no answer from {address}"):
            client.session()


def test_a_server_that_stops_ends_the_session_with_an_error():
    with Server(ServerSettings(listen="127.0.0.1:0")) as server:
        server.warm_up()
        client = Client(str(server.address), connect_timeout_s=0.3)
        session = client.session()
        session.update(BLANK, 0.0)
    with client, pytest.raises(ServerError, match="no answer from"):
        session.update(BLANK, 0.1)


def test_a_late_answer_is_never_taken_for_the_next_frames(server, monkeypatch):
    update, may_answer = handloop.Tracker.update, threading.Event()
    with Client(str(server.address), timeout_s=0.1) as client:
        session = client.session()
        monkeypatch.setattr(
            handloop.Tracker, "update", lambda *a: may_answer.wait(5) and update(*a)
        )
        with pytest.raises(ServerError, match="no answer"):
            session.update(BLANK, 0.0)
        may_answer.set()
        with pytest.raises(ServerError, match="no answer"):
            session.update(BLANK, 0.1)
