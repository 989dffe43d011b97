"""Every output of one tracking run."""

import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from handloop.imaging.arrays import Image
from handloop.output.arrays import ArrayCollector
from handloop.output.destinations import STDOUT, open_text, open_video, write_file
from handloop.output.drawing import Annotator
from handloop.output.interrupts import uninterrupted
from handloop.output.ledger import Ledger
from handloop.output.mp4 import Mp4Writer
from handloop.output.panels import with_panels
from handloop.output.tables import CsvWriter, JsonlWriter, MotWriter
from handloop_types import FrameResult
lazy from handloop.tracking.cues.maps import CueMaps

_Table = JsonlWriter | MotWriter | CsvWriter


@dataclass(frozen=True)
class TrackOutputs:
    jsonl: Path | None = None
    mot: Path | None = None
    csv: Path | None = None
    render: Path | None = None
    npz: Path | None = None

    @property
    def tables(self) -> list[tuple[Path, type[_Table]]]:
        every: list[tuple[Path | None, type[_Table]]]
        every = [(self.jsonl, JsonlWriter), (self.mot, MotWriter), (self.csv, CsvWriter)]
        return [(path, writer) for path, writer in every if path]

    @property
    def texts(self) -> list[Path]:
        """Every output but the video."""
        return [path for path in (self.jsonl, self.mot, self.csv, self.npz) if path]

    @property
    def paths(self) -> list[Path]:
        return [*self.texts, self.render] if self.render else self.texts


class Recorder:
    """Opens its files at the first result, so a run that fails sooner leaves older files alone.

    Args:
        ledger: Where the files are noted, if not each beside itself.
        force: Replace any file that has the video's name, and keep no copy.

    Attributes:
        frames: How many have been written.
        degraded: How many of those went without one of a server's services.
        hand_ids: Every hand seen in them.
    """

    def __init__(
        self, outputs: TrackOutputs, ledger: Ledger | None = None, force: bool = False
    ) -> None:
        self.frames = self.degraded = 0
        self.hand_ids: set[int] = set()
        self._outputs, self._ledger, self._force = outputs, ledger, force
        self._files = ExitStack()
        self._tables: list[_Table | ArrayCollector] = []
        self._video: Mp4Writer | None = None
        self._annotator = Annotator()

    @uninterrupted()
    def write(self, image: Image, result: FrameResult, cues: CueMaps | None = None) -> None:
        if self.frames == 0:
            self._open()
        for table in self._tables:
            table.write(result)
        if STDOUT in self._outputs.texts:
            sys.stdout.flush()
        if self._video:
            picture = self._annotator.draw(image, result)
            if cues is not None:
                picture = with_panels(picture, image, result, cues)
            self._video.write(picture, result.time_s)
        self.frames += 1
        self.degraded += bool(result.degraded)
        self.hand_ids.update(hand.id for hand in result.hands)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with uninterrupted():
            self._files.close()

    def _open(self) -> None:
        for path, writer in self._outputs.tables:
            self._tables.append(writer(self._files.enter_context(open_text(path, self._ledger))))
        if npz := self._outputs.npz:
            self._tables.append(arrays := ArrayCollector())
            self._files.callback(lambda: write_file(npz, arrays.to_npz(), self._ledger))
        if path_to_video := self._outputs.render:
            video = open_video(path_to_video, self._ledger, self._force)
            self._video = self._files.enter_context(video)
