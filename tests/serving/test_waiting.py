"""A session that waits for detection and flow, as a recording's does."""

import time
from contextlib import ExitStack

import pytest
from processes import free_port

from handloop.serving.server import Server
from handloop.serving.settings import ServerSettings
from handloop_client import BadInputError, Client, ServerError


@pytest.fixture
def start():
    with ExitStack() as stack:

        def started(listen="127.0.0.1:0", **settings):
            server = stack.enter_context(Server(ServerSettings(listen=listen, **settings)))
            server.warm_up()
            return server

        yield started


@pytest.mark.parametrize(("profile", "service"), [("hybrid", "detection"), ("classic", "flow")])
def test_a_frame_waits_for_a_service_that_comes_late_and_fails_if_none_does(
    start, wave_shots, profile, service
):
    address = f"127.0.0.1:{free_port()}"
    tracking = start(only="tracking", deadline_ms=1, profile=profile, **{service: address})
    shots = wave_shots[:14:2]
    with Client(str(tracking.address)) as client:
        with pytest.raises(ServerError, match=rf"its {service} service .* 0.3 s"):
            list(client.session(wait_s=0.3).track(shots))
        session = client.session(wait_s=60)
        sent = [session.submit(shot.image, shot.time_s) for shot in shots]
        time.sleep(0.3)
        assert not sent[-1].done()
        start(address, only=service)
        results = [future.result(120) for future in sent]
    assert results[-1].hands and not any(result.degraded for result in results)


@pytest.mark.parametrize(
    "options", [{"wait_s": 61}, {"wait_s": float("nan")}, {"wait_s": 1, "name": "lobby"}]
)
def test_only_a_private_session_may_wait_and_not_for_ever(server, options):
    with Client(str(server.address)) as client, pytest.raises(BadInputError, match="wait_s"):
        client.session(**options)
