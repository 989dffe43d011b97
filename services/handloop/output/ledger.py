"""Which files handloop wrote. Only those, unchanged since, are replaced without a copy."""

import hashlib
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from handloop.models.store import write_atomically

FOLDER = ".handloop"

_log = logging.getLogger("handloop")


@dataclass(frozen=True)
class Ledger:
    """A JSON file whose `outputs` has each file's SHA-256, or null while it is being written."""

    path: Path

    @staticmethod
    def beside(file: Path) -> Ledger:
        """For an output that the user named."""
        file = file.resolve()
        return Ledger(file.parent / FOLDER / "written" / file.name)

    def is_intact(self, file: Path) -> bool:
        noted = self._digests().get(file.resolve().name)
        return noted is not None and file.is_file() and noted == _digest(file)

    def owns(self, file: Path) -> bool:
        """Whether it is as it was written, or is what a killed run left."""
        return self._digests().get(file.resolve().name, "") is None or self.is_intact(file)

    @contextmanager
    def writing(self, file: Path, force: bool = False) -> Iterator[None]:
        """Clear the way, and note the file afterwards, even if it was not finished."""
        real = file.resolve()
        if file.exists() and not real.is_file():  # a pipe or a device
            yield
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        if holds_data(real) and not (force or self.is_intact(real)):
            _set_aside(real)
        self._note(real, finished=False)
        try:
            yield
        finally:
            self._note(real, finished=True)

    def read(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.path.read_bytes()))
        except OSError, ValueError, TypeError:
            return {}

    def update(self, **fields: object) -> None:
        write_atomically(self.path, json.dumps(self.read() | fields).encode())

    def _digests(self) -> dict[str, str | None]:
        digests = self.read().get("outputs")
        return digests if isinstance(digests, dict) else {}

    def _note(self, file: Path, finished: bool) -> None:
        with suppress(OSError):  # a file that could not be noted is kept next time, which is safe
            self.update(outputs=self._digests() | {file.name: _digest(file) if finished else None})


def holds_data(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0


def _set_aside(file: Path) -> None:
    names = (file.with_name(f"{file.name}.{number}.bak") for number in count(1))
    kept = file.rename(next(name for name in names if not name.exists()))
    _log.warning("%s was not handloop's own finished output, so it is kept as %s", file, kept.name)


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
