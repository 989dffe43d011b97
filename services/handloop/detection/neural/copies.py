"""Lets several threads run one model at once.

OpenVINO runs the requests of one compiled model in turn, and each further stream would take its
memory whether or not a second thread ever came.
"""

import threading
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np
from numpy.typing import NDArray

from handloop.imaging.arrays import Floats
from handloop.imaging.cores import usable_cores
from handloop_types import BadInputError


class Copies:
    """Starts with one. A thread that has to wait has another compiled, up to one for each core."""

    def __init__(self, compile_copy: Callable[[], Any]) -> None:
        self._compile, self._room = compile_copy, usable_cores() - 1
        self._idle, self._adding = SimpleQueue[_Copy](), threading.Lock()
        self._idle.put(_Copy(first := compile_copy()))
        self.output_names: list[set[str]] = [port.get_names() for port in first.outputs]

    def run(self, batch: NDArray[Any]) -> list[Floats]:
        try:
            copy = self._idle.get_nowait()
        except Empty:
            if self._room > 0 and self._adding.acquire(blocking=False):
                # Compiling takes as long as dozens of runs. A daemon could abort the exit.
                threading.Thread(target=self._add, name="handloop-compile", daemon=False).start()
            copy = self._idle.get()
        try:
            return copy.run(batch)
        finally:
            self._idle.put(copy)

    def _add(self) -> None:
        self._room -= 1
        self._idle.put(_Copy(self._compile()))
        self._adding.release()


class _Copy:
    def __init__(self, compiled: Any) -> None:
        self._request = compiled.create_infer_request()
        self._outputs = range(len(compiled.outputs))
        self._input = self._request.get_input_tensor().data
        self._results: list[Floats] = []
        self._fixed = compiled.input().get_partial_shape().is_static

    def run(self, batch: NDArray[Any]) -> list[Floats]:
        if self._input.shape != batch.shape:
            if self._fixed:
                raise BadInputError(f"the net takes {self._input.shape}, not {batch.shape}")
            tensor = self._request.get_input_tensor()
            tensor.shape = batch.shape
            self._input = tensor.data
        np.copyto(self._input, batch)
        self._request.infer(share_outputs=True)
        if not (self._results and self._fixed):  # a fixed shape's outputs stay in one place
            self._results = [self._request.get_output_tensor(i).data for i in self._outputs]
        return [result.copy() for result in self._results]
