"""The decorators that compile a function with Numba, and keep its machine code for the next run.

Numba's own cache looks only at the kernel's file, so it would run old code after a helper had
changed. Ours is keyed on every file that holds kernel code, and on the helpers and constants that
the kernel finds in memory, where a notebook may have replaced them.
"""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.extending import is_jitted

# Sums may be reordered and fused, but NaN keeps its meaning, so that divergence can be seen.
OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
}


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function that releases the GIL."""
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return _plain(function)
    compiled: Any = numba.njit(function, **OPTIONS, **options)
    with suppress(RuntimeError):  # a read-only install and home: nowhere to keep it
        compiled._cache = _Cache(function)
    return compiled


def hot_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that creates no arrays, and so skips the reference counts threads fight over."""
    return kernel(function, _nrt=False)


def inline(function: Callable[..., Any]) -> Any:
    """A helper that is compiled into the kernels that call it, so the call costs nothing."""
    options: Any = OPTIONS | {"forceinline": True, "_nrt": False, "no_cpython_wrapper": True}
    return numba.njit(function, **options)


@contextmanager
def uncompiled() -> Iterator[None]:
    """Within this, every kernel imported so far runs as Python: open to `print` and debuggers."""
    names = [
        vars(module) for name, module in list(sys.modules.items()) if name.startswith("newscnn.")
    ]
    kernels = [(own, key, value) for own in names for key, value in own.items() if is_jitted(value)]
    try:
        for own, key, value in kernels:
            own[key] = _plain(value.py_func)
        yield
    finally:
        for own, key, value in kernels:
            own[key] = value


def _plain(function: Callable[..., Any]) -> Any:
    return np.errstate(over="ignore")(function)  # hashes and random numbers are meant to wrap round


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self.function = function
        stamp = self._impl.locator.get_source_stamp(), _sources()
        self._cache_file = IndexDataCacheFile(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler, which takes longer than all the rest.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        contents = hashlib.sha256(b"".join(_contents(self.function))).hexdigest()
        return super()._index_key(signature, codegen), contents


@cache
def _sources() -> str:
    package = Path(__file__).parent.parent
    texts = (path.read_bytes() for path in sorted(package.rglob("*.py")))
    compiled = (text for text in texts if b"numba" in text or b"kernels.compiling" in text)
    return hashlib.sha256(b"".join(compiled)).hexdigest()


def _contents(function: Any) -> Iterator[bytes]:
    """A function's code, and that of the helpers and constants that it names."""
    code = function.__code__
    yield from _bytecode(code)
    for value in map(function.__globals__.get, code.co_names):
        if hasattr(value, "py_func") and value.py_func is not function:
            yield from _contents(value.py_func)
        elif isinstance(value, int | float | tuple | np.generic | np.ndarray):
            yield np.asarray(value).tobytes()


def _bytecode(code: CodeType) -> Iterator[bytes]:
    yield code.co_code + repr(code.co_names).encode()
    for constant in code.co_consts:
        if isinstance(constant, CodeType):  # an inner function, whose repr is only an address
            yield from _bytecode(constant)
        else:
            yield repr(constant).encode()
