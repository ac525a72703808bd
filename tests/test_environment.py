import os
from concurrent.futures import ThreadPoolExecutor

import numba.core.caching
import numpy as np
import pytest

from newscnn.kernels.compiling import _contents, kernel
from newscnn.topics import LDA
from newscnn.wordvec import GloVe, Word2Vec

FITS = {
    "word2vec": lambda text: Word2Vec(vector_size=8, workers=1).fit(text).wv.vectors,
    "glove": lambda text: GloVe(vector_size=8, workers=1).fit(text).wv.vectors,
    "lda": lambda text: LDA(4, iterations=20, workers=2).fit(text).topic_word_,
}


@pytest.mark.parametrize("name", FITS)
def test_fitting_on_two_threads_at_once(themed, name):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(FITS[name], [themed] * 2)
    assert np.array_equal(first, second)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork here")
def test_fitting_after_a_fork(python):
    script = """import os
from newscnn.topics import LDA
from newscnn.wordvec import GloVe, Word2Vec
def fit():
    for model in Word2Vec(vector_size=8), GloVe(vector_size=8), LDA(4, iterations=2):
        model.fit([list("abcdef")] * 9000)
    print("fitted", flush=True)
fit()
os.wait() if os.fork() else fit()"""
    assert python("-c", script).stdout == "fitted\n" * 2


def test_a_script_with_no_main_guard_fits_twice_under_spawn(python, sample, tmp_path):
    (tmp_path / "script.py").write_text("""import multiprocessing, sys
multiprocessing.set_start_method("spawn")
from newscnn import Classifier
from newscnn.corpus.tokenizer import processes
processes.WORTHWHILE = 0  # so that this little text goes to worker processes
labels, texts = zip(*(line.split("\\t") for line in open(sys.argv[1], encoding="utf-8")))
for _ in range(2):
    print(len(Classifier("random-cnn", epochs=1, filters=4, workers=2).fit(texts, labels).classes_))
""")
    result = python(tmp_path / "script.py", sample / "en-train.tsv")
    assert (result.stdout, result.stderr) == ("5\n5\n", "")


def test_kernels_compile_with_nowhere_to_cache(monkeypatch):
    def read_only(self):
        raise PermissionError

    def double(x):
        return 2 * x

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", read_only)
    with pytest.raises(RuntimeError):
        numba.njit(double, cache=True)
    assert kernel(double)(2) == 4


def test_an_ascii_locale(python):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert python("-m", "newscnn", "tokenize", input="北京下雨\n", **locale).stdout == "北京 下雨\n"


def test_a_changed_helper_never_runs_from_the_cache(python, tmp_path):
    helper = """from newscnn.kernels.compiling import inline
STEP = 1
@inline
def helper(x):
    return x + STEP
"""
    (tmp_path / "helpers.py").write_text(helper)
    (tmp_path / "kernels.py").write_text("""from newscnn.kernels.compiling import kernel
from helpers import helper
@kernel
def run(x):
    return helper(x)
""")

    def result(change="pass"):
        show = "print(kernels.run(10), sum(kernels.run.stats.cache_hits.values()))"
        script = f"import helpers, kernels; {change}; {show}"
        return python("-B", "-c", script, PYTHONPATH=str(tmp_path)).stdout.split()

    assert [result(), result()] == [["11", "0"], ["11", "1"]]
    assert [result("helpers.STEP = 5"), result()] == [["15", "0"], ["11", "1"]]
    (tmp_path / "helpers.py").write_text(helper.replace("+", "-"))
    assert result() == ["9", "0"]


def test_the_cache_tells_apart_slices_and_inner_functions():
    def key(body):
        function = eval(f"lambda row: {body}")
        return b"".join(_contents(function))

    bodies = ["row[1:]", "row[2:]", "lambda: row + 1000", "lambda: row + 2000"]
    assert len(set(map(key, bodies * 2))) == len(bodies)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork here")
def test_predicting_after_a_fork(python, model_file):
    script = """import os, sys
from newscnn import Classifier
model = Classifier.load(sys.argv[1])
def predict():
    print(*set(model.predict(["the striker scored a late goal"] * 5000)), flush=True)
predict()
os.wait() if os.fork() else predict()"""
    assert python("-c", script, model_file).stdout == "sport\n" * 2
