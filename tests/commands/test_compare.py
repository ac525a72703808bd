import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from distributed import LocalCluster

from newscnn.topics import LDA
from newscnn.wordvec import Word2Vec


def records():
    return [json.loads(line) for line in Path("compare.jsonl").read_text().splitlines()]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def test_runs_are_recorded_and_a_rerun_skips_them(run, sample):
    command = ["compare", sample / "en-train.tsv", "--recipes", "tfidf-svm,naive-bayes"]
    command += ["--vary", "features=5,5000", "--seeds", 2]
    first = run(*command, "--report", "r.html")
    assert len(records()) == 8 and {r["scores"]["documents"] for r in records()} == {300}
    few, many = (float(line.split()[2]) for line in first.out.splitlines()[1:3])
    assert re.search(r"\+0\.\d+ \(\+0\.\d+ to \+0\.\d+\)", first.out.splitlines()[2])
    assert few < many and "±" in first.out and "accuracy against features" in Page("r.html").text

    again = run(*command)
    assert again.out == first.out and "0 of 8 runs" in again.err
    Path("compare.jsonl").write_bytes(Path("compare.jsonl").read_bytes()[:-50])  # as after a kill
    assert "1 of 8 runs" in run(*command).err
    assert "0 of 8 runs" in run(*command).err
    assert "8 of 8 runs" in run(*command, "--test", sample / "en-test.tsv").err


def test_vectors_and_topics_are_fitted_once(run, sample, monkeypatch):
    fits = []
    for kind in (LDA, Word2Vec):
        monkeypatch.setattr(
            kind, "fit", lambda m, text, fit=kind.fit: fits.append(m) or fit(m, text)
        )
    small = [f"--set={setting}" for setting in ("epochs=1", "dim=8", "filters=4", "topics=4")]
    run(
        "compare",
        sample / "en-train.tsv",
        "--recipes",
        "wtl-cnn",
        "--vary",
        "gamma/mu=1/1,1.5/0.5",
        "--folds=1",
        *small,
    )
    assert [r["varied"] for r in records()] == [{"gamma": 1, "mu": 1}, {"gamma": 1.5, "mu": 0.5}]
    assert list(map(type, fits)) == [LDA, Word2Vec]


def test_a_cluster_gives_the_same_scores(run, sample):
    command = [
        "compare",
        sample / "en-train.tsv",
        "--recipes",
        "tfidf-svm",
        "--vary",
        "features=9,99",
    ]
    run(*command, "--results", "here.jsonl")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=1, **options) as cluster:
        run(*command, "--cluster", cluster.scheduler_address)
    here = map(json.loads, Path("here.jsonl").read_text().splitlines())
    assert {r["run"]: r["scores"] for r in records()} == {r["run"]: r["scores"] for r in here}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--vary", "pooling=max,mean"), "position, average"),
        (("--vary", "gamma/mu=1"), "2 values at a time"),
        (("--results", "notes.txt"), "not a file of compare's runs"),
    ],
)
def test_mistakes_are_refused_before_any_run(run, sample, options, message):
    Path("notes.txt").write_text("my notes")
    command = ["compare", sample / "en-train.tsv", "--recipes", "wtl-cnn", *options]
    assert message in run(*command, status=1).err
    assert Path("notes.txt").read_text() == "my notes" and not Path("compare.jsonl").exists()


def test_in_a_report_users_text_stays_text(run, model_file):
    label, text = "<script>体育$^$</script>", "<img src=x onerror=y> 한국 a late goal"
    Path("test.tsv").write_text(f"{label}\t{text}\nsport\tthe coach won the match\n", "utf-8")
    run("eval", model_file, "test.tsv", "--report", "r.html", "--format", "label-text")
    page = Page("r.html")
    assert not {"script", "img", "link"} & set(page.tags) and page.tags.count("svg") == 2
    assert page.text.count(label) == 5 and text in page.text
