"""Model files: named arrays in `.npz`, with a format version and no pickle."""

import dataclasses
import functools
import hashlib
import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self, cast

import numpy as np

from handloop_types import ModelError

FORMAT = 1
SHIPPED = Path(__file__).parent


def model_path(name: str, folder: Path | str | None) -> Path:
    """A user's folder need hold only the files that differ from the shipped ones."""
    if folder is None:
        return SHIPPED / name
    if not Path(folder).is_dir():
        raise ModelError(f"the models folder {folder} does not exist")
    if not any(path.suffix in (".npz", ".onnx", ".tflite") for path in Path(folder).iterdir()):
        raise ModelError(f"{folder} holds no model files; `handloop train --out` makes them")
    own = Path(folder) / name
    return own if own.exists() else SHIPPED / name


def models_fingerprint(folder: Path | str | None) -> str:
    """Changes with the content of any trained model in use, wherever the folder lies."""
    names = sorted(path.name for path in SHIPPED.iterdir() if path.suffix in (".npz", ".onnx"))
    paths = [model_path(name, folder) for name in names]
    digests = [_digest(path.resolve(), path.stat().st_mtime_ns) for path in paths]
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


@dataclasses.dataclass(frozen=True, eq=False)
class Model:
    """A frozen dataclass of arrays that is stored as one file."""

    FILE: ClassVar[str]
    FORMAT: ClassVar[int] = FORMAT
    """What is written. Every earlier one is read too."""

    @classmethod
    def load(cls, folder: Path | str | None = None) -> Self:
        """Read the model once per process, and again only if its file changes."""
        path = model_path(cls.FILE, folder)
        try:
            model = _read(cast(Any, cls), path.resolve(), path.stat().st_mtime_ns)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise ModelError(f"{path} is not a usable model file ({error})") from error
        assert isinstance(model, cls)
        return model

    def save(self, folder: Path) -> None:
        file = io.BytesIO()
        np.savez_compressed(file, format=self.FORMAT, **self.arrays())
        write_atomically(folder / self.FILE, file.getvalue())

    def arrays(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @classmethod
    def from_arrays(cls, file: Mapping[str, Any]) -> Self:
        return cls(**{field.name: file[field.name] for field in dataclasses.fields(cls)})


def write_atomically(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    partial.write_bytes(data)
    partial.replace(path)


@functools.lru_cache(maxsize=32)
def _digest(path: Path, _modified_ns: int) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


@functools.lru_cache(maxsize=32)
def _read(kind: type[Model], path: Path, _modified_ns: int) -> Model:
    with path.open("rb") as stream, np.load(stream, allow_pickle=False) as file:
        if file["format"] > kind.FORMAT:
            raise ModelError(f"{path} has format {file['format']}; upgrade handloop to read it")
        return kind.from_arrays(file)
