"""Runs a neural network: in 8 bits if its ranges are known, and shared by a process's threads."""

import json
import os
import platform
import threading
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from handloop.detection.neural.compiled import compiled_once
from handloop.detection.neural.copies import Copies
from handloop.detection.neural.engine import compile_model, core, import_model, openvino
from handloop.detection.neural.quantise import quantise
from handloop.imaging.arrays import Floats
from handloop_types import BadInputError, ModelError

PRECISION_VARIABLE = "HANDLOOP_PRECISION"
RANGES_KEY = "ranges"
"""Under which an ONNX file's metadata may hold its `Ranges`, as JSON."""
COMPILED_MODELS_KEPT = 24
_QUICK_IN_8_BITS = platform.machine().lower() in ("x86_64", "amd64")
_compiling = threading.Lock()


class Runner:
    """A handle on a model, which any thread may run.

    Args:
        shape: fixes the input's shape, which makes a model of free size quicker.
        ranges: a JSON file of `Ranges`, for a model that does not hold its own.
        from_bytes: give the model bytes from 0 to 255 where it takes floats from 0 to 1.
    """

    def __init__(
        self,
        path: Path,
        shape: tuple[int, ...] | None = None,
        ranges: Path | None = None,
        from_bytes: bool = False,
    ) -> None:
        try:
            status = path.stat()
        except OSError as error:
            raise ModelError(f"cannot read the model {path}: {error.strerror}") from error
        version = (status.st_ino, status.st_mtime_ns, status.st_size)
        with _compiling:
            self._copies = _compiled(
                path.resolve(), version, shape, ranges, from_bytes, _precision()
            )
        self.output_names = self._copies.output_names
        """The names that each output goes by, in the order in which `run` returns them."""

    def run(self, batch: NDArray[Any]) -> list[Floats]:
        """The model's outputs for its one input. They are the caller's to keep."""
        return self._copies.run(batch)


def _precision() -> str:
    precision = os.environ.get(PRECISION_VARIABLE) or "auto"
    if precision not in ("auto", "f32"):
        raise BadInputError(f"{PRECISION_VARIABLE} must be auto or f32, not {precision!r}")
    return precision


@lru_cache(COMPILED_MODELS_KEPT)
def _compiled(
    path: Path,
    version: tuple[int, ...],
    shape: tuple[int, ...] | None,
    ranges: Path | None,
    from_bytes: bool,
    precision: str,
) -> Copies:
    """`version` is only part of the cache's key, so that a replaced file is read again."""

    def compile_it() -> bytes:
        """The first byte says whether its floats are exact."""
        model = core().read_model(path)
        known = ranges.read_text() if ranges else _own_ranges(model)
        quantised = bool(known) and precision == "auto" and _QUICK_IN_8_BITS
        if quantised:
            quantise(model, json.loads(known))
        if shape is not None:
            model.reshape(list(shape))
        if from_bytes:
            model = _taking_bytes(model)
        exact = quantised or precision == "f32"
        return bytes([exact]) + compile_model(model, exact).export_model().getvalue()

    try:
        files = [file.read_bytes() for file in (path, ranges) if file]
        blob = compiled_once([*files, repr((shape, from_bytes, precision)).encode()], compile_it)
        return Copies(partial(import_model, blob[1:], exact=bool(blob[0])))
    except (OSError, RuntimeError, ValueError) as error:
        raise ModelError(f"{path} is not a model that can be run, or is damaged") from error


def _own_ranges(model: Any) -> str:
    key = ["framework", RANGES_KEY]
    return model.get_rt_info(key).astype(str) if model.has_rt_info(key) else ""


def _taking_bytes(model: Any) -> Any:
    steps, types = openvino().preprocess.PrePostProcessor(model), openvino().Type
    steps.input().tensor().set_element_type(types.u8)
    steps.input().preprocess().convert_element_type(types.f32).scale(255.0)
    return steps.build()
