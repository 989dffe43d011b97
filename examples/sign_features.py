"""Saves 126 features for each frame of a video: python sign_features.py VIDEO OUT.npy"""

import sys

import numpy as np

import handloop

ABSENT = np.zeros((21, 3), np.float32)

with handloop.Tracker() as tracker:
    results = [tracker.update(frame.image, frame.time_s) for frame in handloop.Video(sys.argv[1])]
rows = [[hand.world_landmarks if hand else ABSENT for hand in (r.left, r.right)] for r in results]
with open(sys.argv[2], "xb") as file:
    np.save(file, np.reshape(rows, (-1, 126)))
