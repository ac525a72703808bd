"""A linear SVM for each class against the rest, by dual coordinate descent (Hsieh et al., 2008).

    minimise   sum_j w_j^2 / (2 r_j)  +  sum_i C_i max(0, 1 - y_i w . x_i)^2        y_i = +1 or -1

With all r_j = 1 this is the usual SVM. A larger r_j lets feature j's weight grow more freely.
The solution is w_j = r_j sum_i a_i y_i x_ij, and each step finds the best a_i for one document:

    a_i = max(0, a_i - (y_i w . x_i - 1 + a_i / 2C_i) / (sum_j r_j x_ij^2 + 1 / 2C_i))

Every quantity below is a vector with one element for each class, so one pass trains them all.
Column 0 of x is the bias, and is not stored.
"""

from typing import NamedTuple

import numpy as np

from newscnn.kernels.compiling import hot_kernel
from newscnn.kernels.rows import Rows, add_to, load, positive, prefetch, store

BIAS = np.float32(0.3)


class Problem(NamedTuple):
    weights: Rows  # w, (features, classes)
    freedom: Rows  # r, (features, classes)
    targets: Rows  # (documents, classes): 1 where y = +1, and 0 where y = -1
    costs: np.ndarray  # C, for each document
    extra: Rows  # one row: in its own class, a document's C is (1 + extra) times as large
    duals: Rows  # a, (documents, classes)


@hot_kernel
def descend(
    rows: np.ndarray,
    documents: np.ndarray,
    offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    problem: Problem,
) -> None:
    """One step on each of these rows of a sparse matrix. Row n is document `documents[n]`."""
    weights, freedom, targets, costs, extra, duals = problem
    for row in rows:
        i, cells = documents[row], range(offsets[row], offsets[row + 1])
        score, curvature = BIAS * load(weights, 0), BIAS * BIAS * load(freedom, 0)
        for n in cells:
            ahead = columns[min(n + 16, len(columns) - 1)]  # rare features lie in slow memory
            prefetch(weights, ahead)
            prefetch(freedom, ahead)
            score += values[n] * load(weights, columns[n])
            curvature += values[n] * values[n] * load(freedom, columns[n])

        own, old = load(targets, i), load(duals, i)
        y, ease = 2 * own - 1, 0.5 / (costs[i] * (1 + own * load(extra, 0)))  # ease is 1 / 2C
        new = positive(old - (y * score - 1 + ease * old) / (curvature + ease))
        store(duals, i, new)

        change = (new - old) * y
        add_to(weights, 0, BIAS * change * load(freedom, 0))
        for n in cells:
            add_to(weights, columns[n], values[n] * change * load(freedom, columns[n]))
