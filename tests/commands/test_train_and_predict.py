import csv
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from newscnn import Classifier

SVM = ("--recipe", "tfidf-svm")
NEWSCNN = [sys.executable, "-m", "newscnn"]
PIPES = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")} | {"text": True}


def rows(path):
    return list(csv.reader(Path(path).read_text("utf-8-sig").splitlines()))


def test_train_says_what_it_read_and_ends_with_scores(run, sample):
    data = sample / "en-train.tsv"
    result = run("train", data, "--out", "m", *SVM, "--test", data)
    assert "300 documents in 5 classes" in result.err and "language en" in result.err
    assert "300 of its documents are also in the training data" in result.err
    assert result.out.startswith("held-out accuracy") and "\ntest accuracy" in result.out
    assert run("train", data, "--out", "m", *SVM, "--quiet").err == ""


def test_word_lists_are_stored_in_the_model(run, sample):
    Path("stop").write_text("The\ngoal\n")
    Path("dict").write_text("interest rates 5 n\n")
    run(
        "train",
        sample / "en-train.tsv",
        "--out",
        "m",
        *SVM,
        "--stop-words",
        "stop",
        "--user-dict",
        "dict",
    )
    model = Classifier.load("m")
    assert list(model.filter_(model.encode(["The goal of interest rates"]))) == [
        ["of", "interest_rates"]
    ]


def test_from_goes_on_training(run, sample, model_file):
    data = sample / "en-test.tsv"
    result = run("train", data, "--from", model_file, "--out", "m", "--set", "epochs=1")
    assert f"on 5 documents of {data}, not those it knew before" in result.out
    assert len(Classifier.load("m").history_) == 1
    assert (
        "epochs, rate"
        in run("train", data, "--from", "m", "--out", "n", "--set", "dim=5", status=1).err
    )


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, (), "data.tsv: cannot be read"),
        ("", (), "data.tsv: there are no documents"),
        ("a\tsome text\nno label here\nb\tmore text\n", (), "data.tsv:2"),
        ("a\tsome text\na\tmore text\n", (), "data.tsv: training needs two or more classes"),
        ("", ("--out", "missing/m"), "missing/m: cannot be written"),
        ("", ("--out", "data.tsv"), "also an input"),
        ("", ("--set", "dims=3"), "dim, dropout"),
        ("", ("--recipe", "cnn"), "wtl-cnn"),
        ("", ("--lang", "fr"), "zh, ja, ko, en"),
    ],
)
def test_bad_input_gets_one_message(run, content, options, message):
    if content is not None:
        Path("data.tsv").write_text(content)
    result = run("train", "data.tsv", "--out", "m", "--quiet", *options, status=1)
    assert message in result.err and result.err.count("\n") == 1
    assert not Path("m").exists()


def test_eval_counts_a_new_label_as_an_error_and_lists_mistakes(run, svm_file):
    Path("test.tsv").write_text(
        "sport\tthe striker scored a late goal\narts\t=the coach won the match\n"
    )
    result = run("eval", svm_file, "test.tsv", "--json", "--mistakes", "wrong.csv")
    assert (
        json.loads(result.out)["accuracy"] == 0.5 and "never saw these labels: arts" in result.err
    )
    heading, mistake = rows("wrong.csv")
    assert heading == ["source", "text", "label", "predicted", "probability"]
    assert mistake[:4] == ["test.tsv:2", "'=the coach won the match", "arts", "sport"]


def test_predict_gives_one_line_for_each_document(run, svm_file):
    Path("new.txt").write_text("the striker scored a late goal\n\nzzzz\n")
    lines = run("predict", svm_file, "new.txt", "--top", 9, "--threshold", 0.6).out.splitlines()
    cells = [line.split("\t") for line in lines]
    assert [line[0] for line in cells] == ["sport", "", ""]
    assert [sum(map(float, line[1::2])) for line in cells] == pytest.approx([1] * 3, abs=1e-3)
    assert "goal" in run("predict", svm_file, "new.txt", "--explain").out.split("\t")[2]


def test_predict_writes_back_every_column(run, svm_file):
    Path("new.csv").write_text("id,text,note\n7,the striker scored a late goal,=体育\n", "utf-8")
    run("predict", svm_file, "new.csv", "--out", "labelled.csv")
    heading, row = rows("labelled.csv")
    assert heading == ["id", "text", "note", "label", "probability"]
    assert row[:4] == ["7", "the striker scored a late goal", "'=体育", "sport"]
    assert "also an input" in run("predict", svm_file, "new.csv", "--out", "new.csv", status=1).err


def test_text_in_another_language_gets_a_note(run, svm_file, model_file, sample):
    for path in (svm_file, model_file):
        assert "of the words are known" in run("predict", path, sample / "zh.tsv").err
        assert run("predict", path, sample / "en-new.txt").err == ""


def test_a_typed_line_is_answered_and_a_closed_pipe_is_quiet(svm_file):
    with subprocess.Popen([*NEWSCNN, "predict", svm_file, "-"], **PIPES) as child:
        print("a late goal", file=child.stdin, flush=True)
        assert child.stdout.readline().startswith("sport\t")
        child.stdout.close()
        print("another", file=child.stdin, flush=True)
        child.wait(60)
        assert child.stderr.read() == ""


def test_ctrl_c_is_quiet_and_keeps_the_earlier_model(sample, tmp_path):
    (out := tmp_path / "m").write_text("earlier")
    command = ["train", sample / "en-train.tsv", "--out", out, "--set", "sweeps=1000000"]
    script = """import signal, newscnn.cli
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
newscnn.cli.main()"""
    with subprocess.Popen([sys.executable, "-c", script, *command], **PIPES) as child:
        seen = ""
        while "LDA" not in seen and child.poll() is None:
            seen += child.stderr.read(1)
        child.send_signal(signal.SIGINT)
        assert "Traceback" not in child.communicate(timeout=60)[1]
    assert child.returncode == 130 and out.read_text() == "earlier"


def test_a_long_input_keeps_its_order_and_a_kill_leaves_no_worker(svm_file, tmp_path):
    (tmp_path / "many").write_text("a late goal\nthe bank's shares fell\n" * 50_000)
    command = [*NEWSCNN, "predict", svm_file, tmp_path / "many", "--workers", "2"]
    with subprocess.Popen(command, **PIPES) as child:
        labels = [child.stdout.readline().split()[0] for _ in range(30_000)]
        child.kill()
        child.communicate(timeout=60)  # a worker that lived on would hold the pipes open
    assert labels == ["sport", "business"] * 15_000
