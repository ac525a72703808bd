"""Notes and progress bars on stderr. Both stay silent until this log is set to INFO."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

log = logging.getLogger("newscnn")


def progress(steps: Iterable[Any] | None, stage: str, **options: Any) -> Any:
    """A tqdm bar for one long stage."""
    from tqdm import tqdm

    return tqdm(
        steps,
        desc=stage,
        disable=not log.isEnabledFor(logging.INFO),
        mininterval=0.1 if sys.stderr.isatty() else 30,  # do not flood a log file
        **options,
    )


@contextmanager
def quietly() -> Iterator[None]:
    """No notes or bars, for jobs that run side by side."""
    level = log.level
    log.setLevel(max(log.getEffectiveLevel(), logging.WARNING))
    try:
        yield
    finally:
        log.setLevel(level)
