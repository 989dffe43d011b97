"""The one reader of moving pictures, wherever they come from."""

import math
import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from handloop_client.sources.live import Live, is_endless_playlist
from handloop_client.sources.names import kind_of, printable, webcam_of
from handloop_client.sources.photos import Photos, find_photos
from handloop_client.sources.reader import Reader, TimedImage
from handloop_client.sources.recording import Recording, open_file
from handloop_client.sources.trust import load_trust
from handloop_client.sources.urls import open_url
from handloop_client.sources.webcams import open_webcam
from handloop_types import BadInputError

__all__ = ["STREAM_TIMEOUT_S", "TimedImage", "Video"]

STREAM_TIMEOUT_S = 10.0


class Video:
    """The frames of a source, upright, in square pixels and BT.709 colours, to be iterated once.

    Args:
        source: A video file, a folder or a glob of images, a webcam's index or /dev/videoN, or an
            RTSP or HTTP URL. Give a URL as a string, since `Path` drops one of its slashes. A
            webcam may come with a mode, as in "0:1280x720@60".
        timeout_s: How long a stream may take to open, or to send its next frame.
        ca_file: A file or a folder of certificates to trust for HTTPS and RTSPS, in place of the
            system's: an authority's, or the camera's own.

    Attributes:
        name: The source, safe to print: of a URL, only the scheme, host and port.
        files: The local files that it reads.
        live: Whether frames come as they are filmed, with no known end.
        frame_count: What the source promises, if anything. Good enough for a progress bar.

    Raises:
        BadInputError: On opening, if the source is not a video or cannot be reached.
        DamagedVideoError: After the last good frame, if it is cut short, damaged or stalled.
    """

    def __init__(
        self,
        source: str | os.PathLike[str] | int,
        *,
        timeout_s: float = STREAM_TIMEOUT_S,
        ca_file: str | os.PathLike[str] | None = None,
    ) -> None:
        if not 0 < timeout_s < math.inf:
            raise BadInputError(f"timeout_s must be more than 0 seconds, not {timeout_s}")
        text = str(source) if isinstance(source, int) else os.fspath(source)
        self.name = printable(text)
        self.files: tuple[Path, ...] = ()
        with ExitStack() as held:
            reader = self._open(text, timeout_s, None if ca_file is None else Path(ca_file), held)
            held.callback(reader.close)
            self._held = held.pop_all()
        self.live = isinstance(reader, Live)
        self.frame_count = reader.frame_count
        self._frames = _holding(reader.frames(), self._held)

    def __iter__(self) -> Iterator[TimedImage]:
        return self._frames

    def close(self) -> None:
        self._held.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, source: str, timeout_s: float, ca_file: Path | None, held: ExitStack) -> Reader:
        kind = kind_of(source)
        if webcam := webcam_of(source):
            self.name = str(webcam)
            return Live(open_webcam(webcam, timeout_s), self.name, timeout_s)
        if kind == "photos":
            self.files = find_photos(source, self.name)
            return Photos(self.files, self.name)
        if kind == "file":
            self.files = (Path(source),)
            container, has_end = open_file(Path(source), timeout_s), True
        else:
            container = open_url(source, self.name, timeout_s, load_trust(ca_file), held)
            has_end = bool(container.duration or container.size)
        if has_end and not is_endless_playlist(container):
            return Recording(container, self.name)
        return Live(container, self.name, timeout_s)


def _holding(frames: Iterator[TimedImage], held: ExitStack) -> Iterator[TimedImage]:
    """`for frame in Video(url)` keeps only the iterator, which must keep a tunnel alive."""
    with held:
        yield from frames
