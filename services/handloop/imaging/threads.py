"""For a process that runs many streams side by side."""

import os

import cv2
from threadpoolctl import threadpool_limits


def use_one_thread() -> None:
    """Thread pools under each stream would only contend."""
    cv2.setNumThreads(1)
    threadpool_limits(1)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the copy that SciPy loads later
