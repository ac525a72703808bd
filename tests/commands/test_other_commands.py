import json
from collections import Counter
from pathlib import Path

import pytest

from newscnn.classifier.recipes import RECIPES, parse_settings, recipe_named
from newscnn.topics import LDA
from newscnn.wordvec import WordVectors


@pytest.fixture
def text(themed, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(map(" ".join, themed)))
    return tmp_path / "text.txt"


def test_recipes_prints_settings_that_set_accepts(run):
    assert [line.split()[0] for line in run("recipes").out.splitlines()] == list(RECIPES)
    settings = parse_settings(run("recipes", "web-cnn").out.splitlines())
    assert recipe_named("default", **settings) == recipe_named("web-cnn")


def test_tokenize(run):
    Path("t.txt").write_text("The rain, at last!\n\nSnow\n")
    assert run("tokenize", "t.txt").out == "the rain , at last !\n\nsnow\n"
    assert run("tokenize", "t.txt", "--keep", "no-stop-words").out == "rain last\n\nsnow\n"


def test_dedupe_says_what_it_removed(run):
    story = "the river burst its banks on monday and flooded the town"
    Path("d.tsv").write_text(f"a\t{story}\nb\tshares fell\na\t{story}\nb\tRT {story}!\n")
    assert run("dedupe", "d.tsv", "--out", "kept.tsv").out.splitlines() == [
        "d.tsv:3\texact duplicate of d.tsv:1",
        "d.tsv:4\tnear duplicate of d.tsv:1, labelled b and a",
    ]
    assert Path("kept.tsv").read_text() == f"a\t{story}\nb\tshares fell\n"


@pytest.mark.parametrize("method", [("cbow", "--loss", "hs"), ("skipgram",), ("glove",)])
def test_vectors_train_and_queries(run, text, method):
    trained = run(
        "vectors", "train", text, "--out", "v.bin", "--dim", 8, "--epochs", 40, "--method", *method
    )
    assert trained.out.count("loss") == 40
    assert run("vectors", "similar", "v.bin", "A1", "--top", 1).out.startswith("a")
    assert run("vectors", "analogy", "v.bin", "a1", "a2", "b1").out.startswith("b")
    Path("pairs").write_text("a1\ta2\t9\nb1\tc1\t1\n")
    Path("questions").write_text(": all\nred blue green pink\na1 a2 b1 c1\n")
    scores = run("vectors", "eval", "v.bin", "pairs", "questions").out
    assert "Spearman 1.0000" in scores and "accuracy 0.0000\t1 questions" in scores
    assert "'zz' is not in" in run("vectors", "similar", "v.bin", "zz", status=1).err


def test_segmented_text_keeps_every_word_as_it_is(run, news):
    Path("t.txt").write_text("\n".join(news.texts) + "\n. . , ,")
    run(
        "vectors",
        "train",
        "t.txt",
        "--out",
        "v",
        "--tokenizer",
        "whitespace",
        "--min-count",
        2,
        "--dim",
        8,
    )
    counts = Counter(Path("t.txt").read_text().split())
    assert set(WordVectors.load_word2vec_format("v")) == {w for w, n in counts.items() if n >= 2}


def test_diverged_vectors_are_not_saved(run, text):
    result = run("vectors", "train", text, "--out", "v", "--dim", 8, "--alpha", 100, status=1)
    assert "learning rate" in result.err and not Path("v").exists()


def test_topics_train_show_and_infer(run, text):
    trained = run(
        "topics", "train", text, "--out", "t", "--topics", 4, "--iterations", 100, "--alpha", 0.1
    )
    assert trained.out == run("topics", "show", "t").out
    themes = [line.split("\t")[2][0] for line in trained.out.splitlines()]
    Path("new.txt").write_text("C1 c2 c3\n\n")
    first, empty = run("topics", "infer", "t", "new.txt").out.splitlines()
    assert float(first.split()[themes.index("c")]) > 0.9 and empty.split() == ["0.250000"] * 4
    assert run("topics", "infer", "t", "new.txt", "--top", 1).out.startswith(
        f"{themes.index('c')}:"
    )


def test_topics_choose_prefers_the_true_number(run, text):
    result = run(
        "topics",
        "choose",
        text,
        "--topics",
        "2:4:2",
        "--iterations",
        100,
        "--alpha",
        0.1,
        "--report",
        "k.html",
    )
    two, four = ([*map(float, line.split())] for line in result.out.splitlines()[1:])
    assert four[1] < two[1] and four[2] > two[2]
    assert Path("k.html").read_text("utf-8").count("<svg") == 2


def test_topics_suit_the_text_and_go_back_into_the_sheet(run, news):
    lines = [f"2024-{1 + n % 12:02}-01\t{text} 2024" for n, text in enumerate(news.texts)]
    Path("news.tsv").write_text("\n".join(["date\ttext", *lines, "\tzzz"]))
    Path("some.tsv").write_text(
        "\n".join(["date\ttext", *(line + " 77" * (n % 3 == 0) for n, line in enumerate(lines))])
    )
    topics = run("topics", "train", "some.tsv", "--out", "m").out.splitlines()
    assert len(topics) == 5 and not {"77", "2024"} & {*LDA.load("m").words_}
    assert LDA.load("m").alpha_.sum() < 5
    run("topics", "infer", "m", "news.tsv", "--out", "out.jsonl", "--report", "r.html")
    *rows, unknown = map(json.loads, Path("out.jsonl").read_text("utf-8").splitlines())
    assert len(rows) == 300 and (unknown["text"], unknown["topic"]) == ("zzz", None)
    for row in rows:
        assert row["topic_share"] == max(row[f"share_{k}"] for k in range(5))
        assert row["topic_words"] in topics[row["topic"]]
    assert "Over time" in Path("r.html").read_text("utf-8")


def test_explain_names_topics_by_words(run, sample):
    run("train", sample / "zh.tsv", "--out", "m")
    row = json.loads(
        run("predict", "m", sample / "zh.tsv", "--explain", "--json").out.splitlines()[0]
    )
    assert row["topics"] and min(len(word) for word in row["topics"][0]["words"]) > 1
