import csv
import json
from pathlib import Path

import numpy as np
import pytest

from newscnn import Classifier
from newscnn.errors import UserError

SEPARATOR = ("--label-separator", "|")


def stories(texts, labels, count):
    """Half are two headlines in one, with the labels of both."""
    picks = np.random.default_rng(0).integers(len(texts), size=(count, 2))
    picks = [pair[: 1 + n % 2] for n, pair in enumerate(picks)]
    return [" ".join(texts[n] for n in p) for p in picks], [
        sorted({labels[n] for n in p}) for p in picks
    ]


@pytest.fixture
def files(news, run):
    parts = {"train.tsv": stories(news.texts, news.labels, 500)}
    parts["test.tsv"] = stories(news.test_texts, news.test_labels, 100)
    for name, (texts, labels) in parts.items():
        lines = (f"{'|'.join(own)}\t{text}\n" for text, own in zip(texts, labels, strict=True))
        Path(name).write_text("".join(lines))
    return parts


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--set", "few=0"),
        ("--recipe", "tfidf-svm"),
        (
            "--recipe",
            "random-cnn",
            "--set=embedding=tuned",
            "--set=min_count=1",
            "--set=rate=0.01",
            "--set=dim=32",
        ),
    ],
)
def test_train_eval_predict_and_go_on(run, files, options):
    assert "micro F1" in run("train", "train.tsv", "--out", "m", *SEPARATOR, *options).out
    scores = json.loads(run("eval", "m", "test.tsv", "--json", *SEPARATOR).out)
    assert scores["micro_f1"] > 0.7 and scores["macro_f1"] > 0.7

    rows = [json.loads(line) for line in run("predict", "m", "test.tsv", "--json").out.splitlines()]
    expected = Classifier.load("m").predict(files["test.tsv"][0]).tolist()
    assert [sorted(row["labels"]) for row in rows] == expected
    assert sum(len(own) > 1 for own in expected) > 15 and all(expected)
    lines = run("predict", "m", "test.tsv").out.splitlines()
    assert [line.split("\t")[0].split("|") for line in lines] == [row["labels"] for row in rows]

    run("train", "test.tsv", "--from", "m", "--out", "more", *SEPARATOR)
    again = json.loads(run("eval", "more", "test.tsv", "--json", *SEPARATOR).out)
    assert again["micro_f1"] >= scores["micro_f1"] - 0.01


def test_reports_mistakes_and_comparisons(run, files):
    run("train", "train.tsv", "--out", "m", *SEPARATOR, "--recipe", "tfidf-svm")
    run("eval", "m", "test.tsv", *SEPARATOR, "--report", "r.html", "--mistakes", "wrong.csv")
    wrong = list(csv.DictReader(Path("wrong.csv").read_text("utf-8-sig").splitlines()))
    assert wrong and all(row["label"] != row["predicted"] for row in wrong)
    assert "micro F1" in Path("r.html").read_text("utf-8")
    command = ["compare", "train.tsv", "--recipes", "tfidf-svm", *SEPARATOR, "--report", "c.html"]
    assert "micro F1" in run(*command).out
    assert run("predict", "m", "test.tsv", "--threshold", 1).out == "\t\n" * 100


def test_what_cannot_take_several_labels_says_so(run, files, svm_file):
    command = ["train", "train.tsv", "--out", "m", *SEPARATOR]
    assert "one label a document" in run(*command, "--recipe", "naive-bayes", status=1).err
    assert "one label a document" in run(*command, "--from", svm_file, status=1).err
    assert "one label a document" in run("eval", svm_file, "test.tsv", *SEPARATOR, status=1).err
    with pytest.raises(UserError, match="not a 0 or 1 each"):
        Classifier().fit(["a", "b"], [[0, 0, 1], [1, 1, 0]])


def test_a_document_may_have_no_label_if_some_in_training_had_none(news):
    labels = [[label] if label in ("sport", "business") else [] for label in news.labels]
    model = Classifier("tfidf-svm").fit(news.texts, labels)
    expected = [[label] if label in ("sport", "business") else [] for label in news.test_labels]
    assert model.score(news.test_texts, expected) > 0.75  # "never any" scores 0.6
    assert model.predict([""]).tolist() == [[]]
