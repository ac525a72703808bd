"""scikit-learn's conventions, written out because importing it would slow down every command."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from newscnn.classifier.recipes import SETTINGS
from newscnn.errors import UserError, check_choice, check_range

PARAMETERS = ("recipe", "lang", "tokenizer", "stop_words", "user_words", "seed", "workers")
MAX_CLASSES = 1024


class Estimator:
    def __init__(
        self,
        recipe: str = "default",
        *,
        lang: str | None = None,
        tokenizer: str | None = None,
        stop_words: Sequence[str] | None = None,
        user_words: Sequence[str] = (),
        seed: int = 0,
        workers: int | None = None,
        **settings: Any,
    ) -> None:
        self.recipe, self.lang, self.tokenizer = recipe, lang, tokenizer
        self.stop_words, self.user_words = stop_words, user_words
        self.seed, self.workers = seed, workers
        self.settings: dict[str, Any] = {}
        self.set_params(**settings)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in PARAMETERS} | self.settings

    def set_params(self, **parameters: Any) -> Self:
        for name, value in parameters.items():
            check_choice("a parameter", name, (*PARAMETERS, *SETTINGS))
            (vars(self) if name in PARAMETERS else self.settings)[name] = value
        return self

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self.settings.items())
        return f"{type(self).__name__}({self.recipe!r}{settings})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        texts = InputTags(one_d_array=True, two_d_array=False, string=True)
        return Tags("classifier", TargetTags(True), None, ClassifierTags(), input_tags=texts)


def checked_texts(texts: Iterable[str]) -> Iterator[str]:
    """From a list, an array, a pandas column or a generator."""
    if isinstance(texts, str | bytes) or getattr(texts, "ndim", 1) != 1:
        raise UserError("expected a list or a single column of texts")
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise UserError(f"text {number} is {text!r:.40}, not a string")
        yield text


def checked_labels(labels: Iterable[Any], documents: int) -> np.ndarray:
    listed = list(labels) if getattr(labels, "ndim", 1) == 1 else []
    if len(listed) != documents:
        raise UserError(f"expected a list or a single column of {documents:,} labels")
    kind = str if listed and isinstance(listed[0], str) else (int, float, np.number, np.bool_)
    for number, label in enumerate(listed):
        if not isinstance(label, kind) or label != label:  # NaN differs from itself
            raise UserError(f"label {number} is {label!r:.40}: expected all strings or all numbers")
    return np.array(listed)


def checked_classes(labels: np.ndarray) -> np.ndarray:
    classes = np.unique(labels)
    if len(classes) < 2:
        raise UserError(f"training needs two or more classes, and found {classes.tolist()}")
    check_range("the number of classes", len(classes), 2, MAX_CLASSES)
    return classes
