"""A folder of results for many sources: which name each has there, and whether it is finished."""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from handloop.models.store import write_atomically
from handloop.output.destinations import with_folder
from handloop.output.recorder import TrackOutputs
from handloop.output.records import Record

ENDINGS = {"jsonl": ".jsonl", "mot": ".txt", "csv": ".csv", "render": "-tracked.mp4"}
_LONGEST_STEM = 50  # characters of up to four bytes, in a name of at most 255


@dataclass(frozen=True)
class Receipt:
    """Says whose a name is and, once its files are whole, what they were made from."""

    folder: Path
    name: str
    source: str

    @property
    def path(self) -> Path:
        return self.folder / ".handloop" / f"{self.name}.json"

    def outputs(self, formats: Collection[str] = ENDINGS) -> TrackOutputs:
        return TrackOutputs(**{f: self.folder / (self.name + ENDINGS[f]) for f in formats})

    def is_own(self) -> bool:
        return self._read().get("source") == self.source

    def is_free(self) -> bool:
        """A file that no receipt explains may be someone's labels, so it is not replaced."""
        return not any(map(os.path.lexists, [self.path, *self.outputs().paths]))

    def begin(self) -> None:
        self._write({})

    def finish(self, recipe: str, outputs: TrackOutputs) -> None:
        self._write({"recipe": recipe, "outputs": _digests(outputs)})

    def is_finished(self, recipe: str, outputs: TrackOutputs) -> bool:
        noted = self._read()
        if noted.get("recipe") != recipe or not all(path.is_file() for path in outputs.paths):
            return False
        return _digests(outputs).items() <= noted.get("outputs", {}).items()

    def _read(self) -> Record:
        try:
            return dict(json.loads(self.path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def _write(self, note: Record) -> None:
        text = json.dumps({"source": self.source} | note)
        write_atomically(with_folder(self.path), text.encode())


def receipts_for(sources: Sequence[Path], folder: Path) -> list[Receipt]:
    """A source is named by its stem or, if that is not its alone, by stem and a hash of its path.

    It keeps that name on later runs, whichever other sources they have.
    """
    stems = [_stem(source) for source in sources]
    uses = Counter(stem.casefold() for stem in stems)  # as some file systems compare names
    receipts = []
    for source, stem in zip(sources, stems, strict=True):
        # Relative, so that videos and results can be moved together.
        place = Path(os.path.relpath(source.resolve(), folder.resolve())).as_posix()
        plain = Receipt(folder, stem, place)
        marked = Receipt(folder, f"{stem}-{_hash(place)[:8]}", place)
        alone = uses[stem.casefold()] == 1 and plain.is_free() and not marked.is_own()
        receipts.append(plain if alone or plain.is_own() else marked)
    return receipts


def recipe_of(files: Iterable[Path], options: Sequence[object]) -> str:
    """Changes with any option, and with the name, size or modification time of any file."""
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return _hash([stamps, options])


def _stem(source: Path) -> str:
    source = Path(os.path.abspath(source))
    if not source.exists():  # a glob
        source = source.parent
    stem = source.stem if source.is_file() else source.name
    return stem[:_LONGEST_STEM].replace("*", "_").replace("?", "_") or "frames"


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _digests(outputs: TrackOutputs) -> dict[str, str]:
    digests = {}
    for path in outputs.paths:
        with path.open("rb") as file:
            digests[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests
