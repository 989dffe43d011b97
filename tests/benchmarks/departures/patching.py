"""A change maps each module or class to the attributes that it is to have instead."""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numba


@contextmanager
def applied(change):
    with ExitStack() as stack:
        for target, values in change.items():
            stack.enter_context(patch.multiple(target, **values))
        yield


def afresh(module, name):
    """A kernel that will be compiled with the constants as they then are."""
    return {name: numba.njit(getattr(module, name).py_func, error_model="numpy")}
