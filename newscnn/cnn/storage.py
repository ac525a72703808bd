"""A network as the bytes of a `.keras` file, and back, without running anything from the file."""

import io
import json
import math
import tempfile
import zipfile
from functools import partial
from pathlib import Path
from typing import Any

import keras

import newscnn.cnn.layers  # noqa: F401 (registers the layers)
from newscnn.storage.archive import check_size, read_member

# Keras's safe mode refuses pickled functions, but would still call any of Keras's own.
ALLOWED = {
    *("Functional", "InputLayer", "Embedding", "Conv1D", "MaxPooling1D", "Dense", "Dropout"),
    *("ReLU", "Concatenate", "Reshape", "Flatten", "GRU", "LSTM", "Bidirectional"),
    *("Real", "Weigh", "WeightedSum", "TopicPosterior"),
    *("PositionPooling", "MaxPooling", "AttentionPooling"),
    *("Zeros", "DTypePolicy", "__keras_tensor__", "__tuple__"),
}


def to_bytes(model: keras.Model) -> bytes:
    """Saved as a copy with no optimiser, whose state would triple the size."""
    copy = keras.Model.from_config(_from_zeros(model.get_config()))
    copy.set_weights(model.get_weights())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.keras")
        copy.save(path)
        return path.read_bytes()


def _from_zeros(config: Any) -> Any:
    """Compiling random initialisers would take most of the time of loading."""
    if isinstance(config, list):
        return [_from_zeros(item) for item in config]
    if isinstance(config, dict):
        return {
            k: "zeros" if k.endswith("_initializer") else _from_zeros(v) for k, v in config.items()
        }
    return config


def from_bytes(data: bytes) -> keras.Model:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(archive)
        room = archive.getinfo("model.weights.h5").file_size // 4
        json.loads(read_member(archive, "config.json"), object_hook=partial(_check, room))
    return keras.saving.load_model(io.BytesIO(data), compile=False, safe_mode=True)


def _check(room: int, item: dict[str, Any]) -> dict[str, Any]:
    """Keras takes memory for a layer on the word of its settings, before it reads the weights."""
    if item.get("class_name", "Dense") not in ALLOWED:
        raise ValueError(f"the network holds a {item['class_name']}, which newscnn never writes")
    sizes = [item.get(key, 1) for key in ("input_dim", "output_dim", "filters", "units")]
    if "recurrent_activation" in item:
        sizes.append(item["units"])
    if math.prod(map(int, [*sizes, *item.get("kernel_size", [])])) > room:
        raise ValueError("the network has more weights than the file holds")
    return item
