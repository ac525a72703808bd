"""A speed trick for glibc: let each training step reuse the memory that the last one freed.

A step on long documents needs over 100 MB of scratch space. glibc hands blocks that large back to
the kernel, and faulting them in again takes a third of the step. Other systems are left alone.
"""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

TRIM_THRESHOLD, MMAP_THRESHOLD, MMAP_MAX, ARENA_MAX = -1, -3, -4, -8  # see `man mallopt`


def _set(options: dict[int, int]) -> None:
    if platform.system() == "Linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        for option, value in options.items():
            libc.mallopt(option, value)


def use_one_heap() -> None:
    """Only the main heap can hold large blocks. This cannot be undone, so only the CLI does it."""
    _set({ARENA_MAX: 1})


@contextmanager
def reusing_memory() -> Iterator[None]:
    _set({MMAP_MAX: 0, TRIM_THRESHOLD: 2**30})
    try:
        yield
    finally:  # the values that glibc itself drifts to
        _set({MMAP_MAX: 2**16, MMAP_THRESHOLD: 2**25, TRIM_THRESHOLD: 2**26})
