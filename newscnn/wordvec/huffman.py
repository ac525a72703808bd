"""Huffman's tree, which gives common words short paths for hierarchical softmax.

Join the two lightest trees until one is left. That minimises the sum over words of count times
path length. The words are sorted, and each join is no lighter than the last, so two queues do the
work of a heap.

Inner nodes are numbered from the root, 0, in order of falling weight. Word w is node V - 1 + w.
With counts 5, 2, 1, 1, node 2 joins the last two words, node 1 adds word 1, and the root word 0.
"""

from typing import NamedTuple

import numpy as np

from newscnn.kernels.compiling import kernel


class Paths(NamedTuple):
    """Word w's path from the root is `nodes[starts[w]:starts[w + 1]]`."""

    starts: np.ndarray  # (V + 1,)
    nodes: np.ndarray  # the inner nodes passed
    turns: np.ndarray  # the branch taken at each: +1 or -1


def huffman_paths(counts: np.ndarray) -> Paths:
    """Every word's path, given the counts of two or more words."""
    order = np.argsort(-counts, kind="stable")
    parent, turn = _grow(counts[order])
    leaves = slice(len(counts) - 1, None)
    parent[leaves][order], turn[leaves][order] = parent[leaves].copy(), turn[leaves].copy()
    return Paths(*_walk(parent, turn))


@kernel
def _grow(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each node's parent, and the turn that leads to it from there."""
    inner = len(counts) - 1
    size = 2 * inner + 1
    weight, parent, turn = np.zeros(size), np.zeros(size, np.int32), np.zeros(size, np.int8)
    for word, count in enumerate(counts):
        weight[inner + word] = count
    leaf, joined = size - 1, inner - 1  # the lightest of each queue
    for node in range(inner - 1, -1, -1):
        for side in (-1, 1):
            # Take a word if any is left, and no joined tree is waiting or lighter.
            if leaf >= inner and (joined == node or weight[leaf] <= weight[joined]):
                child, leaf = leaf, leaf - 1
            else:
                child, joined = joined, joined - 1
            weight[node] += weight[child]
            parent[child], turn[child] = node, side
    return parent, turn


@kernel
def _walk(parent: np.ndarray, turn: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The fields of `Paths`. A parent is numbered before its children, so one pass finds depths."""
    inner = len(parent) // 2
    depth, starts = np.zeros(len(parent), np.int32), np.zeros(inner + 2, np.int32)
    for node in range(1, len(parent)):
        depth[node] = depth[parent[node]] + 1
    for word in range(inner + 1):
        starts[word + 1] = starts[word] + depth[inner + word]
    nodes, turns = np.zeros(starts[-1], np.int32), np.zeros(starts[-1], np.int8)
    for word in range(inner + 1):
        node = inner + word
        for step in range(starts[word + 1] - 1, starts[word] - 1, -1):  # climb to the root
            nodes[step], turns[step] = parent[node], turn[node]
            node = parent[node]
    return starts, nodes, turns
