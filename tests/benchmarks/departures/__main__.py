"""Undo the tracker's departures from the thesis, one at a time. See docs/benchmarks.md.

Usage: python tests/benchmarks/departures DATA_FOLDER filter | context | flow | loop | tree
"""

import sys
from pathlib import Path

import cv2

sys.path += [str(Path(__file__).parents[1]), str(Path(__file__).parents[2] / "tracking")]
import context_learning
import filtering
import loop
import sparse_flow
from measures import by_folds, from_true_starts, whole_tracker

PARTS = {
    "filter": (from_true_starts, filtering.CHANGES),
    "context": (from_true_starts, context_learning.CHANGES),
    "flow": (from_true_starts, sparse_flow.CHANGES),
    "loop": (whole_tracker, loop.CHANGES),
    "tree": (by_folds, loop.TREE_CHANGES),
}

if len(sys.argv) != 3 or sys.argv[2] not in PARTS:
    sys.exit(__doc__)
cv2.setNumThreads(1)
measure, changes = PARTS[sys.argv[2]]
for name, figures in measure(Path(sys.argv[1]), {"none": {}} | changes):
    print(f"{name}: {figures}", flush=True)
