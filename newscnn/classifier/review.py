"""Which rows of a partly labelled sheet a person should look at first.

1. Given labels that look wrong, the least likely first.
2. Blank rows, the closest calls first. The suggested classes take turns, so that a hundred new
   labels do not all settle one question.
3. The other given labels, the least likely first.
"""

from typing import NamedTuple

import numpy as np

from newscnn.classifier.mixture import Mixture

UNSURE = 0.8  # a suggestion's probability


class Review(NamedTuple):
    ranks: np.ndarray  # from 1
    looks_wrong: np.ndarray


def review(
    probabilities: np.ndarray,
    given: np.ndarray,
    labelled: np.ndarray,
    useful: np.ndarray,
    mixture: Mixture,
) -> Review:
    """`given` is a table like `probabilities`. A blank row is not `useful` if empty or a repeat."""
    chosen = mixture.chosen(probabilities)
    if mixture.multi:
        support = np.where(given, probabilities, 1 - probabilities).min(axis=1)
        margin = mixture.sureness(probabilities)
        lead = 1 - 2 * support
    else:
        support = np.sum(probabilities, axis=1, where=given)
        second, first = np.sort(probabilities, axis=1)[:, -2:].T
        margin, lead = first - second, first - support
    looks_wrong = labelled & (chosen != given).any(axis=1) & (lead > 0.5)

    turn = np.full(len(given), np.inf)
    best, asked = probabilities.argmax(axis=1), ~labelled & useful
    for label in np.unique(best[asked]):
        rows = np.flatnonzero(asked & (best == label))
        closest_first = rows[np.argsort(margin[rows], kind="stable")]
        turn[closest_first] = np.arange(len(rows)) / len(rows) ** 0.5  # a large class has more

    group = np.select([looks_wrong, ~labelled], [1, 2], 3)
    order = np.lexsort((margin, np.where(labelled, support, turn), group))
    return Review(np.argsort(order) + 1, looks_wrong)
