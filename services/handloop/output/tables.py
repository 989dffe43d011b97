"""Tracks as text, written a frame at a time."""

import csv
import json
from typing import TextIO

from handloop.output.records import corner_and_size, frame_record
from handloop_types import FrameResult

CSV_COLUMNS = (
    *("frame", "time_s", "width", "height", "id", "x0", "y0", "x1", "y1", "score", "side"),
    *("velocity_x", "velocity_y", "arm", "observed", "contour"),
    *(f"landmark_{index}_{axis}" for index in range(21) for axis in "xy"),
    *("degraded", "side_score", "distance_m", "pose", "pose_score", "fingers", "pinch"),
    *(f"landmark_{index}_z" for index in range(21)),
    *(f"world_{index}_{axis}" for index in range(21) for axis in "xyz"),
)


class JsonlWriter:
    """One line for each frame."""

    def __init__(self, file: TextIO) -> None:
        self._file = file

    def write(self, result: FrameResult) -> None:
        self._file.write(json.dumps(frame_record(result)) + "\n")


class MotWriter:
    """MOTChallenge's 2D format, in which frames and pixels count from 1.

    Its last column, which 2D scoring does not read, is 1 in a degraded frame.
    """

    def __init__(self, file: TextIO) -> None:
        self._file = file

    def write(self, result: FrameResult) -> None:
        degraded = 1 if result.degraded else -1
        for hand in result.hands:
            x, y, width, height = corner_and_size(hand.box)
            box = f"{x + 1:.2f},{y + 1:.2f},{width:.2f},{height:.2f}"
            row = f"{result.frame + 1},{hand.id},{box},{hand.score:.4f},-1,-1,{degraded}"
            self._file.write(row + "\n")


class CsvWriter:
    """A header, then one row for each hand in each frame. What is not known is left empty."""

    def __init__(self, file: TextIO) -> None:
        self._rows = csv.DictWriter(file, CSV_COLUMNS, extrasaction="ignore", lineterminator="\n")
        self._rows.writeheader()

    def write(self, result: FrameResult) -> None:
        frame = frame_record(result)
        for hand in frame["hands"]:
            row = frame | hand
            row["x0"], row["y0"], row["x1"], row["y1"] = hand["box"]
            row["velocity_x"], row["velocity_y"] = hand["velocity"]
            row["observed"] = int(hand["observed"])
            row["degraded"] = " ".join(result.degraded)
            row["contour"] = " ".join(f"{x} {y}" for x, y in hand["contour"] or ())
            for index, point in enumerate(hand["landmarks"] or ()):
                row[f"landmark_{index}_x"], row[f"landmark_{index}_y"] = point
            for index, depth in enumerate(hand["depths"] or ()):
                row[f"landmark_{index}_z"] = depth
            for index, point in enumerate(hand["world_landmarks"] or ()):
                row[f"world_{index}_x"], row[f"world_{index}_y"], row[f"world_{index}_z"] = point
            row["fingers"] = " ".join(str(int(out)) for out in hand["fingers"] or ())
            self._rows.writerow(row)
