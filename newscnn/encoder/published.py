"""An encoder from the files that its makers publish: in a folder, or on the Hugging Face hub.

Only JSON and safetensors are read, so no code of the publisher's ever runs.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from newscnn.encoder.encoder import Encoder
from newscnn.encoder.transformer import Shape, Weights
from newscnn.errors import UserError, import_extra

CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
POOLING = "1_Pooling/config.json"  # sentence-transformers' note of how the model was trained
NUMBERS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}
PREFIX = re.compile(r"^(bert|roberta)\.")  # in a model that was saved with a head on it

Find = Callable[[str], Path | None]


def open_encoder(source: str) -> Encoder:
    """`source` is a folder, or a name on the hub. That is downloaded once, to the hub's cache."""
    safetensors = import_extra("safetensors", "pretrained")
    folder = Path(source).expanduser()
    find = _in_folder(folder) if folder.is_dir() else _on_hub(source)

    def read(name: str) -> bytes:
        if (path := find(name)) is None:
            raise UserError(f"it has no {name}; it needs {CONFIG}, {TOKENIZER} and {WEIGHTS}")
        return path.read_bytes()

    try:
        config = json.loads(read(CONFIG))
        shape = _shape(config, json.loads(read(POOLING)) if find(POOLING) else {})
        tokenizer, weights = read(TOKENIZER), _weights(safetensors.deserialize(read(WEIGHTS)))
        weights["epsilon"] = np.array([config.get("layer_norm_eps", 1e-12)], np.float32)
        encoder = Encoder(shape, weights, tokenizer)
        encoder.encode(["A trial."])
    except UserError as error:
        raise UserError(f"the encoder {source}: {error}") from None
    except Exception as error:  # the two libraries raise plain Exceptions
        raise UserError(f"the encoder {source} is damaged ({error!r:.200})") from None
    return encoder


def _shape(config: dict, pooling: dict) -> Shape:
    kind = config.get("model_type")
    usual = config.get("position_embedding_type", "absolute"), config.get("hidden_act", "gelu")
    if kind not in ("bert", "xlm-roberta") or "auto_map" in config:
        raise UserError(f"its kind is {kind!r}, and only plain BERT and XLM-RoBERTa are read")
    if usual != ("absolute", "gelu") or config.get("is_decoder"):
        raise UserError("only an encoder with absolute positions and GELU is read")
    first = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
    return Shape(
        layers=config["num_hidden_layers"],
        heads=config["num_attention_heads"],
        first_position=0 if kind == "bert" else config.get("pad_token_id", 1) + 1,
        pooling="first" if first else "mean",
    )


def _weights(tensors: list[tuple[str, dict]]) -> Weights:
    weights = {}
    for name, tensor in sorted(tensors, key=lambda pair: pair[0]):
        name = PREFIX.sub("", name).replace(".gamma", ".weight").replace(".beta", ".bias")
        if name.startswith(("embeddings.", "encoder.")) and name.endswith((".weight", ".bias")):
            numbers = np.frombuffer(tensor["data"], NUMBERS[tensor["dtype"]])
            weights[name] = numbers.reshape(tensor["shape"])
    return weights


def _in_folder(folder: Path) -> Find:
    return lambda name: folder / name if (folder / name).is_file() else None


def _on_hub(source: str) -> Find:
    hub = import_extra("huggingface_hub", "pretrained")

    def find(name: str) -> Path | None:
        with suppress(ValueError):  # not a name at all: the download says so
            if known := hub.try_to_load_from_cache(source, name):  # a path, or "there is none"
                return Path(known) if isinstance(known, str) else None
        try:
            return Path(hub.hf_hub_download(source, name))
        except hub.errors.RemoteEntryNotFoundError:
            return None
        except Exception as error:
            raise UserError(
                f"it is no folder, and could not be downloaded ({type(error).__name__}). Without "
                f"a network, copy the model's {CONFIG}, {TOKENIZER}, {WEIGHTS} and 1_Pooling to "
                "a folder, and add --set encoder=FOLDER"
            ) from None

    return find
