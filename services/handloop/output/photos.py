"""Annotated copies of photos: their names, and their bytes."""

import io
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

import PIL.Image

from handloop.imaging.arrays import Image
from handloop_client import draw
from handloop_client.stills import FORMATS
from handloop_types import BadInputError, Detection

_LONGEST_STEM = 50  # characters of up to four bytes, in a name of at most 255


def render_paths(target: Path, photos: Sequence[Path]) -> dict[Path, Path]:
    """Where each photo's copy goes. `target` is a picture's name, or else a folder."""
    if _format(target) and not target.is_dir():
        if len(photos) > 1:
            raise BadInputError(f"--render needs a folder for several photos, not {target}")
        return dict.fromkeys(photos, target)
    if not target.is_dir() and (target.suffix or target.exists() or target == Path("-")):
        raise BadInputError(f"--render must be a folder, or a name like OUT.jpg, not {target}")
    paths, taken = {}, set()
    for photo in photos:
        stem = photo.stem[:_LONGEST_STEM]
        stems = chain([stem], (f"{stem}-{number}" for number in count(2)))
        free = next(each for each in stems if each.casefold() not in taken)
        taken.add(free.casefold())
        paths[photo] = target / f"{free}-hands.jpg"
    return paths


def rendered(image: Image, hands: Sequence[Detection], path: Path) -> bytes:
    """In the format that the name of `path` says."""
    file = io.BytesIO()
    PIL.Image.fromarray(draw(image, hands)[..., ::-1]).save(file, _format(path), quality=92)
    return file.getvalue()


def _format(path: Path) -> str | None:
    name = PIL.Image.registered_extensions().get(path.suffix.lower())
    return name if name in FORMATS else None
