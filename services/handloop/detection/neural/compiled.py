"""Keeps compiled nets in the user's cache, which spares each start most of OpenVINO's compiler."""

import hashlib
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from handloop.detection.neural.engine import core, openvino
from handloop.models.landmarks import cache_folder

FILES_KEPT = 32
_DIGEST_BYTES = hashlib.sha256().digest_size
_RECIPES = "engine.py", "quantise.py", "runtime.py"  # a change to one may change what is compiled


def compiled_once(inputs: list[bytes], compile_it: Callable[[], bytes]) -> bytes:
    """What `compile_it` makes of `inputs` for this CPU, from the cache if it is there and whole."""
    path = cache_folder() / "nets" / f"{_name(inputs)}.blob"
    with suppress(OSError), path.open("rb") as file:
        digest, blob = file.read(_DIGEST_BYTES), file.read()
        if hashlib.sha256(blob).digest() == digest:
            return blob
    blob = compile_it()
    with suppress(OSError):  # with no folder to write in, each start compiles
        _store(path, hashlib.sha256(blob).digest() + blob)
    return blob


def _name(inputs: list[bytes]) -> str:
    cpu = [core().get_property("CPU", f) for f in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    recipes = [Path(__file__).with_name(name).read_bytes() for name in _RECIPES]
    parts = [*inputs, *recipes, repr([openvino().get_version(), *cpu]).encode()]
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def _store(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:  # others may be writing it too
        (partial := Path(scratch) / "partial").write_bytes(content)
        partial.replace(path)
    for old in sorted(path.parent.glob("*.blob"), key=lambda f: -f.stat().st_mtime)[FILES_KEPT:]:
        old.unlink()
