import ast
from pathlib import Path

import pytest

import newscnn

ROOT = Path(newscnn.__file__).parent
BASE = {"errors", "progress", "heap", "kernels", "storage"}
MAY_IMPORT = {
    "corpus": set(),
    "wordvec": {"corpus"},
    "topics": {"corpus"},
    "cnn": set(),
    "encoder": set(),
    "classifier": {"corpus", "wordvec", "topics", "cnn", "encoder"},
    "evaluation": {"corpus", "classifier"},
    **dict.fromkeys(BASE, set()),
}


def imports(part):
    for path in [*ROOT.glob(f"{part}/**/*.py"), *ROOT.glob(f"{part}.py")]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module


@pytest.mark.parametrize("part", sorted(MAY_IMPORT))
def test_imports_run_one_way(part):
    used = {name.split(".")[1] for name in imports(part) if name.startswith("newscnn.")}
    assert used <= MAY_IMPORT[part] | BASE | {part}


@pytest.mark.parametrize("part", sorted([*MAY_IMPORT, "commands", "cli"]))
def test_no_rival_or_backend_is_imported_and_keras_only_by_cnn(part):
    used = {name.split(".")[0] for name in imports(part)}
    assert used
    assert not used & {"gensim", "tomotopy", "fasttext", "sklearn", "jax", "tensorflow", "torch"}
    assert part == "cnn" or "keras" not in used


def loaded(python, *arguments):
    log = python("-X", "importtime", "-m", "newscnn", *arguments).stderr
    return {line.split("|")[-1].strip() for line in log.splitlines()}


def test_commands_import_only_what_they_need(python, svm_file, model_file, sample):
    assert "numpy" not in loaded(python, "--help") | loaded(python, "recipes")
    assert not {"numba", "keras"} & loaded(python, "vectors", "similar", model_file, "match")
    for path in (svm_file, model_file, Path(__file__).parent / "fixtures/format-1/lstm.newscnn"):
        used = loaded(python, "predict", path, sample / "en-new.txt")
        assert not {"keras", "jax", "sklearn"} & used
    assert "keras" not in loaded(python, "topics", "show", model_file)
