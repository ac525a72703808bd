"""The whole algorithm of word2vec (Mikolov et al., 2013). `word2vec.py` runs it over a text.

A word is predicted from a hidden vector h by a few yes-or-no questions, its *targets*. Target j
has an output vector u_j and a right answer s_j, +1 or -1:

    loss(h) = -sum_j log sigmoid(s_j u_j . h)

    hierarchical softmax   the targets are the nodes on the word's Huffman path; s is the turn
    negative sampling      the word itself with s = +1, and a few random words with s = -1,
                           each drawn with a chance proportional to its count ^ (3/4)
    CBOW                   one h: the mean of the context words' input vectors
    skip-gram              one h for each context word: its input vector

With step_j = rate * s_j * sigmoid(-s_j u_j . h), gradient descent is

    u_j += step_j * h        h += sum_j step_j * u_j   (the *error*)

    input vectors   inputs      h        hidden      s_j      signs
    u_j             outputs     error    errors      step_j   steps

As in the original program, each CBOW context word gets the whole error. The gradient would give
it 1/C of that, for C context words, so the input vectors in effect learn at C times the rate.

One departure: a skip-gram window is one step. Its pairs share the same negatives, and all their
gradients are taken before any vector moves. Whatever is imported from `tricks.py` is for speed.
"""

from typing import NamedTuple

import numpy as np

from newscnn.kernels.compiling import hot_kernel, inline
from newscnn.kernels.random import random_below, random_fraction
from newscnn.kernels.rows import Rows, add_to, dot, load, store, zero
from newscnn.wordvec.huffman import Paths
from newscnn.wordvec.tricks import Matrix, keep_up, logistic, place, share_changes


class Model(NamedTuple):
    inputs: Matrix  # a row for each word
    outputs: Matrix  # a row for each node of the tree, then one for each word
    first_word: int  # the output row of word 0
    paths: Paths  # empty without hierarchical softmax
    noise: np.ndarray  # random words, from `noise_words`
    negative: int  # how many of them each prediction gets
    window: int
    skipgram: bool


class Scratch(NamedTuple):
    """Room for one step."""

    context: np.ndarray  # input rows
    targets: np.ndarray  # output rows
    signs: np.ndarray
    steps: np.ndarray  # (hidden vectors, targets)
    hidden: Rows
    errors: Rows
    random: np.ndarray


@hot_kernel
def train(
    words: np.ndarray, ends: np.ndarray, rates: tuple[float, float], model: Model, scratch: Scratch
) -> tuple[float, int]:
    """Learn from documents that end at `ends`, while the rate falls from the first to the second.

    Gives the total loss and the number of predictions.
    """
    loss, predictions, start, fall = 0.0, 0, 0, (rates[0] - rates[1]) / max(len(words), 1)
    cursor = random_below(scratch.random, len(model.noise))  # where the next negatives stand
    for end in ends:
        for centre in range(start, end):
            size = find_context(words, start, centre, end, model, scratch)
            if size == 0:
                continue
            targets = find_targets(words[centre], cursor, model, scratch)
            hidden = find_hidden(size, model, scratch)
            loss += learn(hidden, targets, np.float32(rates[0] - fall * centre), model, scratch)
            for c in range(size):  # h += error
                error = load(scratch.errors, c if model.skipgram else 0)
                add_to(model.inputs.rows, scratch.context[c], error)

            predictions += hidden
            cursor = cursor + model.negative if cursor + model.negative < len(model.noise) else 0
            keep_up(words, centre, cursor, model)
        start = end
    share_changes(model)
    return loss, predictions


@inline
def find_context(
    words: np.ndarray, start: int, centre: int, end: int, model: Model, scratch: Scratch
) -> int:
    """List the words round the centre. The window shrinks at random, so near words count more."""
    reach = 1 + random_below(scratch.random, model.window)
    first, last = max(start, centre - reach), min(end - 1, centre + reach)
    for c in range(last - first):
        position = first + c if first + c < centre else first + c + 1  # pass over the centre
        scratch.context[c] = place(model.inputs, words[position])
    return last - first


@inline
def find_targets(word: int, cursor: int, model: Model, scratch: Scratch) -> int:
    """List the questions that predict the word, and their right answers. Gives how many."""
    count, (starts, nodes, turns) = 0, model.paths
    for step in range(starts[word], starts[word + 1]):  # hierarchical softmax
        count = add_target(count, nodes[step], turns[step], model, scratch)
    if model.negative:  # negative sampling
        count = add_target(count, model.first_word + word, +1, model, scratch)
        for other in model.noise[cursor : cursor + model.negative]:
            if other != word:
                count = add_target(count, model.first_word + other, -1, model, scratch)
    return count


@inline
def add_target(count: int, row: int, sign: int, model: Model, scratch: Scratch) -> int:
    scratch.targets[count], scratch.signs[count] = place(model.outputs, row), sign
    return count + 1


@inline
def find_hidden(size: int, model: Model, scratch: Scratch) -> int:
    """Fill `hidden` with each context word's vector, or with their mean. Gives how many."""
    inputs, context = model.inputs.rows, scratch.context
    if model.skipgram:
        for c in range(size):
            store(scratch.hidden, c, load(inputs, context[c]))
        return size
    total = zero(inputs)
    for c in range(size):
        total += load(inputs, context[c])
    store(scratch.hidden, 0, total * (1 / size))
    return 1


@inline
def learn(
    hidden: int, targets: int, rate: np.float32, model: Model, scratch: Scratch
) -> np.float32:
    """One step on all hidden vectors: move the output vectors, fill `errors`, and give the loss."""
    outputs, rows, signs, steps = model.outputs.rows, scratch.targets, scratch.signs, scratch.steps
    loss = np.float32(0)
    for i in range(hidden):  # how wrong is each answer?
        h = load(scratch.hidden, i)
        for j in range(targets):
            miss, cost = logistic(signs[j] * dot(load(outputs, rows[j]), h))
            steps[i, j] = rate * signs[j] * miss
            loss += cost
    for i in range(hidden):  # error = sum_j step_j * u_j
        error = zero(outputs)
        for j in range(targets):
            error += steps[i, j] * load(outputs, rows[j])
        store(scratch.errors, i, error)
    for j in range(targets):  # u_j += step_j * h
        u = load(outputs, rows[j])
        for i in range(hidden):
            u += steps[i, j] * load(scratch.hidden, i)
        store(outputs, rows[j], u)
    return loss


def noise_words(counts: np.ndarray, power: float, rng: np.random.Generator) -> np.ndarray:
    """Negatives, drawn beforehand: a shuffled list in which a word stands count ^ power times.

    The paper's power is 3/4, which gives rare words more than their share. Each has a place.
    """
    weights = counts.astype(float) ** power
    copies = np.rint(weights / weights.sum() * max(2**16, 32 * len(counts))).astype(int)
    noise = np.repeat(np.arange(len(counts), dtype=np.int32), np.maximum(copies, 1))
    rng.shuffle(noise)
    return noise


def keep_chances(counts: np.ndarray, sample: float) -> np.ndarray:
    """Subsampling keeps a word of frequency f with chance sqrt(t / f) + t / f, for t = `sample`.

    As in gensim, a `sample` of 1 or more is a count, above which words begin to be dropped.
    """
    if not sample:
        return np.ones(len(counts))
    threshold = sample * counts.sum() if sample < 1 else sample * (3 + np.sqrt(5)) / 2
    return np.minimum(np.sqrt(threshold / counts) + threshold / counts, 1)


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
            kept += 1 if random_fraction(random) < chance[word] else 0
        start, ends[document] = end, kept
    return kept
