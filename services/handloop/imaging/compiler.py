"""The one way in which hot loops are compiled."""

import contextlib
import gc
import logging
import os
from collections.abc import Callable
from functools import cache, partial
from typing import Any, cast

from llvmlite import binding as llvm
from numba.core import event, types
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserProvidedCacheLocator
from numba.core.registry import CPUDispatcher
from numba.core.runtime import _nrt_python

_OPTIONS = {
    "nopython": True,
    "nogil": True,
    # Everything in LLVM's `fast` but the promise that no value is NaN or infinite.
    "fastmath": {"nsz", "arcp", "contract", "afn", "reassoc"},
    "error_model": "numpy",
    # Or a first run would call another copy of a callee than later runs do, with other rounding.
    "forceinline": True,
    "no_cfunc_wrapper": True,  # no kernel is passed as a value
}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function on its first call, and keep the result on disk.

    numba's cache does not notice a change to a callee in another file, so a kernel calls only
    kernels of its own file.
    """
    compiled = _Kernel(function, targetoptions=dict(_OPTIONS))
    with contextlib.suppress(RuntimeError):  # no folder is writable, so each start compiles
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def before_compiling(call: Callable[[], None]) -> None:
    """The next kernel that is missing from the cache makes the call."""
    _compiling.waiting.append(call)


def is_missing_from_cache(function: Any) -> bool:
    """For a kernel that takes no argument. False if there is no cache that could take it."""
    if not _can_be_stored(function):
        return False
    key = function._cache._index_key((), function.targetctx.codegen())
    return key not in function._cache._cache_file._load_index()


def _can_be_stored(compiled: Any) -> bool:
    return isinstance(compiled._cache, _Cache) and compiled._cache.writable


class _Kernel(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """numba would compile a callee again for each constant that it is called with."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


class _ReadOnlyLocator(UserProvidedCacheLocator):
    """For a NUMBA_CACHE_DIR that was filled beforehand, as the container image's is."""

    def ensure_cache_path(self) -> None:
        os.stat(self.get_cache_path())


class _Storage(CompileResultCacheImpl):
    _locator_classes = (
        UserProvidedCacheLocator,
        _ReadOnlyLocator,
        *CompileResultCacheImpl._locator_classes,
    )

    def rebuild(self, target_context: Any, payload: Any) -> Any:
        """Load the machine code alone.

        Its bitcode is needed only to compile a new caller. Parsed, that of all kernels takes 15 MB.
        """
        (name, kind, (machine_code, bitcode)), function, *rest = payload
        # numba would learn this name from the bitcode.
        target_context.codegen()._engine._defined_symbols.add(function.llvm_cpython_wrapper_name)
        library = name, kind, (machine_code, llvm.parse_assembly("").as_bitcode())
        loaded = super().rebuild(target_context, (library, function, *rest))
        loaded.library._get_module_for_linking = cache(partial(llvm.parse_bitcode, bitcode))
        return loaded


class _Cache(FunctionCache):
    _impl_class = _Storage

    @property
    def writable(self) -> bool:
        return not isinstance(self._impl.locator, _ReadOnlyLocator)

    def save_overload(self, sig: Any, data: Any) -> None:
        if self.writable:
            super().save_overload(sig, data)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba's own first imports SciPy and starts the whole compiler, for 70 MB and 0.3 s."""
        _name_runtime_functions()
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


@cache
def _name_runtime_functions() -> None:
    """Those in C. Each kernel's machine code holds its own copy of the rest of numba's runtime."""
    for name, address in _nrt_python.c_helpers.items():
        llvm.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)


class _Compiling(event.Listener):
    """Says once why the first frame is slow, and holds the garbage collector off meanwhile."""

    def __init__(self) -> None:
        self._said, self._depth, self._collects = False, 0, False
        self.waiting: list[Callable[[], None]] = []

    def on_start(self, started: event.Event) -> None:
        if not isinstance(compiled := started.data["dispatcher"], _Kernel):
            return
        while self.waiting and _can_be_stored(compiled):
            self.waiting.pop()()
        if not self._depth:
            self._collects = gc.isenabled()
            gc.disable()
        self._depth += 1
        if not self._said:
            self._said = True
            logging.getLogger("handloop").warning(
                "Compiling handloop's kernels for this CPU. It takes under a minute, once."
            )

    def on_end(self, ended: event.Event) -> None:
        if isinstance(ended.data["dispatcher"], _Kernel):
            self._depth -= 1
            if self._collects and not self._depth:
                gc.enable()


_compiling = _Compiling()
event.register("numba:compile", _compiling)
