"""Random numbers for kernels. Each thread is given a generator of its own."""

import numpy as np

from newscnn.kernels.compiling import inline

GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # 2^64 / phi: a multiplier that spreads bits well


def random_states(seed: int, count: int) -> np.ndarray:
    """One generator a row. Only column 0 is used: the rest keeps each on its own cache line."""
    return np.random.default_rng(seed).integers(2**63, size=(count, 16), dtype=np.uint64)


@inline
def random_bits(state: np.ndarray) -> np.uint64:
    """32 random bits: the top half of Knuth's 64-bit linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state[0] >> np.uint64(32)


@inline
def random_below(state: np.ndarray, limit: int) -> np.int64:
    """A whole number in [0, limit), without a division."""
    return np.int64((random_bits(state) * np.uint64(limit)) >> np.uint64(32))


@inline
def random_fraction(state: np.ndarray) -> np.float32:
    """A number in [0, 1)."""
    return np.float32(random_below(state, 2**24)) * np.float32(2.0**-24)
