"""The error that a user can act on, and the checks that raise it."""

import importlib
from collections.abc import Collection
from functools import cache
from numbers import Integral, Real
from types import ModuleType
from typing import Any


class UserError(ValueError):
    """Bad input or settings. The command line prints the message, without a traceback."""


def check_range(name: str, value: Any, low: float, high: float) -> None:
    """Refuse a value outside [low, high]. Whole-number bounds ask for a whole number."""
    whole = isinstance(low, int)
    if not isinstance(value, Integral if whole else Real) or not low <= float(value) <= high:
        kind = "a whole number" if whole else "a number"
        raise UserError(f"{name} must be {kind} from {low:,} to {high:,}, not {value!r}")


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if value not in choices:
        raise UserError(f"{name} must be one of {', '.join(map(str, choices))}; not {value!r}")


def check_words(name: str, words: Any) -> None:
    if isinstance(words, str | bytes):  # it would be taken letter by letter
        raise UserError(f"{name} must be a list of words, not the string {words!r:.40}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with one of the package's extras."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise UserError(
            f'{module} is not installed: in the newscnn folder, run pip install ".[{extra}]"'
        ) from None


def count_workers(workers: int | None) -> int:
    """The number asked for, or else the cores that this process may use."""
    if workers is None:
        return _cores()
    check_range("workers", workers, 1, 256)
    return workers


@cache
def _cores() -> int:
    from loky import cpu_count  # it knows of containers' limits

    return min(cpu_count(), 256)
