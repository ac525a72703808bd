import json
import math
import shutil

import keras
import numpy as np
import pytest

from newscnn.encoder.encoder import TABLE, Encoder, widened
from newscnn.encoder.published import open_encoder
from newscnn.encoder.transformer import gelu
from newscnn.errors import UserError


def by_keras(encoder, ids):
    """The same model from Keras's own attention, normalisation and exact GELU."""
    w, size = encoder.weights, encoder.size

    def norm(x, name):
        layer = keras.layers.LayerNormalization(epsilon=1e-12)
        layer.build(x.shape)
        layer.set_weights([w[f"{name}.weight"], w[f"{name}.bias"]])
        return layer(x)

    x = encoder.stored[TABLE][ids] + w["embeddings.token_type_embeddings.weight"][0]
    x += w["embeddings.position_embeddings.weight"][encoder.shape.first_position :][: len(ids)]
    x = norm(x[None], "embeddings.LayerNorm")
    for name in ("encoder.layer.0", "encoder.layer.1"):
        attention = keras.layers.MultiHeadAttention(4, size // 4)
        attention.build(x.shape, x.shape)
        parts = ("self.query", "self.key", "self.value", "output.dense")
        ours = [w[f"{name}.attention.{p}.{kind}"].T for p in parts for kind in ("weight", "bias")]
        attention.set_weights(
            [own.reshape(v.shape) for own, v in zip(ours, attention.weights, strict=True)]
        )
        x = norm(x + attention(x, x), f"{name}.attention.output.LayerNorm")
        up, down = f"{name}.intermediate.dense", f"{name}.output.dense"
        wide = keras.activations.gelu(x @ w[f"{up}.weight"].T + w[f"{up}.bias"])
        x = norm(x + wide @ w[f"{down}.weight"].T + w[f"{down}.bias"], f"{name}.output.LayerNorm")
    return np.asarray(x)[0]


@pytest.mark.parametrize(("kind", "first"), [("bert", False), ("xlm-roberta", True)])
def test_the_forward_pass_equals_one_made_of_keras_layers(encoder_folder, tmp_path, kind, first):
    folder = shutil.copytree(encoder_folder, tmp_path / "copy")
    (folder / "config.json").write_text((folder / "config.json").read_text().replace("bert", kind))
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": first}))
    encoder, text = open_encoder(str(folder)), "The striker scored in the final"
    assert encoder.shape.first_position == 2 * first
    tokens = by_keras(encoder, encoder.token_ids([text])[0])
    expected = tokens[0] if first else tokens.mean(axis=0)
    np.testing.assert_allclose(encoder.encode([text])[0], expected, atol=2e-3)


def test_a_text_gets_the_same_vector_in_any_company(encoder_folder, news):
    encoder = open_encoder(str(encoder_folder))
    texts = [*news.texts, "", "goal " * 500, "\ud800"]
    together = Encoder.from_part(encoder.to_part()).encode(texts, workers=2)
    alone = np.concatenate([encoder.encode([text]) for text in texts[-20:]])
    np.testing.assert_allclose(together[-20:], alone, atol=1e-5)
    (long,) = encoder.token_ids(texts[-2:-1])
    assert (len(long), long[0], long[-1]) == (40, 1, 2)


def test_gelu_and_bfloat16():
    x = np.linspace(-6, 6, 101)
    np.testing.assert_allclose(gelu(x), [v / 2 * (1 + math.erf(v / 2**0.5)) for v in x], atol=1e-3)
    assert widened(np.array([0x3F80, 0xC020], np.uint16)).tolist() == [1.0, -2.5]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("config.json", lambda data: data.replace(b"bert", b"gpt2"), "only plain BERT and XLM"),
        ("config.json", lambda data: data.replace(b"2", b"3"), "damaged"),
        ("model.safetensors", lambda data: data[:-9], "damaged"),
        ("tokenizer.json", lambda data: b"{}", "damaged"),
        ("model.safetensors", None, "it has no model.safetensors"),
    ],
)
def test_other_models_are_refused(encoder_folder, tmp_path, name, change, message):
    path = shutil.copytree(encoder_folder, tmp_path / "copy") / name
    path.write_bytes(change(path.read_bytes())) if change else path.unlink()
    with pytest.raises(UserError, match=message):
        open_encoder(str(path.parent))


def test_with_no_network_the_message_says_how_to_use_a_folder(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(UserError, match="--set encoder=FOLDER"):
        open_encoder("some/model")
