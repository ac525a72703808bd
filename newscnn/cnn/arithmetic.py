"""What the networks' layers compute. `ops` is `keras.ops` in training, and NumPy in prediction.

    vectors, features   (documents, positions, size)
    is_word             (documents, positions)   false on the padding at the end

A pooling turns the features at every position into one for the document. Padding takes no part, so
a result does not depend on what else is in the batch, and an empty document gets zeros.
"""

from typing import Any

Array = Any  # of NumPy's or of Keras's


def relu(ops: Any, x: Array) -> Array:
    return ops.maximum(x, 0.0)


def sigmoid(ops: Any, x: Array) -> Array:
    return 0.5 + 0.5 * ops.tanh(0.5 * x)  # equal to 1 / (1 + exp(-x)), and cannot overflow


def dense(ops: Any, x: Array, kernel: Array, bias: Array) -> Array:
    """x . kernel + bias along the last axis, as one product of two matrices."""
    rows = ops.matmul(ops.reshape(x, (-1, x.shape[-1])), kernel) + bias
    return ops.reshape(rows, (*x.shape[:-1], kernel.shape[-1]))


def convolve(ops: Any, vectors: Array, kernel: Array, bias: Array) -> Array:
    """A dense layer over the window round each position. `kernel` is (height, size, filters).

    Zeros stand beyond both ends, so a text that is shorter than the window still counts.
    """
    height, size, filters = kernel.shape
    documents, positions, _ = vectors.shape
    before = ops.zeros((documents, (height - 1) // 2, size), "float32")
    after = ops.zeros((documents, height // 2, size), "float32")
    padded = ops.concatenate([before, vectors, after], axis=1)
    windows = ops.concatenate([padded[:, n : n + positions] for n in range(height)], axis=2)
    return dense(ops, windows, ops.reshape(kernel, (height * size, filters)), bias)


def position_pool(ops: Any, features: Array, is_word: Array, gamma: float, mu: float) -> Array:
    """WTL-CNN's Eq. 18: a mean in which the opening, where news puts its gist, counts for more.

        pooled = sum_t a_t c_t / sum_t a_t      a_t = gamma in the first sixth, and mu after it

    The sixth is of the document's own length, rounded up. The paper prints the denominator in
    another place; with it here, gamma = mu is plain average pooling.
    """
    length = ops.sum(is_word, axis=1, keepdims=True)
    in_opening = 6 * ops.arange(is_word.shape[1]) < length
    weights = ops.where(in_opening, ops.array(gamma, "float32"), ops.array(mu, "float32"))
    return weighted_mean(ops, features, ops.where(is_word, weights, 0.0))


def max_pool(ops: Any, features: Array, is_word: Array) -> Array:
    """Each filter's strongest response (Kim, 2014), after a ReLU."""
    # The ReLU commutes with the maximum, and costs far less after it.
    return relu(ops, ops.max(ops.where(is_word[:, :, None], features, -1.0), axis=1))


def attention_pool(ops: Any, features: Array, is_word: Array, query: Array) -> Array:
    """A mean under learned weights: a_t = exp(query . tanh(c_t))."""
    scores = ops.where(is_word, ops.matmul(ops.tanh(features), query), -1e9)
    weights = ops.exp(scores - ops.max(scores, axis=1, keepdims=True))
    return weighted_mean(ops, features, ops.where(is_word, weights, 0.0))


def window_pool(ops: Any, features: Array) -> Array:
    """The maximum of every four positions, in steps of two. The features are not negative."""
    positions = features.shape[1]
    padded = ops.pad(features, ((0, 0), (1, 2), (0, 0)))
    return ops.max(ops.stack([padded[:, n : n + positions : 2] for n in range(4)]), axis=0)


def weighted_sum(ops: Any, vectors: Array, weights: Array) -> Array:
    return ops.matmul(weights[:, None, :], vectors)[:, 0]


def weighted_mean(ops: Any, vectors: Array, weights: Array) -> Array:
    total = ops.maximum(ops.sum(weights, axis=1, keepdims=True), 1e-9)
    return weighted_sum(ops, vectors, weights / total)


def topic_posterior(ops: Any, phi: Array, theta: Array) -> Array:
    """Each token's p(topic k | word, document), which is proportional to phi_kw theta_dk."""
    joint = phi * theta[:, None, :]
    return joint / ops.maximum(ops.sum(joint, axis=2, keepdims=True), 1e-30)


def gru_step(ops: Any, state: Array, x: Array, kernel: Array, bias: Array) -> Array:
    """The next state (Cho et al., 2014). `x` is the word's part of the three gates."""
    x_keep, x_reset, x_new = ops.split(x, 3, axis=1)
    h_keep, h_reset, h_new = ops.split(dense(ops, state, kernel, bias), 3, axis=1)
    keep, reset = sigmoid(ops, x_keep + h_keep), sigmoid(ops, x_reset + h_reset)
    return keep * state + (1 - keep) * ops.tanh(x_new + reset * h_new)


def lstm_step(ops: Any, state: Array, x: Array, kernel: Array) -> Array:
    """The next state (Hochreiter and Schmidhuber, 1997): the output, then the memory cell."""
    output, cell = ops.split(state, 2, axis=1)
    write, keep, new, read = ops.split(x + ops.matmul(output, kernel), 4, axis=1)
    cell = sigmoid(ops, keep) * cell + sigmoid(ops, write) * ops.tanh(new)
    return ops.concatenate([sigmoid(ops, read) * ops.tanh(cell), cell], axis=1)
