"""The one reader of moving pictures, wherever they come from."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from handloop_client.sources.live import Live, open_url, open_webcam
from handloop_client.sources.names import kind_of, printable
from handloop_client.sources.photos import Photos, find_photos
from handloop_client.sources.reader import Reader, TimedImage
from handloop_client.sources.recording import Recording, open_file
from handloop_types import BadInputError

__all__ = ["STREAM_TIMEOUT_S", "TimedImage", "Video"]

STREAM_TIMEOUT_S = 10.0


class Video:
    """The frames of a source, upright and in square pixels, to be iterated once.

    Args:
        source: A video file, a folder or a glob of images, a webcam's index or /dev/videoN, or an
            RTSP or HTTP URL. Give a URL as a string, since `Path` drops one of its slashes.
        timeout_s: How long a stream may take to open, or to send its next frame.

    Attributes:
        name: The source, safe to print: a URL has no login and no parameters.
        files: The local files that it reads.
        live: Whether frames come as they are filmed, with no known end.
        frame_count: What the source promises, if anything. Good enough for a progress bar.

    Raises:
        BadInputError: On opening, if the source is not a video or cannot be reached.
        DamagedVideoError: After the last good frame, if it is cut short, damaged or stalled.
    """

    def __init__(
        self, source: str | os.PathLike[str] | int, *, timeout_s: float = STREAM_TIMEOUT_S
    ) -> None:
        if not 0 < timeout_s < math.inf:
            raise BadInputError(f"timeout_s must be more than 0 seconds, not {timeout_s}")
        text = str(source) if isinstance(source, int) else os.fspath(source)
        self.name = printable(text)
        self.files: tuple[Path, ...] = ()
        self._reader = self._open(text, timeout_s)
        self.live = isinstance(self._reader, Live)
        self.frame_count = self._reader.frame_count
        self._frames = self._reader.frames()

    def __iter__(self) -> Iterator[TimedImage]:
        return self._frames

    def close(self) -> None:
        self._reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, source: str, timeout_s: float) -> Reader:
        match kind_of(source):
            case "file":
                self.files = (Path(source),)
                return Recording(open_file(Path(source)), self.name)
            case "photos":
                self.files = find_photos(source, self.name)
                return Photos(self.files, self.name)
            case "webcam":
                self.name = f"webcam {source}"
                return Live(open_webcam(source, self.name, timeout_s), self.name, timeout_s)
            case "url":
                container = open_url(source, self.name, timeout_s)
                if container.duration or (container.size or 0) > 0:
                    return Recording(container, self.name)
                return Live(container, self.name, timeout_s)
