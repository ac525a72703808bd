"""scikit-learn's conventions, written out because importing it would slow down every command."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from newscnn.classifier.recipes import SETTINGS
from newscnn.corpus.tokenizer import Tokenizer
from newscnn.errors import UserError, check_choice

PARAMETERS = ("recipe", "lang", "tokenizer", "stop_words", "user_words", "seed", "workers")


class Estimator:
    def __init__(
        self,
        recipe: str = "default",
        *,
        lang: str | None = None,
        tokenizer: str | Tokenizer | None = None,
        stop_words: Sequence[str] | None = None,
        user_words: Sequence[str] = (),
        seed: int = 0,
        workers: int | None = None,
        **settings: Any,
    ) -> None:
        self.recipe, self.lang, self.tokenizer = recipe, lang, tokenizer
        self.stop_words, self.user_words = stop_words, user_words
        self.seed, self.workers = seed, workers
        self.set_params(**settings)

    @property
    def settings(self) -> dict[str, Any]:
        """Those of the recipe's settings that have been given."""
        return {name: value for name, value in vars(self).items() if name in SETTINGS}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in PARAMETERS} | self.settings

    def set_params(self, **parameters: Any) -> Self:
        for name, value in parameters.items():
            check_choice("a parameter", name, (*PARAMETERS, *SETTINGS))
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self.settings.items())
        return f"{type(self).__name__}({self.recipe!r}{settings})"

    def __sklearn_tags__(self) -> Any:
        sklearn = sys.modules["sklearn.utils"]  # only scikit-learn itself calls this
        texts = sklearn.InputTags(one_d_array=True, two_d_array=False, string=True)
        labels = sklearn.TargetTags(required=True)
        return sklearn.Tags("classifier", labels, None, sklearn.ClassifierTags(), input_tags=texts)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "mixture_")

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            # A program that uses scikit-learn expects its error.
            theirs = getattr(
                sys.modules.get("sklearn.exceptions"), "NotFittedError", AttributeError
            )
            error = type("NotFittedError", (UserError, theirs), {})
            raise error("this Classifier is not trained yet: call fit or load")


def checked_texts(texts: Iterable[str]) -> Iterator[str]:
    """From a list, an array, a pandas column or a generator."""
    if isinstance(texts, str | bytes) or getattr(texts, "ndim", 1) != 1:
        raise UserError("expected a list or a single column of texts")
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise UserError(f"text {number} is {text!r:.40}, not a string")
        yield text


def checked_importance(sample_weight: Iterable[float] | None, documents: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(documents, np.float32)
    weights = np.array(list(sample_weight), np.float32)
    if weights.shape != (documents,) or not weights.min() >= 0 or not 0 < weights.sum() < np.inf:
        raise UserError(f"sample_weight must be {documents:,} numbers, none negative, not all zero")
    return weights
