"""Word vectors: `Word2Vec` and `GloVe` learn them, and `WordVectors` answers questions."""

from importlib import import_module
from typing import Any

_HOMES = {"Word2Vec": "word2vec", "GloVe": "glove", "WordVectors": "vectors"}
__all__ = ["GloVe", "Word2Vec", "WordVectors"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a query does not wait for Numba.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
