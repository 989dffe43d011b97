"""What 3D, poses and fingers add to a frame, and how often a signer's hand has a pose.

python tests/benchmarks/poses.py CLIP...
"""

import sys
import time

import handloop
from handloop.imaging.threads import use_one_thread
from handloop.tracking.life.report import Reporter

spent_s = {True: 0.0, False: 0.0}


class Compared:
    """Reports every frame twice, with the 3D answers and then without, to time the difference."""

    def __init__(self, real):
        self._real, self._bare = real, Reporter(False, 60, None)
        self._first = True

    def restart(self):
        self._real.restart()
        self._bare.restart()

    def hands(self, tracks, *rest):
        self._first = not self._first  # the first finds the caches cold, so each takes its turn
        found = {}
        for detailed in self._first, not self._first:
            solids = [track.solid for track in tracks]
            for track in () if detailed else tracks:
                track.solid = None
            started_s = time.thread_time()
            found[detailed] = (self._real if detailed else self._bare).hands(tracks, *rest)
            spent_s[detailed] += time.thread_time() - started_s
            for track, solid in zip(tracks, solids, strict=True):
                track.solid = solid
        return found[True]


def main(clips):
    use_one_thread()
    handloop.Tracker().warm_up()
    frames = hands = posed = 0
    for clip in clips:
        tracker = handloop.Tracker()
        tracker._reporter = Compared(tracker._reporter)
        for frame in handloop.Video(clip):
            result = tracker.update(frame.image, frame.time_s)
            frames, hands = frames + 1, hands + len(result.hands)
            posed += sum(hand.pose is not None for hand in result.hands)
    added_ms = 1000 * (spent_s[True] - spent_s[False]) / frames
    print(f"{frames} frames, {hands / frames:.2f} hands a frame, {added_ms:.3f} ms added a frame")
    print(f"{1 - posed / hands:.3f} of hands have no pose")


if __name__ == "__main__":
    main(sys.argv[1:])
