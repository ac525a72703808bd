"""Time every command as a whole process, beside its Python equivalent and a rival.

    python benchmarks/commands.py DATA [--only WORD...]

DATA is a file of label<TAB>text lines. Each cell is seconds and peak megabytes, from one run
after Numba has cached its kernels. The rivals read tokens that are already segmented.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common import NEWSCNN, WORKERS, header, print_machine, process, row

READ = """from newscnn.corpus.reading import read_labelled
texts, labels, *_ = zip(*read_labelled("data"))
"""
TOKENS = (
    READ + "from newscnn.corpus.tokenizer import Tokenizer; corpus, _ = Tokenizer().encode(texts)\n"
)
WORDS = (
    "from newscnn.corpus.corpus import Corpus; corpus = Corpus.of(map(str.split, open('words')))\n"
)
MODEL = "from newscnn import Classifier; model = Classifier.load('model')\n"
VECTORS = (
    "from newscnn.wordvec import WordVectors; wv = WordVectors.load_word2vec_format('v.bin')\n"
)
KEYED = (
    "import gensim; wv = gensim.models.KeyedVectors.load_word2vec_format('v.bin', binary=True)\n"
)
LDA = "from newscnn.topics import LDA\n"
TOMOTOPY = f"""import tomotopy; lda = tomotopy.LDAModel(k=80, alpha=50 / 80); lda.optim_interval = 0
for line in open("words"): lda.add_doc(line.split())
lda.train(100, workers={WORKERS}); lda.save("tomotopy")"""
SVM = """from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC
x = TfidfVectorizer(analyzer=str.split, sublinear_tf=True).fit_transform(open("tokens"))
LinearSVC().fit(x, labels)"""

# The command, the same in Python, and a rival. WORD stands for a word of the text.
JOBS = [
    ("--help", "", ""),
    ("recipes", "", ""),
    ("tokenize data", TOKENS, ""),
    (
        "dedupe data --out kept.jsonl",
        READ + "from newscnn.corpus.dedupe import find_duplicates; find_duplicates(texts)",
        "",
    ),
    (
        "vectors train tokens --tokenizer whitespace --out v.bin",
        "from newscnn.wordvec import Word2Vec\n"
        "Word2Vec().fit(map(str.split, open('tokens'))).wv.save_word2vec_format('w.bin')",
        f"import gensim; gensim.models.Word2Vec(corpus_file='tokens', workers={WORKERS})"
        ".wv.save_word2vec_format('w.bin', binary=True)",
    ),
    (
        "vectors similar v.bin WORD",
        VECTORS + "wv.most_similar('WORD')",
        KEYED + "wv.most_similar('WORD')",
    ),
    ("vectors analogy v.bin WORD WORD WORD", "", ""),
    (
        "vectors eval v.bin questions",
        VECTORS + "wv.evaluate_word_analogies('questions')",
        KEYED + "wv.evaluate_word_analogies('questions')",
    ),
    (
        "topics train words --tokenizer whitespace --iterations 100 --out topics",
        WORDS + LDA + "LDA(iterations=100).fit(corpus).save('lda')",
        TOMOTOPY,
    ),
    ("topics show topics", LDA + "LDA.load('topics').top_words()", ""),
    ("topics infer topics words", WORDS + LDA + "LDA.load('topics').transform(corpus)", ""),
    ("topics choose words --tokenizer whitespace --iterations 20 --topics 20,80", "", ""),
    (
        "train data --recipe tfidf-svm --out svm",
        READ
        + "from newscnn import Classifier; Classifier('tfidf-svm').fit(texts, labels).save('svm')",
        READ + SVM,
    ),
    (
        "train data --out model",
        READ + "from newscnn import Classifier; Classifier().fit(texts, labels).save('model')",
        "",
    ),
    ("eval model data", READ + MODEL + "model.score(texts, labels)", ""),
    ("predict model data", READ + MODEL + "model.predict_proba(texts)", ""),
    ("predict model line", MODEL + "model.predict(open('line'))", ""),
    ("compare data --recipes tfidf-svm,naive-bayes", "", ""),
]


def prepare(data: Path) -> str:
    """Write the files that the jobs read, and give a common word."""
    from collections import Counter

    Path("data").symlink_to(data)
    for name, keep in (("tokens", "all"), ("words", "no-stop-words")):
        with open(name, "w") as file:
            subprocess.run([*NEWSCNN, "tokenize", "data", "--keep", keep], stdout=file, check=True)
    Path("line").write_text(data.read_text().partition("\n")[0].partition("\t")[2])
    words = [word for word, _ in Counter(Path("words").read_text().split()).most_common(104)]
    questions = (" ".join(words[n : n + 4]) + "\n" for n in range(100))
    Path("questions").write_text(": all\n" + "".join(questions))
    return words[0]


def cell(command: list[str]) -> str:
    return "{:.1f} s, {:.0f} MB".format(*process(command))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("--only", nargs="+", default=[""], help="commands that start so")
    options = parser.parse_args()
    print_machine("keras", "gensim", "tomotopy", "scikit-learn")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        word = prepare(options.data)
        header("newscnn ...", "command", "Python", "rival")
        for job in JOBS:
            if job[0].startswith(tuple(options.only)):
                command, *scripts = (part.replace("WORD", word) for part in job)
                ours = cell([*NEWSCNN, *command.split()])
                row(f"`{job[0]}`", ours, *(s and cell([sys.executable, "-c", s]) for s in scripts))
        row("importing Keras", "", cell([sys.executable, "-c", "import newscnn.cnn, keras"]), "")


if __name__ == "__main__":
    main()
