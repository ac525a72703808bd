"""Time every command as a whole process, beside its Python equivalent and a rival.

    python benchmarks/commands.py DATA [--only WORD...]

DATA is a file of label<TAB>text lines. Each cell is seconds and peak megabytes: the median of
three runs, or one run of a long job. Where there is a rival, all read the same segmented text.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import NEWSCNN, WORKERS, header, print_machine, process, row

QUICK = 10  # seconds
READ = """from newscnn.corpus.reading import read_labelled
texts, labels, *_ = zip(*read_labelled("data"))
"""
CLASSIFIER = "from newscnn import Classifier\n"
MODEL = CLASSIFIER + "model = Classifier.load('model')\n"
SEGMENTED = "labels, texts = zip(*(line.split('\\t') for line in open('segmented')))\n"
VECTORS = "from newscnn.wordvec import WordVectors as W; wv = W.load_word2vec_format('v.bin')\n"
KEYED = """from gensim.models import KeyedVectors
wv = KeyedVectors.load_word2vec_format("v.bin", binary=True)
"""
LDA = "from newscnn.topics import LDA; words = map(str.split, open('words'))\n"
TOMOTOPY = f"""import tomotopy; lda = tomotopy.LDAModel(k=80, alpha=50 / 80); lda.optim_interval = 0
for line in open("words"): lda.add_doc(line.split())
lda.train(100, workers={WORKERS}); lda.save("tomotopy", full=False)"""
SVM = """import joblib; from sklearn import feature_extraction, pipeline, svm
tfidf = feature_extraction.text.TfidfVectorizer(analyzer=str.split, sublinear_tf=True)
joblib.dump(pipeline.make_pipeline(tfidf, svm.LinearSVC()).fit(texts, labels), "sklearn")"""

# The command, the same in Python, and a rival. WORD stands for a word of the text.
JOBS = [
    ("--help", "", ""),
    ("recipes", "", ""),
    (
        "tokenize data",
        READ + "from newscnn.corpus.tokenizer import Tokenizer; Tokenizer().encode(texts)",
        "",
    ),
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
    *(
        (f"vectors {command}", VECTORS + query, KEYED + query)
        for command, query in [
            ("similar v.bin WORD", "wv.most_similar('WORD')"),
            ("analogy v.bin WORD WORD WORD", "wv.most_similar(['WORD', 'WORD'], ['WORD'])"),
            ("eval v.bin questions", "wv.evaluate_word_analogies('questions')"),
        ]
    ),
    (
        "topics train words --tokenizer whitespace --keep all --iterations 100 --out topics"
        " --topics 80 --alpha 0.625 --numbers --max-share 1",
        LDA + "LDA(iterations=100).fit(words).save('lda')",
        TOMOTOPY,
    ),
    ("topics show topics", LDA + "LDA.load('topics').top_words()", ""),
    ("topics infer topics words", LDA + "LDA.load('topics').transform(words)", ""),
    (
        "topics choose words --tokenizer whitespace --iterations 20 --topics 20,80",
        LDA + "words = list(words); cut = len(words) // 10\n"
        "for k in 20, 80: lda = LDA(k, iterations=20).fit(words[cut:]);"
        " lda.perplexity(words[:cut]); lda.coherence(words)",
        "",
    ),
    (
        "train segmented --tokenizer whitespace --recipe tfidf-svm --set ngrams=words --out svm",
        SEGMENTED + CLASSIFIER + "Classifier('tfidf-svm', tokenizer='whitespace', ngrams='words')"
        ".fit(texts, labels).save('svm')",
        SEGMENTED + SVM,
    ),
    (
        "predict svm segmented",
        SEGMENTED + CLASSIFIER + "Classifier.load('svm').predict(texts)",
        SEGMENTED + "import joblib; joblib.load('sklearn').predict(texts)",
    ),
    (
        "train data --out model",
        READ + CLASSIFIER + "Classifier().fit(texts, labels).save('model')",
        "",
    ),
    ("eval model data", READ + MODEL + "model.score(texts, labels)", ""),
    ("predict model data", READ + MODEL + "model.predict_proba(texts)", ""),
    ("predict model line", MODEL + "model.predict(open('line'))", ""),
    (
        "predict model line --explain",
        MODEL + "from newscnn.classifier.explain import explain\n"
        "explain(model, open('line').read())",
        "",
    ),
    (
        "label sheet.tsv --out labelled.csv",
        READ + CLASSIFIER + "labels = labels[:100] + (None,) * (len(labels) - 100)\n"
        "Classifier().fit(texts, labels).predict_proba(texts)",
        "",
    ),
    ("topics infer topics words --out topics.csv", "", ""),
    ("compare data --recipes tfidf-svm,naive-bayes", "", ""),
]


def prepare(data: Path) -> str:
    """Write the files that the jobs read, and give a common word."""
    from collections import Counter

    Path("data").symlink_to(data)
    for name, keep in (("tokens", "all"), ("words", "no-stop-words")):
        with open(name, "w") as file:
            subprocess.run(
                [*NEWSCNN, "tokenize", "data", "--keep", keep, "--quiet"], stdout=file, check=True
            )
    with open("data") as rows, open("tokens") as lines, open("segmented", "w") as file:
        file.writelines(r.split("\t")[0] + "\t" + line for r, line in zip(rows, lines, strict=True))
        rows.seek(0)
        Path("line").write_text(next(rows).partition("\t")[2])
    with open("data") as rows, open("sheet.tsv", "w") as file:  # a hundred rows keep their label
        file.writelines(r if n < 100 else r[r.index("\t") :] for n, r in enumerate(rows))
    words = [word for word, _ in Counter(Path("words").read_text().split()).most_common(104)]
    questions = (" ".join(words[n : n + 4]) + "\n" for n in range(100))
    Path("questions").write_text(": all\n" + "".join(questions))
    return words[0]


def measure(command: list[str]) -> tuple[float, float]:
    Path("compare.jsonl").unlink(missing_ok=True)  # or `compare` would skip its runs
    return process(command)


def cells(commands: list[list[str]], runs: int) -> list[str]:
    """Quick jobs are repeated in turn. The rest are long enough to be run once."""
    rounds = [[measure(command) for command in commands if command]]
    while len(rounds) < runs and np.max(rounds[0], axis=0)[0] < QUICK:
        rounds.append([measure(command) for command in commands if command])
    results = iter(np.median(rounds, axis=0))
    return ["{:.2f} s, {:.0f} MB".format(*next(results)) if c else "" for c in commands]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("--only", nargs="+", default=[""], help="commands that start so")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print_machine("keras", "gensim", "tomotopy", "scikit-learn")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        word = prepare(options.data)
        header("newscnn ...", "command", "Python", "rival")
        for job in JOBS:
            if job[0].startswith(tuple(options.only)):
                command, *scripts = (part.replace("WORD", word) for part in job)
                others = ([sys.executable, "-c", script] if script else [] for script in scripts)
                row(f"`{job[0]}`", *cells([[*NEWSCNN, *command.split()], *others], options.runs))


if __name__ == "__main__":
    main()
