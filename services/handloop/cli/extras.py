"""The parts of the install that only some commands need."""

from importlib.util import find_spec

from handloop_types import HandloopError

_MODULES = {"eval": ("matplotlib", "motmetrics", "pycocotools"), "train-light": ("sklearn",)}


def require_extra(extra: str, command: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        raise HandloopError(
            f"`{command}` needs the {extra} extra: "
            f"run `pip install '.[{extra}]'` in handloop's source folder"
        )
