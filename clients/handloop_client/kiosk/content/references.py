"""Finds a file by the name that another file gives it, which may come from another system."""

import os
import unicodedata
from pathlib import Path


def locate(folder: Path, name: str) -> Path | None:
    """Backslashes, case and the form of accents do not matter."""
    path = Path("/") if name.startswith("/") else folder
    for step in _steps(name):
        path = _child(path, step)
    return path if os.path.isfile(path) else None


def search(folder: Path, name: str) -> Path | None:
    """An exporter may write a path on its author's disk, so ever shorter ends of it are tried."""
    steps = _steps(name)
    ends = ("/".join(steps[start:]) for start in range(len(steps)))
    return next(filter(None, (locate(folder, end) for end in [name, *ends])), None)


def _steps(name: str) -> list[str]:
    return [step for step in name.replace("\\", "/").split("/") if step not in ("", ".")]


def _child(folder: Path, name: str) -> Path:
    if os.path.exists(folder / name) or not (os.path.isdir(folder) and os.access(folder, os.R_OK)):
        return folder / name
    alike = (path for path in sorted(folder.iterdir()) if _plain(path.name) == _plain(name))
    return next(alike, folder / name)


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
