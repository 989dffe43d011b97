"""The first check on every input file."""

from pathlib import Path

from handloop_types import BadInputError


def check_file(path: Path) -> None:
    if not path.exists():
        raise BadInputError(f"{path} does not exist")
    if path.is_dir():
        raise BadInputError(f"{path} is a folder, not a file")
    if path.is_file() and path.stat().st_size == 0:
        raise BadInputError(f"{path} is empty")
