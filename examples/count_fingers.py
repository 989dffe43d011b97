"""Counts the raised fingers: python count_fingers.py [SOURCE]"""

import sys

import handloop

with handloop.Tracker() as tracker:
    for frame in handloop.Video(sys.argv[1] if sys.argv[1:] else 0):
        hands = tracker.update(frame.image, frame.time_s).hands
        print(sum(sum(hand.fingers) for hand in hands), flush=True)
