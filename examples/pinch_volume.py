"""Sets a level by the gap between thumb and index finger: python pinch_volume.py [SOURCE]"""

import sys

import handloop

with handloop.Tracker(max_hands=1) as tracker, handloop.Preview() as preview:
    for frame in handloop.Video(sys.argv[1] if sys.argv[1:] else 0):
        result = tracker.update(frame.image, frame.time_s)
        preview.show(frame.image, result)
        for hand in result.hands:
            print(f"volume {1 - hand.pinch:.0%}", flush=True)
