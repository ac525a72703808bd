"""A list of distinct words, and the tables that are made from it when first needed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, repeat
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A word's id is its place in the list."""

    words: list[str]
    _derived: dict[Any, Any] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, count()))

    def ids(self, words: Iterable[str]) -> np.ndarray:
        """Each word's id, or -1 for a word that is not here."""
        return np.fromiter(map(self.index.get, words, repeat(-1)), np.int32)

    @cached_property
    def array(self) -> np.ndarray:
        """The words, to be indexed by an array of ids."""
        return np.array(self.words, object)

    @cached_property
    def letters(self) -> tuple[np.ndarray, np.ndarray]:
        """The words' code points, one word after another, and where each word starts."""
        points = np.frombuffer("".join(self.words).encode("utf-32-le", "surrogatepass"), np.int32)
        return points, np.fromiter(map(len, ["", *self.words]), np.int64).cumsum()

    def derived(self, make: Callable[..., Any], *settings: Any) -> Any:
        """`make(self, *settings)`, made once for all the batches that share these words."""
        if (make, settings) not in self._derived:
            self._derived[make, settings] = make(self, *settings)
        return self._derived[make, settings]


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """The ids of the words with the largest values, from the largest down; the earlier in a tie."""
    if not 0 < count < len(values):
        return np.argsort(-values, kind="stable")[:count]
    passed = np.flatnonzero(
        values >= np.partition(values, -count)[-count]
    )  # little is left to sort
    return passed[np.argsort(-values[passed], kind="stable")[:count]]
