"""A folder of results for many sources: which name each has there, and whether it is finished."""

import hashlib
import json
import logging
import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path

from handloop.output.ledger import FOLDER, Ledger
from handloop.output.recorder import TrackOutputs

ENDINGS = {"jsonl": ".jsonl", "mot": ".txt", "csv": ".csv", "npz": ".npz", "render": "-tracked.mp4"}
_LONGEST_STEM = 50  # characters of up to four bytes, in a name of at most 255

_log = logging.getLogger("handloop")


@dataclass(frozen=True)
class Receipt:
    """Says whose a name is and, once its files are whole, what they were made from."""

    folder: Path
    name: str
    source: str

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.folder / FOLDER / f"{self.name}.json")

    def outputs(self, formats: Collection[str] = ENDINGS) -> TrackOutputs:
        return TrackOutputs(**{f: self.folder / (self.name + ENDINGS[f]) for f in formats})

    def is_own(self) -> bool:
        return self.ledger.read().get("source") == self.source

    def is_free(self) -> bool:
        """A file that no receipt explains may be someone's labels, so it is not replaced."""
        return not any(map(os.path.lexists, [self.ledger.path, *self.outputs().paths]))

    def in_the_way(self, formats: Collection[str]) -> list[Path]:
        """The files under this name that someone else made or changed."""
        if "outputs" not in self.ledger.read():  # unfinished, and silent on what it had begun
            return []
        paths = self.outputs(formats).paths
        return [path for path in paths if os.path.lexists(path) and not self.ledger.owns(path)]

    def begin(self) -> None:
        self.ledger.update(source=self.source, recipe=None)

    def finish(self, recipe: str, outputs: TrackOutputs) -> None:
        self.ledger.update(recipe=recipe, finished=[path.name for path in outputs.paths])

    def is_finished(self, recipe: str, outputs: TrackOutputs) -> bool:
        noted = self.ledger.read()
        return noted.get("recipe") == recipe and all(
            path.name in noted.get("finished", ()) and self.ledger.is_intact(path)
            for path in outputs.paths
        )


def receipts_for(
    sources: Sequence[Path], folder: Path, formats: Collection[str] = ENDINGS
) -> list[Receipt]:
    """A source is named by its stem or, if that is not its alone, by stem and a hash of its path.

    It keeps that name on later runs, whichever other sources they have, unless that would cost a
    file that someone else made or changed.
    """
    stems = [_stem(source) for source in sources]
    uses = Counter(stem.casefold() for stem in stems)  # as some file systems compare names
    receipts = []
    for source, stem in zip(sources, stems, strict=True):
        # Relative, so that videos and results can be moved together.
        place = Path(os.path.relpath(source.resolve(), folder.resolve())).as_posix()
        plain = Receipt(folder, stem, place)
        receipts.append(_choose(plain, formats, alone=uses[stem.casefold()] == 1))
    return receipts


def _choose(plain: Receipt, formats: Collection[str], alone: bool) -> Receipt:
    """The first of NAME, NAME-HASH, NAME-HASH-2 and so on that is the source's own, or free."""
    marked = replace(plain, name=f"{plain.name}-{_hash(plain.source)[:8]}")
    if alone and plain.is_free() and not marked.is_own():
        return plain
    numbered = (replace(marked, name=f"{marked.name}-{number}") for number in count(2))

    def is_usable(receipt: Receipt) -> bool:
        if not receipt.is_own():
            return receipt is not plain and receipt.is_free()
        for path in (others := receipt.in_the_way(formats)):
            _log.warning("%s is not as handloop wrote it, and is left alone", path)
        return not others

    return next(filter(is_usable, chain([plain, marked], numbered)))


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
