"""Where results may be written, and opening those places."""

import io
import mimetypes
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TextIO

from handloop.output.interrupts import uninterrupted
from handloop.output.ledger import Ledger, holds_data
from handloop.output.whole_file import WholeFile
from handloop_types import BadInputError
lazy from handloop.output.mp4 import Mp4Writer

STDOUT = Path("-")


def check_destinations(
    inputs: Sequence[Path], texts: Sequence[Path], *videos: Path | None, others: Sequence[Path] = ()
) -> None:
    """Refuse, before any work is done, outputs that would destroy an input or each other."""
    outputs = [*texts, *filter(None, videos), *others]
    sources, taken = set(map(_identity, inputs)), set()
    for output in outputs:
        if (identity := _identity(output)) in sources:
            raise BadInputError(f"{output} is an input; choose another name for the output")
        if identity in taken:
            raise BadInputError(f"two outputs would both be written to {output}")
        taken.add(identity)
        if output != STDOUT and output.is_dir():
            raise BadInputError(f"{output} is a folder; name a file for the output")
    for text in texts:
        # In `detect --jsonl *.jpg`, the shell makes the first photo the output.
        kind = mimetypes.guess_type(text.name)[0] or ""
        if kind.startswith(("image/", "video/")):
            raise BadInputError(f"{text} names a picture or video; text will not be written there")
    for video in filter(None, videos):
        if video.suffix.lower() != ".mp4":
            raise BadInputError(f"the annotated video's name must end in .mp4, not {video}")


def check_replaceable(video: Path | None) -> None:
    """In `track --render *.mp4`, the shell makes the first video the output. So for photos."""
    if video and holds_data(video) and not Ledger.beside(video).owns(video):
        raise BadInputError(
            f"{video} exists, and is not known as handloop's own output; "
            "choose another name, or pass --force to replace it"
        )


@contextmanager
def open_text(path: Path, ledger: Ledger | None = None) -> Iterator[TextIO]:
    """A file is written at once, and holds only whole writes."""
    if path == STDOUT:
        yield sys.stdout
        sys.stdout.flush()
        return
    with (
        (ledger or Ledger.beside(path)).writing(path),
        io.TextIOWrapper(WholeFile(path), "utf-8", newline="", write_through=True) as file,
    ):
        yield file


@contextmanager
def open_video(
    path: Path, ledger: Ledger | None = None, force: bool = False
) -> Iterator[Mp4Writer]:
    with (ledger or Ledger.beside(path)).writing(path, force), closing(Mp4Writer(path)) as writer:
        yield writer


def write_file(path: Path, data: bytes, ledger: Ledger | None = None, force: bool = False) -> None:
    ledger = ledger or Ledger.beside(path)
    with uninterrupted(), ledger.writing(path, force), WholeFile(path) as file:
        file.write(data)


def _identity(path: Path) -> Path | tuple[int, int]:
    """The same for every name of a file, links included."""
    # Resolved first: `new/../input.mp4` does not exist until `new` has been made.
    path = path.resolve()
    if path.exists() and (status := path.stat()).st_ino:
        return status.st_dev, status.st_ino
    return path
