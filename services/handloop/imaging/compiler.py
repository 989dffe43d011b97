"""The one way in which hot loops are compiled."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything in LLVM's `fast` but the promise that no value is NaN or infinite.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the result on disk.

    numba's cache does not notice a change to a callee in another file, so a kernel calls only
    kernels of its own file.
    """
    compiled = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable, so each start compiles
        compiled.enable_caching()
    return cast(Function, compiled)


class _CompileNotice(event.Listener):
    """Says once why the first frame is slow."""

    def __init__(self) -> None:
        self._said = False

    def on_start(self, started: event.Event) -> None:
        if not self._said and started.data["dispatcher"].py_func.__module__.startswith("handloop."):
            self._said = True
            logging.getLogger("handloop").warning(
                "Compiling handloop's kernels for this CPU. It takes under a minute, once."
            )

    def on_end(self, ended: event.Event) -> None:
        """Nothing to say."""


event.register("numba:compile", _CompileNotice())
