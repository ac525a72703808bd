"""The same kernel source gives the same results compiled and as plain Python."""

import json

import numpy as np
import pytest

from newscnn import Classifier
from newscnn.kernels.compiling import uncompiled
from newscnn.topics import LDA
from newscnn.wordvec import GloVe, Word2Vec

TEXTS = [
    "rain and snow today",
    "a late goal 北京",
    "more rain and wind",
    "the first goal today",
] * 3
TOKENS = [text.split() for text in TEXTS]
SMALL = {"vector_size": 12, "min_count": 1, "epochs": 3, "workers": 1}
FITS = {
    "cbow": lambda: Word2Vec(sample=0.05, **SMALL).fit(TOKENS).wv.vectors,
    "skip-gram": lambda: Word2Vec(sg=1, hs=1, sample=0, **SMALL).fit(TOKENS).wv.vectors,
    "glove": lambda: GloVe(**SMALL).fit(TOKENS).wv.vectors,
    "lda": lambda: LDA(3, iterations=5).fit(TOKENS).transform(TOKENS),
    "wide lda": lambda: LDA(45, iterations=5).fit(TOKENS).topic_word_,
    "svm": lambda: Classifier("tfidf-svm", compact=False).fit(TEXTS, [0, 1] * 6).scores(TEXTS),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FITS)
def test_within_uncompiled(name):
    compiled = FITS[name]()
    with uncompiled():
        np.testing.assert_allclose(FITS[name](), compiled, atol=2e-4)


def test_with_the_compiler_off(python):
    script = f"""import json, runpy
fits = runpy.run_path({__file__!r})["FITS"]
print(json.dumps({{name: fit().tolist() for name, fit in fits.items()}}))"""
    for name, values in json.loads(python("-c", script, NUMBA_DISABLE_JIT="1").stdout).items():
        np.testing.assert_allclose(values, FITS[name](), atol=2e-4)
