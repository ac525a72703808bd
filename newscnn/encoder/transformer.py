"""The forward pass of BERT (Devlin et al., 2019). XLM-RoBERTa's is the same.

A token starts as the sum of its own vector and its position's. Then each layer does two things:

    x = norm(x + attention(x))       every token gathers from the others
    x = norm(x + feed_forward(x))    every token is worked on alone

    attention(x) = softmax(Q K^T / sqrt(d)) V   in each head; Q, K and V are dense layers of x

Weights go by the names that Hugging Face gives them. The texts of a batch are equally long, so
there is no padding to mask. One departure: GELU is in its tanh form, which is within 0.001.
"""

from typing import NamedTuple

import numpy as np

Weights = dict[str, np.ndarray]


class Shape(NamedTuple):
    layers: int
    heads: int
    first_position: int  # 0 in BERT, 2 in XLM-RoBERTa
    pooling: str  # a text's vector is that of its "first" token, or the "mean" of all


def transform(tokens: np.ndarray, w: Weights, shape: Shape) -> np.ndarray:
    """From the tokens' own vectors, (texts, tokens, size), to one for each text, (texts, size)."""
    positions = w["embeddings.position_embeddings.weight"][shape.first_position :]
    x = tokens + positions[: tokens.shape[1]] + w["embeddings.token_type_embeddings.weight"][0]
    x = norm(x, w, "embeddings.LayerNorm")
    for layer in range(shape.layers):
        name = f"encoder.layer.{layer}"
        # If only the first token's result is wanted, the last layer can skip the others'.
        asking = x[:, :1] if shape.pooling == "first" and layer == shape.layers - 1 else x
        gathered = attention(asking, x, w, f"{name}.attention", shape.heads)
        x = norm(asking + gathered, w, f"{name}.attention.output.LayerNorm")
        x = norm(x + feed_forward(x, w, name), w, f"{name}.output.LayerNorm")
    return x.mean(axis=1)


def attention(asking: np.ndarray, x: np.ndarray, w: Weights, name: str, heads: int) -> np.ndarray:
    def by_head(vectors: np.ndarray) -> np.ndarray:  # (texts, heads, tokens, d)
        return vectors.reshape(*vectors.shape[:2], heads, -1).swapaxes(1, 2)

    queries = by_head(dense(asking, w, f"{name}.self.query"))
    keys = by_head(dense(x, w, f"{name}.self.key"))
    values = by_head(dense(x, w, f"{name}.self.value"))
    scores = queries * queries.shape[-1] ** -0.5 @ keys.swapaxes(2, 3)  # (..., asking, tokens)
    gathered = softmax(scores) @ values
    return dense(gathered.swapaxes(1, 2).reshape(asking.shape), w, f"{name}.output.dense")


def feed_forward(x: np.ndarray, w: Weights, name: str) -> np.ndarray:
    return dense(gelu(dense(x, w, f"{name}.intermediate.dense")), w, f"{name}.output.dense")


def dense(x: np.ndarray, w: Weights, name: str) -> np.ndarray:
    rows = x.reshape(-1, x.shape[-1]) @ w[f"{name}.weight"].T  # one product for all the texts
    rows += w[f"{name}.bias"]
    return rows.reshape(*x.shape[:-1], -1)


def norm(x: np.ndarray, w: Weights, name: str) -> np.ndarray:
    """Each token's vector at mean 0 and variance 1, then scaled and shifted."""
    x = x - x.mean(axis=-1, keepdims=True)
    x /= np.sqrt(np.vecdot(x, x)[..., None] / x.shape[-1] + w["epsilon"])
    return x * w[f"{name}.weight"] + w[f"{name}.bias"]


def softmax(scores: np.ndarray) -> np.ndarray:
    shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return shares / shares.sum(axis=-1, keepdims=True)


def gelu(x: np.ndarray) -> np.ndarray:
    """x times the chance that a standard normal number is below x."""
    return x * (0.5 + 0.5 * np.tanh(x * (0.7978846 + 0.0356774 * (x * x))))
