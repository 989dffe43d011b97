"""OpenVINO, set to use one thread a call and to send nothing anywhere."""

import importlib
import sys
from functools import cache
from typing import Any

_CONVERTER = "openvino.tools.ovc"


@cache
def openvino() -> Any:
    """The module, with its operations."""
    # Importing OpenVINO loads its model converter, which reports to its makers. It does without
    # the converter if that import fails, and a None in `sys.modules` makes it fail.
    blocked = _CONVERTER not in sys.modules
    if blocked:
        sys.modules[_CONVERTER] = None  # type: ignore[assignment]
    try:
        for part in ("opset13", "preprocess"):
            importlib.import_module(f"openvino.{part}")
        return sys.modules["openvino"]
    finally:
        if blocked:
            del sys.modules[_CONVERTER]


@cache
def core() -> Any:
    return openvino().Core()


def compile_model(model: Any, exact: bool) -> Any:
    """Unless `exact`, floats are bfloat16 on a CPU that has it."""
    return core().compile_model(model, "CPU", _settings(exact))


def import_model(blob: bytes, exact: bool) -> Any:
    """From what a compiled model has exported."""
    return core().import_model(blob, "CPU", _settings(exact))


def _settings(exact: bool) -> dict[str, Any]:
    settings: dict[str, Any] = {
        "INFERENCE_NUM_THREADS": 1,
        "NUM_STREAMS": 1,
        "ENABLE_CPU_PINNING": False,  # pinned, every process on a host would take the same core
    }
    if exact:
        settings["INFERENCE_PRECISION_HINT"] = "f32"
    return settings
