import asyncio
import time
from pathlib import Path

import grpc
import numpy as np
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from handloop.display.cache import WarpCache
from handloop.display.profile import parse_profile
from handloop.serving.server import Server, service_name
from handloop.serving.settings import ServerSettings
from handloop_client import AsyncClient, Client, ServerError
from handloop_protos.v1.display_pb2 import GetWarpRequest
from handloop_protos.v1.display_pb2_grpc import DisplayServiceStub
from handloop_types import BadInputError

STORED = Path(__file__).with_name("format-1.toml")
TEXT = STORED.read_text()
CONTENT = np.random.default_rng(0).integers(0, 256, (160, 200, 3), np.uint8)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    no_models = tmp_path_factory.mktemp("models")
    with Server(ServerSettings("display", "127.0.0.1:0", models=no_models, idle_s=0.5)) as server:
        server.warm_up()
        yield str(server.address)


@pytest.fixture
def client(address):
    with Client(address) as connected:
        yield connected


def test_a_table_of_several_pages_arrives_exactly(client):
    got, wanted = client.warp(TEXT), WarpCache().table(parse_profile(TEXT))
    assert got.aspect == 1.25
    for name in "places", "gains", "footprints":
        assert np.array_equal(getattr(got, name), getattr(wanted, name))
    assert not got.places[got.footprints == 0].any()


def test_a_plain_channel_gets_health_and_the_pages_of_a_4k_table(address):
    profile = "format = 1\npanel = {width_px = 3840, height_px = 2160}"
    with grpc.insecure_channel(address) as channel:
        health = HealthStub(channel).Check(HealthCheckRequest(service=service_name("display")))
        assert health.status == HealthCheckResponse.SERVING
        ask = DisplayServiceStub(channel).GetWarp
        assert ask(GetWarpRequest(profile=profile)).height == 2160
        assert ask(GetWarpRequest(profile=profile, first_row=2159)).rows == 1
        with pytest.raises(grpc.RpcError, match="first_row"):
            ask(GetWarpRequest(profile=profile, first_row=2160))


@pytest.mark.parametrize("profile", [str(STORED), "", "cone"])
def test_a_path_or_an_unknown_name_is_refused(client, profile):
    for call in client.warp, client.renderer:
        with pytest.raises(BadInputError, match="there is no display profile"):
            call(profile)


def test_a_renderer_outlives_a_bad_frame_and_a_pause(client):
    wanted = WarpCache().render(parse_profile(TEXT), CONTENT)
    with client.renderer(TEXT) as renderer:
        assert np.array_equal(renderer.render(CONTENT), wanted)
        with pytest.raises(BadInputError, match="pixels a side"):
            renderer.render(np.zeros((1, 20_000), np.uint8))
        assert renderer.render(CONTENT[:50, :, 0]).shape == wanted.shape
        time.sleep(0.7)
        assert np.array_equal(renderer.render(CONTENT), wanted)
    with pytest.raises(ServerError, match="closed"):
        renderer.render(CONTENT)


def test_the_async_client_has_the_same_calls(address):
    async def use():
        async with AsyncClient(address) as client, client.renderer(TEXT) as renderer:
            profiles = await client.display_profiles()
            return profiles, await client.warp(TEXT), await renderer.render(CONTENT)

    profiles, table, panel = asyncio.run(use())
    assert set(profiles) == {"monitor", "ghost", "fresnel", "prototype", "tablet-cone"}
    assert np.array_equal(panel.any(-1), table.gains.any(-1))
