"""Where results may be written, and opening those places."""

from __future__ import annotations

import mimetypes
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from handloop_types import BadInputError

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


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    if path == STDOUT:
        yield sys.stdout
        sys.stdout.flush()
    else:
        with with_folder(path).open("w", buffering=1, encoding="utf-8", newline="") as file:
            yield file


def with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _identity(path: Path) -> Path | tuple[int, int]:
    """The same for every name of a file, links included."""
    # Resolved first: `new/../input.mp4` does not exist until `new` has been made.
    path = path.resolve()
    if path.exists() and (status := path.stat()).st_ino:
        return status.st_dev, status.st_ino
    return path
