"""A folder or a glob of photos, as the frames of a video."""

import glob
from collections.abc import Iterator
from pathlib import Path

import PIL.Image
from natsort import natsorted, ns

from handloop_client.errors import DamagedVideoError
from handloop_client.sources.reader import USUAL_FPS, TimedImage
from handloop_client.stills import FORMATS, read_image
from handloop_types import BadInputError


def find_photos(source: str, name: str) -> tuple[Path, ...]:
    """In the order in which people number them: 2 before 10."""
    is_folder = Path(source).is_dir()
    try:
        paths = Path(source).iterdir() if is_folder else glob.glob(source, recursive=True)
        found = [Path(path) for path in paths]
    except OSError as error:
        raise BadInputError(f"{name} cannot be read: {error.strerror}") from error
    kinds = PIL.Image.registered_extensions()
    photos = [
        path
        for path in found
        # macOS leaves a hidden ._NAME.jpg, which is no picture, beside each photo that it copies.
        if kinds.get(path.suffix.lower()) in FORMATS and path.name[0] != "." and not path.is_dir()
    ]
    if not photos:
        fault = "is a folder with no" if is_folder else "does not exist, and matches no"
        raise BadInputError(f"{name} {fault} images ({', '.join(FORMATS)})")
    return tuple(natsorted(sorted(photos), alg=ns.PATH | ns.IGNORECASE))


class Photos:
    def __init__(self, paths: tuple[Path, ...], name: str) -> None:
        self._paths, self._name = paths, name
        self.frame_count: int | None = len(paths)

    def frames(self) -> Iterator[TimedImage]:
        faults, last = [], -1
        for index, path in enumerate(self._paths):
            try:
                image = read_image(path)
            except BadInputError as error:
                faults.append(str(error))
            else:
                yield TimedImage(image, index / USUAL_FPS, lost=index - last - 1)
                last = index
        if faults:
            raise DamagedVideoError(
                f"{self._name}: {len(faults)} of {len(self._paths)} images were left out; "
                f"the first: {faults[0]}"
            )

    def close(self) -> None:
        """No file stays open between frames."""
