"""News classification with word2vec, GloVe and LDA written from scratch."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from newscnn.classifier.classifier import Classifier

__version__ = "0.1.0"
__all__ = ["Classifier"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `newscnn --help` does not wait for NumPy and Numba.
    if name != "Classifier":
        raise AttributeError(f"module 'newscnn' has no attribute {name!r}")
    from newscnn.classifier.classifier import Classifier

    return Classifier
