"""The migration of a classifier's parts from format 1 to format 2. Its answers stay the same."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from newscnn.classifier.echoes import Echoes
from newscnn.classifier.members import member_names
from newscnn.classifier.members.features import Features
from newscnn.classifier.members.inputs import examples
from newscnn.classifier.members.ngram_kernels import BITS
from newscnn.classifier.recipes import Recipe
from newscnn.cnn.arithmetic import Array
from newscnn.cnn.layers import Layers, Weights
from newscnn.cnn.networks import logits
from newscnn.corpus.corpus import Corpus
from newscnn.storage.archive import Part, array_in, check_size, read_member

# The Keras layer that held each of our weights, by the start of the weight's name.
OWNERS = {
    "table|tuned|bag": "embedding",
    "conv": "conv1d",
    "query": "attention_pooling",
    "hidden|output": "dense",
    "encoder": "encoder",
    "gru|lstm": "cell",
    "forward": "forward",
    "backward": "backward",
}


def migrate(parts: dict[str, Part]) -> None:
    """In place."""
    recipe, classes = Recipe(**parts["recipe"]["settings"]), len(parts["labels"]["classes"])
    parts["recipe"]["settings"]["priors"], documents = False, 0
    parts["echoes"] = Echoes.of(Corpus.of([]), np.zeros((0, classes)))._asdict()
    parts["members"] = {"names": member_names(recipe, few=False)}
    if recipe.network != "none":
        features = Features.from_parts(parts, recipe)
        parts["network"] = _network(parts["network"]["model.keras"], features, classes)
        if recipe.weighting != "class-variance":  # the rarest word is in about one document
            documents = round(float(np.exp(features.idf.max())))
    if recipe.linear != "none":
        parts["linear"] = _linear(parts["linear"], classes, documents)
        documents = parts["linear"]["documents"]
    parts["labels"]["sizes"] = np.full(classes, (documents or 1000) / classes)

    # Every member was always asked, so only the last row of coefficients is known.
    last = array_in(parts["calibration"], "coefficients", np.float64, None)
    parts["calibration"]["coefficients"] = np.vstack([np.zeros((len(last) - 1, len(last))), last])
    parts["calibration"] |= {"offsets": np.zeros((len(last), classes)), "multi": False, "fewest": 1}


def _linear(part: Part, classes: int, documents: int) -> Part:
    """Columns were in order of frequency, and are now in order of bucket."""
    blocks = [
        array_in(part, f"buckets_{b}", np.int32, None) for b in range(len(part["blocks"][:16]))
    ]
    kept = np.zeros((len(blocks), 2**BITS), bool)
    for row, buckets in zip(kept, blocks, strict=True):
        row[buckets] = True
    places = np.concatenate([[-1], *(b + n * 2**BITS for n, b in enumerate(blocks))])
    order = np.argsort(places)
    weights = array_in(part, "weights", np.float16, len(order), classes)[order].astype(np.float32)
    bias, weights[0] = weights[0].copy(), 0

    frequencies = np.ones(len(order))
    if part["idf"] is not None:  # idf = (1 + log((documents + 1) / (frequency + 1))) ^ 0.75
        ratios = np.exp(array_in(part, "idf", np.float32, len(order)).astype(float) ** (4 / 3) - 1)
        documents = round(2 * ratios[0] - 1)  # column 0 has frequency 1
        frequencies = np.rint((documents + 1) / ratios[order] - 1)
    return {
        "blocks": part["blocks"],
        "kept": np.packbits(kept, axis=1, bitorder="little").view(np.uint32),
        "frequencies": frequencies.astype(np.int32),
        "documents": documents or 1000,
        "tfidf": part["idf"] is not None,
        "weights": weights,
        "step": 1.0,
        "bias": bias,
    }


def _network(keras_file: bytes, features: Features, classes: int) -> Weights:
    """Run the network once. It asks for its weights in the order in which Keras made them."""
    waiting = _keras_weights(keras_file)

    class Taking(Layers):
        def take(self, name: str) -> None:
            owner = next(owner for start, owner in OWNERS.items() if re.match(start, name))
            self.weights[name] = waiting[owner].pop(0)

        def weight(self, name: str, shape: tuple[int, ...], start: Callable[..., Any]) -> Array:
            self.take(name)
            return super().weight(name, shape, start)

        def look_up(self, name: str, ids: Array, scale: float = 1.0) -> Array:
            self.take(name)
            return super().look_up(name, ids)

    net, blank = Taking({}, features.recipe), examples(features, Corpus.of([[]]))
    logits(net, blank.batch(np.arange(1), blank.padded_lengths(features.recipe)[0]), classes)
    return net.weights


def _keras_weights(keras_file: bytes) -> dict[str, list[np.ndarray]]:
    """For each kind of layer, its arrays, from the layer made first to the one made last."""
    import h5py

    with zipfile.ZipFile(io.BytesIO(keras_file)) as archive:
        check_size(archive)
        data = read_member(archive, "model.weights.h5")
    layers: list[tuple[int, str, list[np.ndarray]]] = []
    room = len(data)

    def collect(path: str, item: Any) -> None:
        nonlocal room
        if not path.endswith("/vars") or not len(item):
            return
        stored = [item[str(number)] for number in range(len(item))]
        room -= sum(array.nbytes for array in stored)
        if room < 0 or any(array.external or array.is_virtual for array in stored):
            raise ValueError("the network has more weights than the file holds")
        arrays = [array[()] for array in stored]
        kind, number, *_ = *re.split(r"_(?=\d+$)", item.attrs["name"]), 0  # dense, dense_1, ...
        if "/cell/" in path:  # ours asks for the words' kernel and bias, then for the state's
            kernel, state, biases = arrays
            bias, *state_bias = np.atleast_2d(biases)
            arrays, way = [kernel, bias, state, *state_bias], re.search("forward|backward", path)
            kind = way[0] if way else "cell"
        layers.append((int(number), kind, arrays))

    with h5py.File(io.BytesIO(data)) as file:
        file.visititems(collect)
    waiting: dict[str, list[np.ndarray]] = defaultdict(list)
    for _, kind, arrays in sorted(layers, key=lambda layer: layer[0]):
        waiting[kind] += arrays
    return waiting
