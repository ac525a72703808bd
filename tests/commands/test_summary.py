"""The account of what was read."""

from newscnn.commands.summary import Summary
from newscnn.corpus.reading import Document


def watched(*rows):
    documents = [Document(text, label, f"f:{n}") for n, (label, text) in enumerate(rows, 1)]
    summary = Summary()
    assert list(summary.watch(documents)) == documents
    return summary


def test_describe():
    summary = watched(("a", "x"), ("b", "x"), ("a", "x "), ("a", ""), ("b", " "), ("a", ""))
    assert summary.labels == list("abaaba")
    assert summary.describe().splitlines() == [
        "6 documents in 2 classes",
        "  4  a",
        "  2  b",
        "3 empty, 1 duplicate, 1 conflicting",
        "  empty: f:4; f:5; ...",
        "  duplicate: f:3 repeats f:1",
        "  conflicting: f:2 repeats f:1",
    ]


def test_overlap_counts_the_others_documents():
    train = watched(("a", "x"), ("a", "\ud83d"), ("a", ""))
    test = watched(("b", "x"), ("a", "x"), ("a", "z"), ("a", ""))
    assert (train.overlap(test), test.overlap(train)) == (2, 1)
