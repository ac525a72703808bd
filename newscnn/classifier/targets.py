"""From the labels that a caller gives to a table of targets, (documents, classes)."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from newscnn.corpus.labels import Names, placer, spelled
from newscnn.errors import UserError, check_range

MAX_CLASSES = 1024


def checked_labels(labels: Iterable[Any], documents: int) -> list[Any]:
    """From a list, an array or a pandas column. One that is blank or NaN becomes None."""
    listed = list(labels) if getattr(labels, "ndim", 1) == 1 else []
    if len(listed) != documents:
        raise UserError(f"expected a list or a single column of {documents:,} labels")
    for number, label in enumerate(listed):
        if spelled(label) is None:
            listed[number] = None
        elif not isinstance(label, str | int | float | np.number | np.bool_):
            raise UserError(f"label {number} is {label!r:.40}: expected a string or a number")
    return listed


def classes_among(labels: Iterable[Any]) -> np.ndarray:
    """In order. Of the spellings of one label, the first stands for all."""
    names, classes = Names(), {}
    for number, label in enumerate(labels):
        if (name := spelled(label)) is not None and name not in classes:
            names.add(name, f"label {number}")
            classes[name] = label
    if len(classes) < 2:
        raise UserError(f"training needs two or more classes, and found {list(classes)}")
    if len({isinstance(label, str) for label in classes.values()}) > 1:
        raise UserError("expected the labels to be all strings or all numbers")
    check_range("the number of classes", len(classes), 2, MAX_CLASSES)
    return np.sort(np.array(list(classes.values())))


def targets_of(labels: list[Any], classes: np.ndarray) -> np.ndarray:
    """A label that is missing, or is none of the classes, leaves its row false."""
    places = np.fromiter(map(placer(classes.tolist()), labels), int)
    return places[:, None] == np.arange(len(classes))
