import numba
import numpy as np
import pytest

from newscnn.kernels.rows import Rows, dot, draw, load, positive, replaced, sqrt, store


@numba.njit
def mixed(rows):
    a, b = load(rows, 0), load(rows, 1)
    store(rows, 2, replaced(sqrt(positive(a)) * 2 - b / (a * a + 1), 1, 7))
    return dot(a, b)


@numba.njit
def draws(rows, count):
    return [draw(load(rows, 0), (n + 0.5) / count) for n in range(count)]


@pytest.mark.parametrize("width", [3, 20, 45])
def test_arithmetic_equals_numpy(width):
    a, b, _ = matrix = np.random.default_rng(0).normal(size=(3, width))
    rows = Rows.of(matrix)
    assert mixed(rows) == pytest.approx(a @ b, abs=1e-5)
    expected = np.sqrt(np.maximum(a, 0)) * 2 - b / (a * a + 1)
    expected[1] = 7
    np.testing.assert_allclose(rows.array[2, :width], expected, atol=1e-5)


@pytest.mark.parametrize("width", [3, 20, 45])
def test_each_index_is_drawn_by_its_weight(width):
    weights = np.random.default_rng(0).random(width) * (np.arange(width) != 1)
    counts = np.bincount(draws(Rows.of(weights[None]), 10_000), minlength=width)
    np.testing.assert_allclose(counts, 10_000 * weights / weights.sum(), atol=1.01)
