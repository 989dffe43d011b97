"""What a serving process does with its memory once it has warmed up."""

import ctypes
import gc
import platform


def settle_memory() -> None:
    gc.collect()
    gc.freeze()  # or each full collection would stop every frame to walk the compiler's objects
    # glibc keeps what loading has freed for the thread that freed it, where no frame can use it.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
