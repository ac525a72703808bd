"""Layouts that people really have. Each is read rightly, or refused with advice that works."""

import csv
import io
import json
import sys
import unicodedata
from pathlib import Path

import pytest

from newscnn import Classifier
from newscnn.corpus.reading import ReadOptions, read_labelled, read_texts
from newscnn.errors import UserError
from newscnn.topics import LDA

CASES = Path(__file__).parent.parent / "cases"
SVM = ("--recipe", "tfidf-svm")
CLASSES = ["business", "health", "politics", "sport", "technology"]
STORY = "Two late penalties from the fly-half earned the national rugby side a narrow win"


def read(name, reader=read_labelled, **options):
    return list(reader(CASES / name, ReadOptions(**options)))


def accuracy(run, model, data, *options):
    return json.loads(run("eval", model, data, "--json", *options).out)["accuracy"]


@pytest.mark.parametrize(
    ("name", "advice", "options", "label"),
    [
        ("float-mixed.csv", None, {}, "3"),
        ("ft.csv", None, {}, "sport"),
        ("news.csv.zip", None, {}, "sport"),
        ("nan-label.jsonl", None, {}, None),
        ("ft-glued.txt", None, {}, ("sport", "politics")),
        ("multi-cell.csv", None, {}, ("sport", "politics")),
        (
            "multi-pipe.tsv",
            r"--label-separator '\|'",
            {"label_separator": "|"},
            ("sport", "politics"),
        ),
        ("onehot.csv", "--label-column, and repeat", {"label_column": tuple(CLASSES)}, "sport"),
        (
            "mind-news.tsv",
            "2 'sport', 3 'sport-sub'",
            {"label_column": "2", "text_columns": "45"},
            "sport",
        ),
        (
            "title-other.csv",
            "3 'news_article'.*--text-column",
            {"text_columns": ("title", "3")},
            "sport",
        ),
        ("pandas-01.csv", "--header", {"header": True}, "3"),
        ("de-header.csv", "--header", {"header": True}, "sport"),
        ("gnad.csv", "--quote", {"delimiter": ";", "quote": "'"}, "sport"),
        ("ag/train.csv", None, {}, "4"),
    ],
)
def test_the_first_story(name, advice, options, label):
    if advice:
        with pytest.raises(UserError, match=advice):
            read(name)
    documents = read(name, **options)
    assert documents[0].text.startswith(STORY) and documents[0].label == label
    assert len({label for document in documents for label in document.labels}) == 5


def test_a_header_is_not_data_under_column_numbers():
    with pytest.raises(UserError, match="--header"):
        read("de-header.csv", label_column="1", text_columns=("2",))


def test_other_ways_in(run):
    assert read("klue.json")[0].label == "기술"
    toutiao = read("toutiao.txt", delimiter="_!_", label_column="3", text_columns=("4",))
    assert toutiao[0].label == "news_tech" and toutiao[0].text.startswith("实验室")
    refusal = run("train", CASES / "ft-comma-glued.txt", "--out", "m", status=1).err
    assert "--delimiter ',' --quote none" in refusal
    assert read("ft-comma-glued.txt", delimiter=",", quote="")[0].label == "科技"


@pytest.mark.parametrize(
    ("data", "names"), [("one-based/train.tsv", "class"), ("ag/train.csv", "classes")]
)
def test_class_names_that_may_count_from_0_or_from_1(tmp_path, data, names):
    with pytest.raises(UserError, match="'health' if .* from 0, and 'business' if.*number,name"):
        read(data, label_names=(CASES / data).with_name(f"{names}.txt"))
    (tmp_path / "names").write_text("".join(f"{n},{c}\n" for n, c in enumerate(CLASSES, 1)))
    assert read(data, label_names=tmp_path / "names")[0].label == "sport"


def test_one_label_in_two_spellings(run):
    run("train", CASES / "float-train.csv", "--out", "m", *SVM)
    assert accuracy(run, "m", CASES / "int-test.csv") > 0.6
    for number, document in enumerate(read("ko.tsv")):
        folder = Path("news", unicodedata.normalize("NFD", document.label))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.txt").write_text(document.text, "utf-8")
    run("train", "news", "--out", "m", *SVM)
    assert list(Classifier.load("m").classes_) == sorted({d.label for d in read("ko.tsv")})


def test_numbers_and_digit_strings_match_in_python():
    texts, labels, *_ = zip(*read("float-train.csv"), strict=True)
    numbers = list(map(int, labels))
    model = Classifier("tfidf-svm").fit(texts[:80], labels[:80], dev=(texts[80:], numbers[80:]))
    assert len(model.held_out_[0]) == 20
    assert model.score(texts[80:], numbers[80:]) == model.score(texts[80:], labels[80:]) > 0.5
    assert len(Classifier("tfidf-svm").fit(["a b", "c d"], ["007", "7"]).classes_) == 2
    with pytest.raises(UserError, match="'sport' differs from 'Sport'"):
        Classifier("tfidf-svm").fit(["a b", "c d"], ["Sport", "sport"])


def test_a_blank_label_is_an_unlabelled_document(run):
    blank = sum(document.label is None for document in read("nan-label.jsonl"))
    assert f"{blank}  unlabelled" in run("train", CASES / "nan-label.jsonl", "--out", "m", *SVM).err
    result = run("eval", "m", CASES / "nan-label.jsonl", "--json")
    assert f"left out {blank} unlabelled" in result.err
    assert json.loads(result.out)["documents"] == 100 - blank < 100


@pytest.mark.parametrize(
    ("name", "first", "count"),
    [
        ("title-body.txt", "Striker scores twice in cup final It happened on Sunday.", 3),
        ("review-first.tsv", "The striker scored twice in the final", 3),
        ("title-first.jsonl", "Update", 2),
        ("blank.csv", "Shares fell", 3),
        ("hl.txt", "Striker scores twice", 4),
    ],
)
def test_texts(name, first, count, monkeypatch):
    documents = read(name, read_texts)
    assert (documents[0].text, len(documents)) == (first, count)
    stdin = io.TextIOWrapper(io.BufferedReader(io.BytesIO((CASES / name).read_bytes())))
    monkeypatch.setattr(sys, "stdin", stdin)
    options = ReadOptions(format="csv" if name == "blank.csv" else None)  # all that its name says
    assert [d[:2] for d in read_texts("-", options)] == [d[:2] for d in documents]


def test_dedupe_reads_as_train_does(run):
    run("dedupe", CASES / "hl.txt", "--out", "kept.tsv", "--threshold", 0)
    assert [d[:2] for d in read_labelled("kept.tsv")] == [d[:2] for d in read("hl.txt")]


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("zh-t2.txt", "ud-short.txt", "产品 和 服务 在 北京大学 很受 中国 人 欢迎 , 大学生"),
        ("ud-t.txt", "ud-tag.txt", " 云养猫 "),
        ("ja-t.txt", "ud-mecab.csv", "薬膳喫茶 で ブルーベリーキラー を"),
    ],
)
def test_user_dictionaries(run, text, words, expected):
    assert expected in run("tokenize", CASES / text, "--user-dict", CASES / words).out


def test_a_dictionary_line_that_cannot_be_used_is_named(run):
    Path("words").write_text("rain\n,1285,1285,100\n")
    assert "words:2: " in run("tokenize", CASES / "ud-t.txt", "--user-dict", "words", status=1).err


def test_a_word_list_has_an_encoding_of_its_own(run):
    command = ["tokenize", CASES / "ud-t.txt", "--user-dict", CASES / "ud-gbk.txt"]
    assert "--list-encoding" in run(*command, status=1).err
    assert " 防晒冰袖 " in run(*command, "--list-encoding", "gb18030").out
    command = ["tokenize", CASES / "gb.txt", "--encoding", "gb18030"]
    assert "技术" in run(*command).out
    assert "技术" not in run(*command, "--stop-words", CASES / "stop-utf8.txt").out


def test_a_string_is_no_list_of_words_and_a_bag_no_list_of_tokens():
    for name in ("stop_words", "user_words"):
        with pytest.raises(UserError, match=f"{name} must be a list"):
            Classifier(**{name: "english"}).fit(["a b", "c d"], ["x", "y"])
    with pytest.raises(UserError, match="gensim's bags"):
        LDA().fit([[(137, 2), (5, 1)]])


def test_vector_files(run):
    command = ["vectors", "similar", CASES / "cp1252.vec", "cat"]
    assert "--list-encoding" in run(*command, status=1).err
    for options in (("--list-encoding", "cp1252"), ("--encoding-errors", "replace")):
        assert len(run(*command, *options).out.splitlines()) == 2
    assert len(run("vectors", "similar", CASES / "v.zip", "cat").out.splitlines()) == 2
    Path("model.bin").write_bytes((793712314).to_bytes(4, "little") + bytes(99))
    assert "a fastText model" in run("vectors", "similar", "model.bin", "cat", status=1).err


def test_the_suffix_chooses_what_predict_writes(run, svm_file):
    for name in ("o.jsonl", "o.tsv", "o.xlsx"):
        run("predict", svm_file, CASES / "title-body.txt", "--out", name)
        assert [d.label for d in read_labelled(name)][0] == "sport"
    assert json.loads(Path("o.jsonl").read_text().splitlines()[0])["probability"] > 0.2
    assert (
        next(csv.reader(io.StringIO(Path("o.tsv").read_text()), "excel-tab"))[-1] == "probability"
    )


def test_a_long_run_of_combining_marks_is_cut_into_pieces(monkeypatch):
    from newscnn.corpus.tokenizer.cleaning import normalise

    sizes, real = [], unicodedata.normalize
    monkeypatch.setattr(unicodedata, "normalize", lambda f, s: sizes.append(len(s)) or real(f, s))
    assert len(normalise("x" + "\u0301\u0316" * 40_000)) == 80_001 and max(sizes) <= 1000
