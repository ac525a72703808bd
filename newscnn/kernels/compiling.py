"""The decorators that compile a function with Numba."""

from collections.abc import Callable
from typing import Any

import numba

# Sums may be reordered and fused, but NaN keeps its meaning, so that divergence can be seen.
OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
}


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function that releases the GIL, and keep the machine code for the next run."""
    try:
        return numba.njit(function, cache=True, **OPTIONS, **options)
    except RuntimeError:  # a read-only install and home: nowhere to keep it
        return numba.njit(function, **OPTIONS, **options)


def hot_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that creates no arrays, and so skips the reference counts threads fight over."""
    return kernel(function, _nrt=False)


def inline(function: Callable[..., Any]) -> Any:
    """A helper that is compiled into the kernels that call it, so the call costs nothing."""
    options: Any = OPTIONS | {"forceinline": True, "_nrt": False, "no_cpython_wrapper": True}
    return numba.njit(function, **options)
