"""Runs neural networks with OpenVINO: one thread a call, and nothing sent anywhere."""

from __future__ import annotations

import importlib
import os
import sys
import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from handloop.imaging.arrays import Floats
from handloop_types import BadInputError, ModelError

PRECISION_VARIABLE = "HANDLOOP_PRECISION"
COMPILED_MODELS_KEPT = 24
_CONVERTER = "openvino.tools.ovc"
_compiling = threading.Lock()


class Runner:
    """One user's handle on a model. Make one for each thread: the weights are shared.

    Args:
        shape: fixes the input's shape, which makes a model of free size quicker.
    """

    def __init__(self, path: Path, shape: tuple[int, ...] | None = None) -> None:
        try:
            status = path.stat()
        except OSError as error:
            raise ModelError(f"cannot read the model {path}: {error.strerror}") from error
        version = (status.st_ino, status.st_mtime_ns, status.st_size)
        with _compiling:
            model = _compiled(path.resolve(), version, shape, _precision())
        self._request = model.create_infer_request()
        self._outputs = range(len(model.outputs))
        self.output_names: list[set[str]] = [port.get_names() for port in model.outputs]
        """The names that each output goes by, in the order in which `run` returns them."""

    def run(self, batch: NDArray[Any]) -> list[Floats]:
        """The model's outputs for its one input. They are the caller's to keep."""
        tensor = self._request.get_input_tensor()
        if tuple(tensor.shape) != batch.shape:
            tensor.shape = batch.shape
        np.copyto(tensor.data, batch)
        self._request.infer(share_outputs=True)
        return [self._request.get_output_tensor(index).data.copy() for index in self._outputs]


def _precision() -> str:
    precision = os.environ.get(PRECISION_VARIABLE) or "auto"
    if precision not in ("auto", "f32"):
        raise BadInputError(f"{PRECISION_VARIABLE} must be auto or f32, not {precision!r}")
    return precision


@lru_cache(COMPILED_MODELS_KEPT)
def _compiled(
    path: Path, version: tuple[int, ...], shape: tuple[int, ...] | None, precision: str
) -> Any:
    """`version` is only part of the cache's key, so that a replaced file is read again."""
    settings: dict[str, Any] = {
        "INFERENCE_NUM_THREADS": 1,
        "NUM_STREAMS": 1,
        "ENABLE_CPU_PINNING": False,  # pinned, every process on a host would take the same core
    }
    if precision == "f32":
        settings["INFERENCE_PRECISION_HINT"] = "f32"
    try:
        model = _core().read_model(path)
        if shape is not None:
            model.reshape(list(shape))
        return _core().compile_model(model, "CPU", settings)
    except RuntimeError as error:
        raise ModelError(f"{path} is not a model that can be run, or is damaged") from error


@cache
def _core() -> Any:
    # Importing OpenVINO loads its model converter, which reports to its makers. It does without
    # the converter if that import fails, and a None in `sys.modules` makes it fail.
    blocked = _CONVERTER not in sys.modules
    if blocked:
        sys.modules[_CONVERTER] = None  # type: ignore[assignment]
    try:
        return importlib.import_module("openvino").Core()
    finally:
        if blocked:
            del sys.modules[_CONVERTER]
