"""The networks. Each is a function from a batch of named inputs to a list of heads' features.

    ids, weights       (documents, positions)  each token's row of the table, and its weight
    bag, bag_weights   (documents, words)      the same for a document's distinct words
    topics             (documents, topics)     theta
    mean               (documents, size)       the mean word vector

Row 0 of the table is the padding. The papers' networks have one head, and ours has two.
"""

from collections.abc import Callable

from newscnn.cnn import arithmetic
from newscnn.cnn.arithmetic import Array, max_pool, relu
from newscnn.cnn.batches import Batch
from newscnn.cnn.layers import Layers


def logits(net: Layers, batch: Batch, classes: int) -> Array:
    """End each head in a dense layer: (documents, heads, classes)."""
    settings, heads = net.settings, []
    for head, features in enumerate(BODIES[settings.network](net, batch)):
        if settings.hidden:
            features = relu(net.ops, net.dense(f"hidden_{head}", features, settings.hidden))
        heads.append(net.dense(f"output_{head}", net.dropout(features, settings.dropout), classes))
    return net.ops.stack(heads, axis=1)


def cnn(net: Layers, batch: Batch) -> list[Array]:
    """WTL-CNN and Kim's TextCNN: parallel convolutions of several heights, each pooled."""
    maps, is_word = convolve(net, embed(net, batch)), batch["ids"] > 0
    return [join(net, [pool(net, one, is_word, number) for number, one in enumerate(maps)])]


def cnn_and_bag(net: Layers, batch: Batch) -> list[Array]:
    """Ours. A CNN reads the opening in order, and a weighted sum takes in the whole document."""
    ops, is_word = net.ops, batch["ids"] > 0
    maps = join(net, convolve(net, embed(net, batch)))
    opening = [max_pool(ops, maps, is_word), net.position_pool(relu(ops, maps), is_word)]

    # These vectors start small, so that what the labels teach soon outweighs word2vec's hints.
    vectors = net.look_up("bag_table", batch["bag"], scale=0.15)
    weights = net.dropout(batch["bag_weights"], net.settings.word_dropout)
    topics = ops.sqrt(batch["topics"])  # the root has length 1, as the weights do
    whole = [arithmetic.weighted_sum(ops, vectors, weights), topics]
    return [join(net, opening), join(net, whole)]


def cnn_gru(net: Layers, batch: Batch) -> list[Array]:
    """Each token is its posterior over the topics. Convolutions find phrases; a GRU reads them."""
    phi, is_word = net.look_up("table", batch["ids"]), batch["ids"] > 0
    posterior = arithmetic.topic_posterior(net.ops, phi, batch["topics"])
    maps = relu(net.ops, join(net, convolve(net, posterior * batch["weights"][:, :, None])))
    return [pool(net, net.gru("gru", maps, is_word), is_word)]


def birnn_cnn(net: Layers, batch: Batch) -> list[Array]:
    """A GRU in each direction gives every word its context before the convolutions."""
    vectors, is_word = embed(net, batch), batch["ids"] > 0
    forward = net.gru("forward", vectors, is_word)
    backward = net.gru("backward", vectors[:, ::-1], is_word[:, ::-1])[:, ::-1]
    states = join(net, [forward, backward]) * batch["weights"][:, :, None]
    return [pool(net, join(net, convolve(net, states)), is_word)]


def gru(net: Layers, batch: Batch) -> list[Array]:
    """The state after the last word."""
    return [net.gru("gru", embed(net, batch), batch["ids"] > 0)[:, -1]]


def lstm(net: Layers, batch: Batch) -> list[Array]:
    return [net.lstm("lstm", embed(net, batch), batch["ids"] > 0)[:, -1]]


def stacked_cnn(net: Layers, batch: Batch) -> list[Array]:
    """The web paper's: one convolution after another, over a fixed number of tokens."""
    maps = embed(net, batch)
    for number, height in enumerate(net.settings.heights):
        maps = relu(net.ops, net.convolve(f"conv_{number}", maps, height))
        maps = arithmetic.window_pool(net.ops, maps)
    return [net.ops.reshape(maps, (maps.shape[0], -1))]


def autoencoder(net: Layers, batch: Batch) -> list[Array]:
    """The layers that `autoencoder.py` pre-trains."""
    features = batch["mean"]
    for depth in range(net.settings.layers):
        features = encode(net, features, depth)
    return [features]


BODIES: dict[str, Callable[[Layers, Batch], list[Array]]] = {
    "cnn": cnn,
    "cnn-and-bag": cnn_and_bag,
    "cnn-gru": cnn_gru,
    "birnn-cnn": birnn_cnn,
    "lstm": lstm,
    "gru": gru,
    "stacked-cnn": stacked_cnn,
    "autoencoder": autoencoder,
}
CHANNELS = {"static": ["table"], "tuned": ["tuned_table"], "both": ["table", "tuned_table"]}


def embed(net: Layers, batch: Batch) -> Array:
    """Word vectors times token weights: WTL-CNN's Eq. 10. Dropout on a weight drops a whole word.

    Padding has weight 0, so it becomes the zeros that a convolution sees beyond a document's end.
    """
    vectors = [net.look_up(table, batch["ids"]) for table in CHANNELS[net.settings.embedding]]
    weights = net.dropout(batch["weights"], net.settings.word_dropout)
    return join(net, vectors) * weights[:, :, None]


def convolve(net: Layers, vectors: Array) -> list[Array]:
    """One feature map for each height."""
    heights = enumerate(net.settings.heights)
    return [net.convolve(f"conv_{number}", vectors, height) for number, height in heights]


def pool(net: Layers, maps: Array, is_word: Array, number: int = 0) -> Array:
    """ReLU, then the pooling that the settings name."""
    if net.settings.pooling == "max":
        return max_pool(net.ops, maps, is_word)
    maps = relu(net.ops, maps)
    if net.settings.pooling == "attention":
        return net.attention_pool(f"query_{number}", maps, is_word)
    if net.settings.pooling == "average":
        return arithmetic.position_pool(net.ops, maps, is_word, gamma=1.0, mu=1.0)
    return net.position_pool(maps, is_word)


def encode(net: Layers, features: Array, depth: int) -> Array:
    return arithmetic.sigmoid(net.ops, net.dense(f"encoder_{depth}", features, net.settings.units))


def join(net: Layers, arrays: list[Array]) -> Array:
    return net.ops.concatenate(arrays, axis=-1) if len(arrays) > 1 else arrays[0]
