"""Arrays that together may outgrow memory, kept in a temporary file and read back in order."""

import tempfile
import weakref
from collections.abc import Iterator

import numpy as np


class Spool:
    """Append everything first. Then it can be read any number of times, by one loop at a time."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed with this object)
        weakref.finalize(self, self._file.close)
        self._counts: list[int] = []

    def append(self, *arrays: np.ndarray) -> None:
        for array in arrays:
            np.save(self._file, array)
        self._counts.append(len(arrays))

    def __iter__(self) -> Iterator[list[np.ndarray]]:
        self._file.seek(0)
        for count in self._counts:
            yield [np.load(self._file) for _ in range(count)]
