"""Where results may be written, and opening those places."""

from __future__ import annotations

import mimetypes
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations, product
from pathlib import Path
from typing import TextIO

from handloop_types import BadInputError

STDOUT = Path("-")


def check_destinations(
    inputs: Sequence[Path], texts: Sequence[Path], video: Path | None = None
) -> None:
    """Refuse, before any work is done, outputs that would destroy an input or each other."""
    outputs = [*texts, video] if video else texts
    for output, source in product(outputs, inputs):
        if _same_file(output, source):
            raise BadInputError(f"{output} is an input; choose another name for the output")
    for first, second in combinations(outputs, 2):
        if _same_file(first, second):
            raise BadInputError(f"two outputs would both be written to {first}")
    for output in outputs:
        if output != STDOUT and output.is_dir():
            raise BadInputError(f"{output} is a folder; name a file for the output")
    for text in texts:
        # In `detect --jsonl *.jpg`, the shell makes the first photo the output.
        kind = mimetypes.guess_type(text.name)[0] or ""
        if kind.startswith(("image/", "video/")):
            raise BadInputError(f"{text} names a picture or video; text will not be written there")
    if video and video.suffix.lower() != ".mp4":
        raise BadInputError(f"the annotated video's name must end in .mp4, not {video}")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    if path == STDOUT:
        yield sys.stdout
        sys.stdout.flush()
    else:
        with with_folder(path).open("w", encoding="utf-8", newline="") as file:
            yield file


def with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _same_file(first: Path, second: Path) -> bool:
    # Resolved first: `new/../input.mp4` does not exist until `new` has been made.
    first, second = first.resolve(), second.resolve()
    return first == second or (first.exists() and second.exists() and first.samefile(second))
