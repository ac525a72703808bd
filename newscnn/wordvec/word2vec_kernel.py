"""The arithmetic of word2vec (Mikolov et al., 2013). `word2vec.py` prepares its tables.

A word is predicted from a hidden vector h by a few yes-or-no questions, its *targets*. Target j
has an output vector u_j and a right answer s_j, +1 or -1:

    loss(h) = -sum_j log sigmoid(s_j u_j . h)

    hierarchical softmax   the targets are the nodes on the word's Huffman path; s is the turn
    negative sampling      the word itself with s = +1, and a few random words with s = -1
    CBOW                   one h: the mean of the context words' input vectors
    skip-gram              one h for each context word: its input vector

With step_j = rate * s_j * sigmoid(-s_j u_j . h), gradient descent is

    u_j += step_j * h        h += sum_j step_j * u_j   (the *error*)

    input vectors   inputs      h        hidden      s_j      signs
    u_j             outputs     error    errors      step_j   steps

As in the original program, each CBOW context word gets the whole error. The gradient would give
it 1/C of that, for C context words, so the input vectors in effect learn at C times the rate.

One departure: a skip-gram window is one step. Its pairs share the same negatives, and all their
gradients are taken before any vector moves.
"""

from typing import NamedTuple

import numpy as np

from newscnn.kernels.compiling import hot_kernel, inline
from newscnn.kernels.random import random_below, random_fraction
from newscnn.kernels.rows import Rows, add_to, dot, load, prefetch, store, zero
from newscnn.wordvec.hot_rows import MERGE_EVERY, Copy, merge, place
from newscnn.wordvec.huffman import Paths

# sigmoid(-z) and -log sigmoid(z) are looked up, at 64 points a unit from -16 to 16.
LIMIT, POINTS = np.float32(16), np.float32(64)
_Z = np.arange(-LIMIT * POINTS, LIMIT * POINTS + 1) / POINTS
LOGISTIC = np.stack([1 / (1 + np.exp(_Z)), np.log1p(np.exp(-_Z))], 1).astype(np.float32)


class Tables(NamedTuple):
    """What all threads read."""

    skipgram: bool
    window: int
    negative: int
    paths: Paths  # each word's own targets
    noise: np.ndarray  # output rows drawn at random, to be read in order


class Worker(NamedTuple):
    """One thread's view of the vectors, and its scratch space."""

    inputs: Copy
    outputs: Copy
    random: np.ndarray
    context: np.ndarray  # input rows
    targets: np.ndarray  # output rows
    signs: np.ndarray
    steps: np.ndarray  # (hidden vectors, targets)
    hidden: Rows
    errors: Rows


@hot_kernel
def train(
    words: np.ndarray, ends: np.ndarray, first: float, last: float, tables: Tables, worker: Worker
) -> tuple[float, int]:
    """Learn from documents that end at `ends`, while the rate falls from `first` to `last`.

    Gives the total loss and the number of predictions.
    """
    loss, predictions, start, fall = 0.0, 0, 0, (first - last) / ends[-1]
    cursor = random_below(worker.random, len(tables.noise) // 2)  # where the negatives are read
    for end in ends:
        for centre in range(start, end):
            cursor = cursor + tables.negative if 2 * cursor < len(tables.noise) else 0
            fetch_ahead(words, centre, cursor, tables, worker)
            if centre % MERGE_EVERY == 0:
                share_changes(worker)

            size = find_context(words, start, centre, end, tables.window, worker)
            if size == 0:
                continue
            targets = find_targets(words[centre], cursor, tables, worker)
            count = find_hidden(size, tables.skipgram, worker)
            loss += learn(count, targets, np.float32(first - fall * centre), worker)
            predictions += count
            for c in range(size):
                error = load(worker.errors, c if tables.skipgram else 0)
                add_to(worker.inputs.rows, worker.context[c], error)
        start = end
    share_changes(worker)
    return loss, predictions


@inline
def find_context(
    words: np.ndarray, start: int, centre: int, end: int, window: int, worker: Worker
) -> int:
    """List the words round the centre. The window shrinks at random, so near words count more."""
    reach = 1 + random_below(worker.random, window)
    first = max(start, centre - reach)
    size = min(end - 1, centre + reach) - first
    for c in range(size):
        worker.context[c] = place(worker.inputs, words[first + c + (first + c >= centre)])
    return size


@inline
def find_targets(word: int, cursor: int, tables: Tables, worker: Worker) -> int:
    """List the word's own targets, then its negatives."""
    starts, nodes, turns = tables.paths
    count = 0
    for step in range(starts[word], starts[word + 1]):
        worker.targets[count], worker.signs[count] = place(worker.outputs, nodes[step]), turns[step]
        count += 1
    itself = nodes[starts[word + 1] - 1]
    for row in tables.noise[cursor : cursor + tables.negative]:
        worker.targets[count], worker.signs[count] = place(worker.outputs, row), -1
        count += row != itself
    return count


@inline
def find_hidden(size: int, skipgram: bool, worker: Worker) -> int:
    """Fill `hidden` with each context word's vector, or with their mean. Gives how many."""
    inputs, context = worker.inputs.rows, worker.context
    if skipgram:
        for c in range(size):
            store(worker.hidden, c, load(inputs, context[c]))
        return size
    total = zero(inputs)
    for c in range(size):
        total += load(inputs, context[c])
    store(worker.hidden, 0, total * (1 / size))
    return 1


@inline
def learn(count: int, targets: int, rate: np.float32, worker: Worker) -> np.float32:
    """One step on `count` hidden vectors: move the output vectors, fill `errors`, give the loss."""
    outputs, rows, signs, steps = worker.outputs.rows, worker.targets, worker.signs, worker.steps
    loss = np.float32(0)
    for i in range(count):  # how wrong is each answer?
        h = load(worker.hidden, i)
        for j in range(targets):
            miss, cost = logistic(signs[j] * dot(load(outputs, rows[j]), h))
            steps[i, j] = rate * signs[j] * miss
            loss += cost
    for i in range(count):  # error = sum_j step_j * u_j
        error = zero(outputs)
        for j in range(targets):
            error += steps[i, j] * load(outputs, rows[j])
        store(worker.errors, i, error)
    for j in range(targets):  # u_j += step_j * h
        u = load(outputs, rows[j])
        for i in range(count):
            u += steps[i, j] * load(worker.hidden, i)
        store(outputs, rows[j], u)
    return loss


@inline
def logistic(z: np.float32) -> tuple[np.float32, np.float32]:
    """sigmoid(-z) and -log sigmoid(z)."""
    z = z if z > -LIMIT else -LIMIT  # written so that NaN, too, lands inside the table
    z = z if z < LIMIT else LIMIT
    point = np.uint32(z * POINTS + (LIMIT * POINTS + np.float32(0.5)))
    return LOGISTIC[point, 0], LOGISTIC[point, 1]


@inline
def share_changes(worker: Worker) -> None:
    """A thread has its own copy of the busiest rows, which `place` finds: see `hot_rows.py`."""
    merge(worker.inputs)
    merge(worker.outputs)


@inline
def fetch_ahead(
    words: np.ndarray, centre: int, cursor: int, tables: Tables, worker: Worker
) -> None:
    """Rare words' rows lie in slow memory: ask now for those that the next step will need."""
    last = len(words) - 1
    prefetch(worker.inputs.rows, place(worker.inputs, words[min(centre + tables.window + 1, last)]))
    starts, nodes, _ = tables.paths
    word = words[min(centre + 1, last)]
    for back in range(1, 2 if tables.negative else 5):
        node = nodes[max(starts[word + 1] - back, starts[word])]
        prefetch(worker.outputs.rows, place(worker.outputs, node))
    for row in tables.noise[cursor + tables.negative : cursor + 2 * tables.negative]:
        prefetch(worker.outputs.rows, place(worker.outputs, row))


@hot_kernel
def subsample(
    ids: np.ndarray, ends: np.ndarray, chance: np.ndarray, rank: np.ndarray, random: np.ndarray
) -> int:
    """In place: keep each token by its word's chance, as that word's rank. Gives how many stay."""
    kept = start = 0
    for document, end in enumerate(ends):
        for token in range(start, end):
            word = ids[token]
            ids[kept] = rank[word]
            kept += random_fraction(random) < chance[word]
        start, ends[document] = end, kept
    return kept
