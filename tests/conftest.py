import json
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings

import newscnn.cnn  # noqa: F401 (chooses the Keras backend before any test imports Keras)
from newscnn import Classifier, cli
from newscnn.corpus.reading import read_labelled

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SAMPLE = Path(__file__).parent.parent / "examples" / "sample"


@pytest.fixture(scope="session")
def sample():
    return SAMPLE


@pytest.fixture(scope="session")
def news():
    """The English sample: texts and labels to train on, and to test on."""
    train, test = (list(read_labelled(SAMPLE / f"en-{name}.tsv")) for name in ("train", "test"))
    return SimpleNamespace(
        texts=[d.text for d in train],
        labels=[d.label for d in train],
        test_texts=[d.text for d in test],
        test_labels=[d.label for d in test],
    )


@pytest.fixture(scope="session")
def model(news):
    """The default as it is with many labels: an SVM and a network."""
    return Classifier(few=0, workers=1).fit(news.texts, news.labels)


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "default.newscnn"
    model.save(path)
    return path


@pytest.fixture(scope="session")
def svm_file(news, tmp_path_factory):
    """A model that loads without Keras."""
    path = tmp_path_factory.mktemp("models") / "svm.newscnn"
    Classifier("tfidf-svm").fit(news.texts, news.labels).save(path)
    return path


@pytest.fixture(scope="session")
def themed():
    """Documents of 30 tokens. Each draws on one of four themes: a0..a9, b0..b9, and so on."""
    rng = np.random.default_rng(0)
    return [[f"{'abcd'[d % 4]}{n}" for n in rng.integers(10, size=30)] for d in range(800)]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        code = cli.run([str(argument) for argument in arguments])
        result = capsys.readouterr()
        assert code == status, result.err
        return result

    return run


@pytest.fixture(scope="session")
def python():
    """Run Python in a new process."""

    def python(*arguments, status=0, input=None, **environment):
        result = subprocess.run(
            [sys.executable, *map(str, arguments)],
            input=input,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | environment,
            timeout=240,
        )
        assert result.returncode == status, result.stderr
        return result

    return python


@pytest.fixture(scope="session")
def encoder_folder(news, tmp_path_factory):
    """A tiny BERT with random weights, in which a token's vector outweighs all else."""
    from safetensors.numpy import save_file

    folder, rng, size = tmp_path_factory.mktemp("encoder"), np.random.default_rng(0), 64
    words = [
        "[UNK]",
        "[CLS]",
        "[SEP]",
        *sorted({*re.findall(r"\w+", " ".join(news.texts).lower())}),
    ]
    shapes = {
        "embeddings.word_embeddings.weight": (len(words), size),
        "embeddings.position_embeddings.weight": (40, size),
        "embeddings.token_type_embeddings.weight": (2, size),
    }
    norms = ["embeddings.LayerNorm"]
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
        square = ("self.query", "self.key", "self.value", "output.dense")
        sizes = {f"attention.{name}": (size, size) for name in square}
        sizes |= {"intermediate.dense": (96, size), "output.dense": (size, 96)}
        for name, shape in sizes.items():
            shapes |= {f"{layer}.{name}.weight": shape, f"{layer}.{name}.bias": shape[:1]}
    shapes |= {f"{name}.{kind}": (size,) for name in norms for kind in ("weight", "bias")}
    weights = {name: rng.normal(0, 0.05, shape).astype("f4") for name, shape in shapes.items()}
    weights["embeddings.word_embeddings.weight"] *= 20
    for name in norms:
        weights[f"{name}.weight"] += 1
    save_file(weights, folder / "model.safetensors")

    config = {"model_type": "bert", "num_hidden_layers": 2, "num_attention_heads": 4}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "decoder": None,
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {word: number for number, word in enumerate(words)},
        },
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder
