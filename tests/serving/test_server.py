import subprocess
import sys
from queue import SimpleQueue

import cv2
import grpc
import numpy as np
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from handloop.serving import streams
from handloop.serving.server import Server, service_name
from handloop.serving.settings import ServerSettings
from handloop.tracking.memory import Progress
from handloop.tracking.tracker import Tracker
from handloop_client import BadInputError, Client, ServerError
from handloop_protos.limits import MAX_MESSAGE_BYTES
from handloop_protos.v1.tracking_pb2 import TrackRequest
from handloop_protos.v1.tracking_pb2_grpc import TrackingServiceStub

PICTURE = np.random.default_rng(0).integers(0, 256, (33, 47, 3), np.uint8)
JPEG, PNG = (cv2.imencode(suffix, PICTURE)[1].tobytes() for suffix in (".jpg", ".png"))
TRACKING_SERVICE = service_name("tracking")
OPEN = TrackRequest(open={})


def frame(**image):
    return TrackRequest(frame={"image": image, "time_s": 0.0})


def raw(**changes):
    fields = {"width": 47, "height": 33, "format": "PIXEL_FORMAT_BGR", "pixels": PICTURE.tobytes()}
    return frame(raw=fields | changes)


def track(server, requests):
    with grpc.insecure_channel(str(server.address)) as channel:
        return list(TrackingServiceStub(channel).Track(iter(requests), timeout=60))


def test_raw_jpeg_and_png_frames_are_answered_in_order(server):
    opened, *answers = track(server, [OPEN, raw(), frame(jpeg=JPEG), frame(png=PNG)])
    assert opened.opened.profile == ServerSettings.profile
    seen = [(a.result.frame, a.result.width, a.result.height) for a in answers]
    assert seen == [(0, 47, 33), (1, 47, 33), (2, 47, 33)]


def test_a_bad_frame_gets_an_error_and_the_session_goes_on(server):
    header_of_huge = cv2.imencode(".png", np.zeros((4001, 4000), np.uint8))[1].tobytes()[:100]
    bad = [
        (TrackRequest(), "send a frame"),
        (OPEN, "send a frame"),
        (frame(), "no image"),
        (TrackRequest(frame={"image": {"png": PNG}}), "no time_s"),
        (frame(jpeg=b""), "not a readable image"),
        (frame(jpeg=PNG), "not a readable image"),
        (frame(jpeg=JPEG[:-300]), "truncated"),
        (frame(png=header_of_huge), "limit is 16,000,000"),
        (raw(width=48), "needs 4,752 bytes"),
        (raw(width=0, pixels=b""), "empty"),
        (raw(width=2**31, height=2**31), "limit"),
        (raw(format=0), "format"),
    ]
    _, *refusals, last = track(server, [OPEN, *(request for request, _ in bad), raw()])
    for response, (_, cause) in zip(refusals, bad, strict=True):
        assert cause in response.error.message
    assert (last.result.frame, last.result.width) == (0, 47)


@pytest.mark.parametrize("first", [raw(), TrackRequest(open={"session_id": "two words"})])
def test_a_stream_must_start_by_opening_a_well_named_session(server, first):
    with pytest.raises(grpc.RpcError) as refusal:
        track(server, [first])
    assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_a_message_over_the_limit_ends_the_stream(server):
    with pytest.raises(grpc.RpcError) as refusal:
        track(server, [OPEN, frame(jpeg=bytes(MAX_MESSAGE_BYTES))])
    assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED


def test_a_stream_that_never_opens_is_ended(server, monkeypatch):
    monkeypatch.setattr(streams, "OPEN_WITHIN_S", 0.05)
    silence = SimpleQueue()
    with pytest.raises(grpc.RpcError) as refusal:
        track(server, iter(silence.get, None))
    silence.put(None)
    assert refusal.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED


def test_a_session_whose_tracker_fails_is_dropped(server, monkeypatch):
    with Client(str(server.address)) as client:
        session = client.session("faulty")
        with monkeypatch.context() as patch, pytest.raises(ServerError, match="INTERNAL"):
            patch.setattr(
                Tracker, "update", lambda own, *_: own.advance(Progress(frames=9)) or 1 / 0
            )
            session.update(PICTURE, 0.0)
        assert client.session("faulty").update(PICTURE, 0.0).frame == 0


def test_health_waits_for_the_warm_up():
    with (
        Server(ServerSettings(listen="127.0.0.1:0")) as server,
        grpc.insecure_channel(str(server.address)) as channel,
    ):
        check = health_pb2_grpc.HealthStub(channel).Check
        requests = [health_pb2.HealthCheckRequest(service=name) for name in ("", TRACKING_SERVICE)]
        assert {check(r).status for r in requests} == {health_pb2.HealthCheckResponse.NOT_SERVING}
        server.warm_up()
        assert {check(r).status for r in requests} == {health_pb2.HealthCheckResponse.SERVING}


def test_a_frame_does_not_wait_for_the_warm_up():
    with Server(ServerSettings(listen="127.0.0.1:0")) as server:
        assert server.untouched
        assert track(server, [OPEN, raw()])[1].result.width == 47
        assert not server.untouched


def test_a_server_without_redis_does_not_load_its_client():
    code = (
        "import sys; from handloop.serving.server import Server, ServerSettings\n"
        "with Server(ServerSettings(listen='127.0.0.1:0')): print('redis' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_reflection_describes_the_service(server):
    with grpc.insecure_channel(str(server.address)) as channel:
        database = ProtoReflectionDescriptorDatabase(channel)
        assert TRACKING_SERVICE in database.get_services()
        [service] = database.FindFileContainingSymbol(TRACKING_SERVICE).service
    assert "Track" in [method.name for method in service.method]


def test_a_full_server_refuses_a_session_until_a_place_is_free():
    with (
        Server(ServerSettings(listen="127.0.0.1:0", max_sessions=1)) as server,
        Client(str(server.address)) as client,
    ):
        server.warm_up()
        with client.session(), pytest.raises(ServerError, match="RESOURCE_EXHAUSTED"):
            client.session("late")
        # More takeovers than the server has threads: each must give its thread back.
        sessions = [client.session("late") for _ in range(40)]
        assert sessions[-1].update(PICTURE, 0.0).frame == 0


def test_a_second_server_cannot_share_the_port(server):
    with pytest.raises(BadInputError, match="in use"):
        Server(ServerSettings(listen=str(server.address)))


@pytest.mark.parametrize("host", ["0.0.0.0", "[::]", "192.0.2.1", "localhost.example"])
def test_settings_allow_any_address_but_loopback_only_when_insecure(host):
    with pytest.raises(BadInputError, match="--insecure"):
        ServerSettings(listen=f"{host}:50051")
    assert ServerSettings(listen=f"{host}:50051", insecure=True)


@pytest.mark.parametrize("listen", [ServerSettings.listen, "localhost:1", "[::1]:1"])
def test_settings_allow_loopback(listen):
    assert not ServerSettings(listen=listen).insecure
