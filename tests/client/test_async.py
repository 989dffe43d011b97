import asyncio
import dataclasses

import numpy as np
import pytest

import handloop
from handloop_client import BadInputError, Client, NoSuchSessionError
from handloop_client.aio import AsyncClient

BLANK = np.zeros((48, 64, 3), np.uint8)


@pytest.fixture
def run(server):
    async def connected(test):
        async with AsyncClient(str(server.address)) as client:
            return await test(client)

    return lambda test: asyncio.run(connected(test))


def test_it_has_every_method_of_the_client():
    assert {name for name in vars(Client) if name[0] != "_"} <= set(vars(AsyncClient))


def test_one_at_a_time_and_pipelined_both_give_the_librarys_results(run, wave_shots):
    shots, tracker = wave_shots[:15], handloop.Tracker()
    expected = [dataclasses.asdict(tracker.update(shot.image, shot.time_s)) for shot in shots]

    async def frames():
        for shot in shots:
            yield shot

    async def single(client):
        async with client.session() as session:
            return [await session.update(shot.image, shot.time_s) for shot in shots]

    async def ahead(client):
        async with client.session() as session:
            return [result async for result in session.track(frames())]

    async def both(client):
        return await asyncio.gather(single(client), ahead(client))

    for results in run(both):
        np.testing.assert_equal(list(map(dataclasses.asdict, results)), expected)


def test_giving_up_on_a_watch_or_a_frame_loses_and_confuses_nothing(run):
    async def test(client):
        async with client.watch("patient") as watch, client.session("patient") as session:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(watch), 0.05)
            (await session.submit(BLANK, 1.0)).cancel()
            with pytest.raises(BadInputError):
                await session.update(BLANK[:0], 1.5)
            assert (await session.update(BLANK, 2.0)).time_s == 2.0
            assert [(await anext(watch)).time_s for _ in range(2)] == [1.0, 2.0]
        await client.delete_session("patient")
        with pytest.raises(NoSuchSessionError):
            await client.inspect_session("patient")

    run(test)
