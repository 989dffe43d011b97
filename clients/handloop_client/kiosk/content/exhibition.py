"""What `--show` names, as exhibits in order. A file that is left out is named in the log."""

import logging
import mimetypes
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from natsort import natsorted

from handloop_client.config import load_config
from handloop_client.kiosk.content.guide import FORMAT, GUIDE_NAME, Entry, Guide
from handloop_client.kiosk.content.models import MODEL_KINDS, model_parts
from handloop_client.kiosk.content.pictures import picture_bytes
from handloop_client.kiosk.content.references import locate
from handloop_types import BadInputError

_SHAPES = ("trefoil", "gyroscope", "seashell", "crystal")  # the page builds them
_CLUTTER = ("__macosx", "thumbs.db", "desktop.ini", "lost+found", "system volume information")

_log = logging.getLogger("handloop")


@dataclass(frozen=True)
class Exhibit:
    source: str
    """Its file, or a built-in shape's name."""
    kind: str
    """`picture`, `shape`, or one of the values of `MODEL_KINDS`."""
    caption: str
    description: str = ""
    parts: Sequence[bytes] = ()


@dataclass(frozen=True)
class Exhibition:
    guide: Guide
    exhibits: Sequence[Exhibit]


def load_exhibition(paths: Sequence[Path]) -> Exhibition:
    """The built-in shapes stand in if nothing is named.

    Raises:
        BadInputError: The TOML file is wrong, or not one exhibit can be shown.
    """
    guide, entries = _read_guide(paths)
    shown = [path for path in paths if not _is_toml(path)]
    if not shown and not guide.exhibit:
        shapes = [Exhibit(name, "shape", getattr(guide.phrases, name)) for name in _SHAPES]
        return Exhibition(guide, shapes)
    files = {file.resolve(): file for path in shown for file in _files(path)}
    if shown != list(paths):
        files = {file: file for file in entries} | files
    named = {path.resolve() for path in shown} | set(entries)
    ordered = {key: files[key] for key in [*entries, *files] if key in files}
    exhibits, faults = _load_all(ordered, entries, named)
    if not exhibits:
        kinds = ", ".join(MODEL_KINDS)
        empty = f"{' and '.join(map(str, paths))} holds no picture, and no {kinds} file"
        raise BadInputError("; ".join(faults) or empty)
    for fault in faults:
        _log.warning("%s; it is left out", fault)
    return Exhibition(guide, exhibits)


def _read_guide(paths: Sequence[Path]) -> tuple[Guide, dict[Path, Entry]]:
    """The file that is named, or else the first that lies beside the content."""
    given = [path for path in paths if _is_toml(path)]
    if len(given) > 1:
        raise BadInputError(f"--show takes one TOML file, not {len(given)}")
    beside = (locate(path if path.is_dir() else path.parent, GUIDE_NAME) for path in paths)
    if (path := next(filter(None, [*given, *beside]), None)) is None:
        return Guide(), {}
    guide, entries = load_config(path, Guide, FORMAT), {}
    for entry in guide.exhibit:
        if file := locate(path.parent, entry.file):
            entries[file.resolve()] = entry
        else:
            _log.warning("%s names %r, which does not exist; it is left out", path, entry.file)
    return guide, entries


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    seen = set()
    for folder, folders, names in os.walk(path, onerror=_log.warning, followlinks=True):
        seen.add(Path(folder).resolve())
        new = (name for name in _visible(folders) if Path(folder, name).resolve() not in seen)
        folders[:] = new
        yield from (Path(folder, name) for name in _visible(names) if not _is_toml(Path(name)))


def _visible(names: Sequence[str]) -> list[str]:
    return natsorted(name for name in names if name[0] != "." and name.lower() not in _CLUTTER)


def _load_all(
    files: dict[Path, Path], entries: dict[Path, Entry], named: set[Path]
) -> tuple[list[Exhibit], list[str]]:
    """`files` gives each file's path as typed, by its real one. Returns the faults too."""
    loaded, faults, used = {}, [], set[Path]()
    models = [key for key, file in files.items() if _is_model(file)]
    # Models go first, since they tell which of the other files are only their parts.
    for key in dict.fromkeys([*models, *files]):
        file, entry = files[key], entries.get(key, Entry(""))
        if key in used and key not in named:
            continue
        try:
            if key not in named and not _is_model(file):
                _check_is_exhibit(file, key, models)
            loaded[key] = _load(file, entry, used)
        except BadInputError as error:
            faults.append(str(error))
    return [loaded[key] for key in files if key in loaded], faults


def _check_is_exhibit(file: Path, real: Path, models: Sequence[Path]) -> None:
    is_image = (mimetypes.guess_type(file.name)[0] or "").startswith("image/")
    if not is_image and file.suffix.lower() not in (".avif", ".webp"):  # not on every system's list
        raise BadInputError(f"{file} is not a picture, nor a {', '.join(MODEL_KINDS)} file")
    # A download often has such a folder beside a model that holds its own copies.
    if real.parent.name.lower() == "textures" and any(
        model.is_relative_to(real.parent.parent) for model in models
    ):
        raise BadInputError(f"{file} is among a model's textures")


def _load(file: Path, entry: Entry, used: set[Path]) -> Exhibit:
    caption = _readable(file.stem) if entry.caption is None else entry.caption
    parts = model_parts(file, used) if _is_model(file) else [picture_bytes(file)]
    kind = MODEL_KINDS.get(file.suffix.lower(), "picture")
    return Exhibit(_readable(str(file)), kind, caption, entry.description.strip(), parts)


def _readable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _is_model(path: Path) -> bool:
    return path.suffix.lower() in MODEL_KINDS


def _is_toml(path: Path) -> bool:
    return path.suffix.lower() == ".toml"
