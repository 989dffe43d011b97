"""A file that a full disk cannot leave with half a line or half a frame."""

import io
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class WholeFile(io.FileIO):
    """Each write is made whole or undone, and none follows one that failed.

    Attributes:
        failure: Why it takes no more, with the file's name.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path, "w")
        self.failure: OSError | None = None
        self._path, self._size = path, 0

    def write(self, data: ReadableBuffer, /) -> int:
        if self.failure:
            raise self.failure
        view, done = memoryview(data).cast("B"), 0
        try:
            while done < len(view):
                done += super().write(view[done:])
        except OSError as error:
            error.filename, self.failure = str(self._path), error
            self._undo()
            raise
        self._size += done
        return done

    def _undo(self) -> None:
        with suppress(OSError):  # a pipe or a device cannot be cut
            os.ftruncate(self.fileno(), self._size)
            if self._size == 0 and self._path.is_file() and not self._path.is_symlink():
                self._path.unlink()  # an empty file would pass for a result
