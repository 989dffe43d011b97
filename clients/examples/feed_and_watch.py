"""With asyncio, feed a session in one task and watch it in another.

Usage: feed_and_watch.py ADDRESS VIDEO
"""

import asyncio
import sys

from handloop_client import AsyncClient, AsyncWatch, Video


async def report(watch: AsyncWatch) -> None:
    async for result in watch:
        for hand in result.hands:
            print(f"frame {result.frame}: hand {hand.id} is a {hand.side} hand at {hand.box}")


async def main(address: str, source: str) -> None:
    async with AsyncClient(address) as client, client.watch("example") as watch:
        reporting = asyncio.create_task(report(watch))
        async with client.session("example") as session:
            with Video(source) as video:
                for frame in video:
                    await session.update(frame.image, frame.time_s)
        await client.delete_session("example")
    await reporting


asyncio.run(main(*sys.argv[1:]))
