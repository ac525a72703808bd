"""From the labels that a caller gives to a table of targets, (documents, classes)."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from newscnn.corpus.labels import Names, placer, spelled
from newscnn.errors import UserError, check_range

MAX_CLASSES = 1024
ONE_LABEL = "this model was trained on one label a document, and some of these have several or none"


def checked_labels(labels: Iterable[Any], documents: int) -> list[Any]:
    """From a list, an array or a pandas column. A list of labels becomes a tuple, a blank None."""
    listed = list(labels) if getattr(labels, "ndim", 1) == 1 else []
    if len(listed) != documents:
        raise UserError(f"expected a list or a single column of {documents:,} labels")
    for number, cell in enumerate(listed):
        several = isinstance(cell, list | tuple | set | frozenset | np.ndarray)
        own = [label for label in (cell if several else [cell]) if spelled(label) is not None]
        for label in own:
            if not isinstance(label, str | int | float | np.number | np.bool_):
                raise UserError(f"label {number} is {cell!r:.40}: expected a string or a number")
        if len(set(own)) < len(own) and set(own) <= {0, 1}:
            raise UserError(f"label {number} is {cell!r:.40}: list the labels, not a 0 or 1 each")
        listed[number] = tuple(own) if several else next(iter(own), None)
    return listed


def each(labels: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    """Every label, with the number of its document."""
    for number, cell in enumerate(labels):
        if cell is not None:
            yield from ((number, label) for label in (cell if type(cell) is tuple else [cell]))


def classes_among(labels: Iterable[Any]) -> np.ndarray:
    """In order. Of the spellings of one label, the first stands for all."""
    names, classes = Names(), {}
    for number, label in each(labels):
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
    targets, place = np.zeros((len(labels), len(classes) + 1), bool), placer(classes.tolist())
    for number, label in each(labels):
        targets[number, place(label)] = True  # -1 is the spare column
    return targets[:, :-1].copy()


def labels_in(table: np.ndarray, classes: np.ndarray, multi: bool) -> np.ndarray:
    """From such a table back to a label for each document, or to a list of them."""
    if not multi:
        return classes[table.argmax(axis=1)]
    return np.fromiter((classes[row].tolist() for row in table), object, len(table))
