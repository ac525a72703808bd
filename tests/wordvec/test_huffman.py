import heapq
from itertools import pairwise, permutations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from newscnn.wordvec.huffman import huffman_paths


@given(st.lists(st.integers(1, 1000), min_size=2, max_size=30))
def test_codes_are_prefix_free_and_optimal(counts):
    counts = sorted(counts, reverse=True)
    starts, nodes, turns = huffman_paths(np.array(counts))
    codes = [tuple(turns[a:b]) for a, b in pairwise(starts)]
    assert not any(a == b[: len(a)] for a, b in permutations(codes, 2))

    heap, optimum = sorted(counts), 0
    while len(heap) > 1:
        optimum += (joined := heapq.heappop(heap) + heapq.heappop(heap))
        heapq.heappush(heap, joined)
    assert np.diff(starts) @ counts == optimum

    # Each inner node stands for one beginning of a code.
    prefixes = [code[:depth] for code in codes for depth in range(len(code))]
    assert len(set(zip(prefixes, nodes, strict=True))) == len(set(nodes)) == len(counts) - 1
