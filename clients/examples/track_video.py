"""Print the hands in a video. Usage: track_video.py ADDRESS VIDEO"""

import sys

from handloop_client import Client, Video

address, source = sys.argv[1:]
with Client(address) as client, client.session() as session, Video(source) as video:
    for result in session.track(video):
        for hand in result.hands:
            print(f"frame {result.frame}: hand {hand.id} is a {hand.side} hand at {hand.box}")
